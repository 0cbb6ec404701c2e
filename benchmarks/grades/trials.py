"""Courses with every teacher grade known, and trials that reveal some of those grades and test on the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engines.common.arrays import Flags, Floats
from engines.grades.arrays import CourseArrays, positions_by_group, to_arrays
from lti_tool.features.grades.files import read_course

SHARES = (0, 0.05, 0.2)


@dataclass(frozen=True)
class Trial:
    arrays: CourseArrays
    """With only the revealed teacher grades."""
    truth: Floats
    hidden: Flags


Rounds = Sequence[Sequence[Trial]]
"""For each random split, a trial on each course of one data set."""


def read_sets(folder: Path) -> dict[str, list[CourseArrays]]:
    """FOLDER/SET/COURSE holds reviews.csv, teacher.csv and perhaps authors.csv."""
    sets: dict[str, list[CourseArrays]] = {}
    for reviews in sorted(folder.glob("*/*/reviews.csv")):
        authors = reviews.with_name("authors.csv")
        files = read_course(reviews, reviews.with_name("teacher.csv"), authors if authors.exists() else None)
        sets.setdefault(reviews.parent.parent.name, []).append(to_arrays(files.course))
    if not sets:
        raise SystemExit(f"{folder} holds no SET/COURSE/reviews.csv")
    return sets


def reveal(arrays: CourseArrays, share: float, seed: int) -> Trial:
    """Reveal a random share of the teacher's grades, from each assignment in proportion to its size."""
    rng, graded = np.random.default_rng([seed, arrays.size]), np.flatnonzero(arrays.labelled)
    turn = np.zeros(len(graded))
    for own in positions_by_group(arrays.assignment[graded], len(arrays.assignments)):
        turn[own] = (rng.permutation(len(own)) + rng.random()) / max(len(own), 1)
    shown = np.isin(np.arange(arrays.size), graded[np.argsort(turn)[: round(share * len(graded))]])
    return Trial(arrays.with_labels(shown), arrays.teacher_mean, arrays.labelled & ~shown)


def rounds(sets: Mapping[str, Sequence[CourseArrays]], share: float, splits: int) -> dict[str, Rounds]:
    seeds = range(splits if share else 1)
    return {name: [[reveal(course, share, seed) for course in own] for seed in seeds] for name, own in sets.items()}


def error(trials: Rounds, method: Callable[[CourseArrays], Floats]) -> float:
    """The root mean square error on the hidden grades, in points, averaged over the splits."""
    errors = (np.concatenate([(method(t.arrays) - t.truth)[t.hidden] for t in split]) for split in trials)
    return float(np.mean([100 * np.sqrt(np.mean(each**2)) for each in errors]))


def relative_error(trials: Rounds, method: Callable[[CourseArrays], Floats]) -> float:
    return error(trials, method) / error(trials, lambda arrays: arrays.peer_mean)
