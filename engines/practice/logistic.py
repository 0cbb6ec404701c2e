"""Sparse logistic regression with groups of normally distributed effects, whose spreads the data may adjust."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from engines.practice.arrays import Floats, sigmoid

_NEWTON_STEPS = 12
_ADAPTING_STEPS = (1, 2, 3)
# The stated spread of a group counts as much as this many well-measured effects.
_PRIOR_EFFECTS = 8


@dataclass(frozen=True)
class Group:
    design: csr_array
    spread: float
    """The prior standard deviation of its effects."""
    adapts: bool = True


@dataclass(frozen=True)
class Effects:
    mean: Floats
    variance: Floats


def fit_effects(groups: Sequence[Group], right: Floats, weight: Floats, offset: Floats) -> list[Effects]:
    """The most probable effects, by Newton's method. Time and memory are linear in the rows."""
    design = hstack([group.design for group in groups], format="csr", dtype=np.float64)
    squares = csr_array((design.data**2, design.indices, design.indptr), design.shape).T
    sizes = [group.design.shape[1] for group in groups]
    group_of = np.repeat(np.arange(len(groups)), sizes)
    stated = np.array([group.spread**2 for group in groups])
    adapts = np.array([group.adapts for group in groups])
    precision, effects = 1 / stated[group_of], np.zeros(len(group_of))
    probe = np.random.default_rng(0).choice([-1.0, 1.0], len(effects))

    for step in range(_NEWTON_STEPS):
        chance = sigmoid(design @ effects + offset)
        curvature = _Curvature(design, weight * chance * (1 - chance), precision, squares)
        gradient = design.T @ (weight * (right - chance)) - precision * effects
        change = curvature.solve(gradient, 1e-2)
        effects += change
        if step in _ADAPTING_STEPS and adapts.any():
            # MacKay's update. One random probe estimates how many of a group's effects the data determine.
            scale = np.sqrt(precision)
            determined = probe * scale * curvature.solve(curvature.of_data(probe / scale), 1e-3)
            counts = np.bincount(group_of, determined, len(groups)).clip(0) + _PRIOR_EFFECTS
            variances = (np.bincount(group_of, effects**2, len(groups)) + _PRIOR_EFFECTS * stated) / counts
            precision = 1 / np.where(adapts, variances, stated)[group_of]
        elif gradient @ change < 1e-4 * len(right):
            break
    ends = np.cumsum(sizes)[:-1]
    return [
        Effects(*each) for each in zip(np.split(effects, ends), np.split(1 / curvature.diagonal, ends), strict=True)
    ]


class _Curvature:
    """The Hessian of the negative log posterior, never written out."""

    def __init__(self, design: csr_array, weight: Floats, precision: Floats, squares: csr_array) -> None:
        self._design, self._transposed, self._weight, self._precision = design, design.T, weight, precision
        self.diagonal: Floats = squares @ weight + precision

    def of_data(self, vector: Floats) -> Floats:
        product: Floats = self._transposed @ (self._weight * (self._design @ vector))
        return product

    def solve(self, target: Floats, tolerance: float) -> Floats:
        """Preconditioned conjugate gradients. SciPy's takes longer to import than a class takes to fit."""
        solution, residual = np.zeros_like(target), target.copy()
        direction = residual / self.diagonal
        size = residual @ direction
        enough = tolerance * size
        for _ in range(30):
            if size <= enough:
                break
            image = self.of_data(direction) + self._precision * direction
            step = size / (direction @ image)
            solution += step * direction
            residual -= step * image
            scaled = residual / self.diagonal
            size, before = residual @ scaled, size
            direction = scaled + size / before * direction
        return solution
