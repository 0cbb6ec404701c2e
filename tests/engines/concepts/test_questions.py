from types import SimpleNamespace

import numpy as np

from engines.concepts.questions import most_informative


def chosen(covariance, log_odds):
    posterior = SimpleNamespace(covariance=lambda pairs: np.array(covariance, float))
    pairs = np.zeros(len(log_odds), int), np.arange(len(log_odds))
    return most_informative(posterior, np.array([log_odds], float), pairs, 3)


def test_a_pair_that_is_nearly_certain_is_asked_last():
    assert chosen(4 * np.eye(3), [5, 2, 0]) == [2, 1, 0]


def test_of_two_pairs_that_move_together_one_is_asked_first_and_the_other_last():
    assert chosen([[9, 0, 0], [0, 9, 9], [0, 9, 9]], [0, 0, 0]) == [1, 0, 2]
