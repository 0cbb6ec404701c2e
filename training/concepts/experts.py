"""The prior's experts: logistic regressions with non-negative slopes, so that no signal can reverse its meaning.

Each minimises Σᵢ wᵢ · logloss(yᵢ, xᵢ · β + b[course of i]) + penalty · ‖β‖² / 2, subject to β ≥ 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engines.common.arrays import Flags, Floats
from engines.common.logistic import fit_logistic

_DIRECT = 2
"""The most steps between two concepts that still counts as closely related."""


@dataclass(frozen=True)
class TrainingCourse:
    signals: dict[str, Floats]
    path_lengths: Floats
    """The length of the shortest chain of prerequisites between each two concepts."""


def direction_expert(courses: Sequence[TrainingCourse], names: Sequence[str]) -> dict[str, float]:
    """Tells an edge from its reverse."""
    edges = [_rows(course, names, (course.path_lengths > 0) & (course.path_lengths <= _DIRECT)) for course in courses]
    return fit_expert([(each, -each) for each in edges], names, penalty=0.1)


def closeness_expert(courses: Sequence[TrainingCourse], names: Sequence[str], penalty: float = 0.1) -> dict[str, float]:
    """Tells an edge from a pair with no chain between them."""
    examples = [
        (
            _rows(course, names, (course.path_lengths > 0) & (course.path_lengths <= _DIRECT)),
            _rows(course, names, np.isinf(course.path_lengths) & np.isinf(course.path_lengths.T)),
        )
        for course in courses
    ]
    return fit_expert(examples, names, penalty)


def _rows(course: TrainingCourse, names: Sequence[str], pairs: Flags) -> Floats:
    return np.stack([course.signals[name][pairs] for name in names], axis=1)


def fit_expert(
    examples: Sequence[tuple[Floats, Floats]], names: Sequence[str], penalty: float, balance: bool = True
) -> dict[str, float]:
    """Each course gives rows of yes and rows of no. Courses weigh the same, and each has its own intercept."""
    groups = [
        (rows, course, label) for course, both in enumerate(examples) for label, rows in zip((1, 0), both, strict=True)
    ]
    sizes = [len(rows) for rows, _, _ in groups]
    features = np.vstack([rows for rows, _, _ in groups]).astype(float)
    course, label = np.repeat([group[1:] for group in groups], sizes, axis=0).T
    each = [0.5 / len(rows) if balance else 1 / len(examples[own][0]) for rows, own, _ in groups]
    weight = np.repeat(each, sizes) / len(examples)
    is_slope = np.arange(len(names) + len(examples)) < len(names)
    slopes, _ = fit_logistic(
        [features, np.eye(len(examples))[course]],
        label,
        weight=weight,
        prior_precision=penalty * is_slope,
        lowest=np.where(is_slope, 0, -np.inf),
        tolerance=1e-12,
    )
    return {name: round(float(slope), 3) for name, slope in zip(names, slopes, strict=True)}
