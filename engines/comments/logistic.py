"""Logistic regression on top of scores that exist already, which scikit-learn's cannot take."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.floating[Any]]


def fit_logistic(
    blocks: list[Any], targets: Floats, offset: Floats | float = 0, weight: Floats | float = 1
) -> list[Floats]:
    """The likeliest coefficients for each dense or sparse block of columns, under a standard normal prior.

    Scale a block to say how much it may matter. Targets may lie anywhere from 0 to 1.
    """
    from scipy import optimize

    cuts = np.cumsum([block.shape[1] for block in blocks])

    def cost(coefficients: Floats) -> tuple[float, Floats]:
        parts = np.split(coefficients, cuts[:-1])
        logits = offset + sum(block @ part for block, part in zip(blocks, parts, strict=True))
        loss = np.sum(weight * (np.logaddexp(0, logits) - targets * logits)) + coefficients @ coefficients / 2
        errors = weight * (special.expit(logits) - targets)
        return float(loss), coefficients + np.concatenate([block.T @ errors for block in blocks])

    best = optimize.minimize(cost, np.zeros(cuts[-1]), jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    return np.split(best.x, cuts[:-1])
