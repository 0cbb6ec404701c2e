"""Mixed-effects logistic regression on a sparse design X, with each group's variance estimated by empirical Bayes.

    P(right) = expit(offset + Xβ),    βⱼ ~ Normal(0, σ²) with one σ for each group of columns

Newton's method finds the most probable β. With W = diag(weight · p · (1 − p)) and prior precisions Λ = diag(1 / σ²),
the Hessian is H = XᵀWX + Λ. In the first steps, MacKay's evidence update re-estimates a group's variance:

    σ² = (Σ βⱼ² + k · σ₀²) / (γ + k),    γ = the trace of H⁻¹XᵀWX over the group

σ₀ is the group's stated prior, which counts as k effects. Hutchinson's estimator gives γ from one random vector.
Source: Bishop, Pattern Recognition and Machine Learning, on the evidence approximation and Laplace's approximation.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

from engines.common.arrays import Floats

_NEWTON_STEPS = 12
_STEPS_THAT_ESTIMATE_SD = (1, 2, 3)
_PRIOR_EFFECTS = 8
"""k above."""
_SOLVER_STEPS = 30
_NEWTON_TOLERANCE, _TRACE_TOLERANCE = 0.1, 0.001**0.5


@dataclass(frozen=True)
class EffectGroup:
    design: csr_array
    prior_sd: float
    estimate_sd: bool = True
    """Whether the data may move the standard deviation from `prior_sd`."""


@dataclass(frozen=True)
class Effects:
    mean: Floats
    variance: Floats
    """1 / diag(H), which leaves out the correlation between effects."""


def fit_effects(groups: Sequence[EffectGroup], right: Floats, weight: Floats, offset: Floats) -> list[Effects]:
    """Each group's posterior effects. Time and memory are linear in the rows."""
    design = hstack([group.design for group in groups], format="csr", dtype=np.float64)
    squares = csr_array((design.data**2, design.indices, design.indptr), design.shape).T
    sizes = [group.design.shape[1] for group in groups]
    group_of = np.repeat(np.arange(len(groups)), sizes)
    prior_variance = np.array([group.prior_sd**2 for group in groups])
    estimated = np.array([group.estimate_sd for group in groups])
    precision, effects = 1 / prior_variance[group_of], np.zeros(len(group_of))
    probe = np.random.default_rng(0).choice([-1.0, 1.0], len(effects))

    for step in range(_NEWTON_STEPS):
        chance = expit(design @ effects + offset)
        hessian = _Hessian(design, weight * chance * (1 - chance), precision, squares)
        gradient = design.T @ (weight * (right - chance)) - precision * effects
        change = hessian.solve(gradient, _NEWTON_TOLERANCE)
        effects += change
        if step in _STEPS_THAT_ESTIMATE_SD and estimated.any():
            scale = np.sqrt(precision)
            trace_terms = probe * scale * hessian.solve(hessian.likelihood_times(probe / scale), _TRACE_TOLERANCE)
            counts = np.bincount(group_of, trace_terms, len(groups)).clip(0) + _PRIOR_EFFECTS
            variances = (np.bincount(group_of, effects**2, len(groups)) + _PRIOR_EFFECTS * prior_variance) / counts
            precision = 1 / np.where(estimated, variances, prior_variance)[group_of]
        elif gradient @ change < 1e-4 * len(right):
            break
    ends = np.cumsum(sizes)[:-1]
    return [Effects(*each) for each in zip(np.split(effects, ends), np.split(1 / hessian.diagonal, ends), strict=True)]


class _Hessian:
    """H = XᵀWX + Λ, used through its products with vectors and never written out."""

    def __init__(self, design: csr_array, weight: Floats, precision: Floats, squares: csr_array) -> None:
        self._design, self._transposed, self._weight, self._precision = design, design.T, weight, precision
        self.diagonal: Floats = squares @ weight + precision

    def likelihood_times(self, vector: Floats) -> Floats:
        """XᵀWX · vector."""
        product: Floats = self._transposed @ (self._weight * (self._design @ vector))
        return product

    def solve(self, target: Floats, tolerance: float) -> Floats:
        """H⁻¹ · target, by conjugate gradients. Scaling H to a unit diagonal is Jacobi preconditioning."""
        scale = self.diagonal**-0.5

        def scaled_times(vector: Floats) -> Floats:
            vector = scale * vector
            return scale * (self.likelihood_times(vector) + self._precision * vector)

        operator = LinearOperator((len(target), len(target)), scaled_times, dtype=np.float64)
        solution: Floats = scale * cg(operator, scale * target, rtol=tolerance, maxiter=_SOLVER_STEPS)[0]
        return solution
