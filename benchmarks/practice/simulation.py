"""A made-up course of any size, for timing."""

import numpy as np
from scipy.special import expit

from engines.practice.records import Course, Problem, Tries

_PER_ACTIVITY = 10
_TAGS = 60
_TRIES_EACH = 40


def simulate(students: int, problems: int) -> Course:
    """Students work forward from different places, skip some problems, repeat others and now and then jump."""
    rng = np.random.default_rng(0)
    hardness, tags = rng.normal(size=problems), rng.integers(_TAGS, size=(problems, 2))
    listed = [
        Problem(
            id=f"p{row}",
            title=f"Exercise {row}",
            text=" ".join(f"term{20 * tag + word}" for tag in tags[row] for word in rng.integers(20, size=15)),
            tags=tuple(f"skill {tag}" for tag in tags[row]),
            difficulty=round(hardness[row] + rng.normal()),
            activity=f"Set {row // _PER_ACTIVITY}",
        )
        for row in range(problems)
    ]
    shape = students, _TRIES_EACH
    steps = rng.choice([0, 1, 2, problems // 7], shape, p=[0.2, 0.6, 0.15, 0.05])
    problem = ((rng.integers(problems, size=(students, 1)) + steps.cumsum(axis=1)) % problems).ravel()
    student = np.repeat(np.arange(students), _TRIES_EACH)
    right = rng.random(len(student)) < expit(0.8 + rng.normal(size=students)[student] - hardness[problem])
    time = 1.7e9 + rng.integers(60, 200_000, shape).cumsum(axis=1).ravel()
    attempts = Tries(student, problem, time, right.astype(float), ~right & (rng.random(len(student)) < 0.2))
    return Course([f"s{row:06}" for row in range(students)], listed, attempts)
