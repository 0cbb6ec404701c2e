"""Logistic regression with offsets, soft targets and a normal prior, which scikit-learn's cannot take.

The sigmoid is `scipy.special.expit`, and its inverse is `scipy.special.logit`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from engines.common.arrays import Flags, Floats


def fit_logistic(
    blocks: Sequence[Any],
    targets: Floats | Flags,
    offset: Floats | float = 0,
    weight: Floats | float = 1,
    *,
    prior_mean: Floats | float = 0,
    prior_precision: Floats | float = 1,
    lowest: Floats | float = -np.inf,
    tolerance: float = 1e-6,
) -> list[Floats]:
    """The maximum a posteriori coefficients β, as one array for each dense or sparse block of the columns X.

    With z = offset + Xβ, SciPy's L-BFGS-B minimises

        Σᵢ weightᵢ · (log(1 + exp zᵢ) − targetᵢ · zᵢ)  +  ½ Σⱼ prior_precisionⱼ · (βⱼ − prior_meanⱼ)²

    subject to β ≥ lowest. Targets lie anywhere from 0 to 1. The prior and `lowest` have one value for each
    column of all the blocks, in order. The search stops when a step lowers the cost by less than `tolerance` of it.
    """
    from scipy import optimize  # Slow to import, and many runs fit nothing.

    ends = np.cumsum([block.shape[1] for block in blocks])

    def cost(coefficients: Floats) -> tuple[float, Floats]:
        parts = np.split(coefficients, ends[:-1])
        logits = offset + sum(block @ part for block, part in zip(blocks, parts, strict=True))
        shift = coefficients - prior_mean
        pull = prior_precision * shift
        loss = np.sum(weight * (np.logaddexp(0, logits) - targets * logits)) + shift @ pull / 2
        errors = weight * (expit(logits) - targets)
        return float(loss), pull + np.concatenate([block.T @ errors for block in blocks])

    best = optimize.minimize(
        cost,
        np.zeros(ends[-1]) + prior_mean,
        jac=True,
        method="L-BFGS-B",
        bounds=optimize.Bounds(lowest, np.inf) if np.isfinite(lowest).any() else None,
        options={"ftol": tolerance},
    )
    return np.split(best.x, ends[:-1])
