import numpy as np

from engines.common.comparison import HeldOut, clear_gain, cross_validate, wins_bootstrap

SHARES = (0.25, 0.5, 0.75, 1.0)


def adopted(auto_errors, published_errors):
    return HeldOut(auto_errors, published_errors).adopted_share(
        SHARES, lambda errors: np.mean(errors**2), lambda errors: clear_gain(auto_errors**2 - errors**2)
    )


def test_each_row_is_predicted_from_the_other_folds():
    labels = np.array([1.0, 2, 4, 8, 16])
    held_out = cross_validate(np.array([0, 1, 0, 3, 1]), lambda fold, held: (labels[~held].sum(), fold))
    assert held_out.auto.tolist() == [26, 13, 26, 23, 13]
    assert held_out.published.tolist() == [0, 1, 0, 3, 1]


def test_the_share_follows_how_much_the_published_method_helps():
    first, second = np.random.default_rng(0).normal(size=(2, 400))
    assert adopted(first, 0.1 * second) == 1
    assert adopted(first, second) == 0.5
    assert adopted(first, 2 * first) == 0
    assert adopted(first, first) == 0


def test_a_gain_must_exceed_two_standard_errors():
    noise = np.tile([-1.0, 1.0], 8)
    assert clear_gain(noise + 0.51)
    assert not clear_gain(noise + 0.49)
    assert not clear_gain(noise + 0.51, ddof=1)
    assert not clear_gain(np.array([5.0]))


def test_a_win_that_rests_on_one_row_fails_the_bootstrap():
    labels, rng = np.arange(30) < 10, np.random.default_rng(0)
    assert wins_bootstrap(labels, lambda rows: labels[rows].sum() == 10, rng)
    assert not wins_bootstrap(labels, lambda rows: 3 in rows, rng)
