import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from engines.practice.arrays import one_hot
from engines.practice.mixed_effects import EffectGroup, fit_effects


def fitted(true_sd, estimate_sd):
    """200 effects with 20 answers each, under a prior standard deviation of 1."""
    rng = np.random.default_rng(0)
    truth, design = rng.normal(0, true_sd, 200), one_hot(np.arange(4000) % 200, 200)
    right = 1.0 * (rng.random(4000) < expit(design @ truth))
    (effects,) = fit_effects([EffectGroup(design, 1, estimate_sd)], right, np.ones(4000), np.zeros(4000))
    return effects.mean, truth, design, right


def test_with_a_fixed_prior_it_is_ridge_logistic_regression():
    effects, _, design, right = fitted(1, estimate_sd=False)
    ridge = LogisticRegression(C=1, fit_intercept=False, tol=1e-8).fit(design.toarray(), right)
    assert effects == pytest.approx(ridge.coef_[0], abs=0.02)


def test_effects_that_are_smaller_than_the_prior_says_are_shrunk_further():
    fixed, estimated = (
        np.mean((effects - truth) ** 2) for effects, truth, *_ in (fitted(0.1, False), fitted(0.1, True))
    )
    assert estimated < fixed / 2
