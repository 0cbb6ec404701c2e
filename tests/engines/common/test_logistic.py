import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from engines.common.logistic import fit_logistic


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(300, 3))
    return features, rng.random(300) < expit(features @ [2, -1, 0.5]), rng.uniform(0.5, 2, 300)


def test_dense_and_sparse_blocks_agree_with_scikit_learn(data):
    features, targets, weight = data
    expected = LogisticRegression(C=0.25, fit_intercept=False, tol=1e-8).fit(features, targets, weight).coef_[0]
    dense, sparse = fit_logistic([features[:, :1], csr_array(features[:, 1:])], targets, 0, weight, prior_precision=4)
    assert [*dense, *sparse] == pytest.approx(expected, abs=0.005)


def test_a_soft_target_is_reached_from_the_offset():
    ((intercept,),) = fit_logistic([np.ones((5, 1))], np.full(5, 0.8), offset=3, prior_precision=0)
    assert intercept == pytest.approx(logit(0.8) - 3, abs=0.001)


def test_a_column_without_data_keeps_its_prior_mean(data):
    features, targets, _ = data
    _, (unseen,) = fit_logistic([features, np.zeros((300, 1))], targets, prior_mean=np.r_[0, 0, 0, 4.0])
    assert unseen == pytest.approx(4, abs=0.02)


def test_coefficients_stay_above_their_lower_bounds(data):
    features, targets, _ = data
    (coefficients,) = fit_logistic([features], targets, lowest=np.array([-np.inf, 0, 0]))
    assert coefficients[0] > 1 and coefficients[1] == 0
