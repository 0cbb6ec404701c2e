"""The prior's experts: logistic regressions whose weights may not turn against their signal's meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from engines.concepts.arrays import Flags, Floats, chance

_DIRECT = 2
"""The most steps between two concepts that still counts as closely related."""


@dataclass(frozen=True)
class Course:
    signals: dict[str, Floats]
    steps: Floats
    """The length of the shortest chain of prerequisites between each two concepts."""


def direction_expert(courses: Sequence[Course], names: Sequence[str]) -> dict[str, float]:
    """Tells an edge from its reverse."""
    edges = [_rows(course, names, (course.steps > 0) & (course.steps <= _DIRECT)) for course in courses]
    return regress([(each, -each) for each in edges], names, penalty=0.1)


def closeness_expert(courses: Sequence[Course], names: Sequence[str], penalty: float = 0.1) -> dict[str, float]:
    """Tells an edge from a pair with no chain between them."""
    examples = [
        (
            _rows(course, names, (course.steps > 0) & (course.steps <= _DIRECT)),
            _rows(course, names, np.isinf(course.steps) & np.isinf(course.steps.T)),
        )
        for course in courses
    ]
    return regress(examples, names, penalty)


def _rows(course: Course, names: Sequence[str], pairs: Flags) -> Floats:
    return np.stack([course.signals[name][pairs] for name in names], axis=1)


def regress(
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

    def loss(values: Floats) -> tuple[float, Floats]:
        slopes, intercepts = np.split(values, [len(names)])
        log_odds = features @ slopes + intercepts[course]
        errors = weight * (chance(log_odds) - label)
        total = weight @ (np.logaddexp(0, log_odds) - label * log_odds) + penalty * slopes @ slopes / 2
        return float(total), np.append(errors @ features + penalty * slopes, np.bincount(course, errors))

    bounds = [(0, np.inf)] * len(names) + [(-np.inf, np.inf)] * len(examples)
    fitted = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return {name: round(float(value), 3) for name, value in zip(names, fitted, strict=False)}
