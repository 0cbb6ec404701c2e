"""Which work the teacher should grade next, and how much that would help."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engines.grades.calibration import Calibration, Design
from engines.grades.layout import Floats, Ints
from engines.grades.records import Outlook

PLANNED = 25
"""This many places in the queue allow for the ones before them. The rest are ranked as things stand now."""
CANDIDATES = 10_000
"""In a larger course, those places are filled from an even sample of this size."""
FURTHER_GRADES = 5


@dataclass
class _Prospects:
    """For each submission, the variances that decide what grading it is worth."""

    noise: Floats
    misfit: Floats
    own: Floats
    """The part of its variance that is doubt about the teacher's scale."""
    shared: Floats
    """The sum of its squared covariances with all the waiting work, itself included."""

    def gains(self) -> Floats:
        return self.noise + self.own + (self.shared - self.own**2) / (self.noise + self.misfit + self.own)

    def of(self, rows: Ints) -> Self:
        return type(self)(self.noise[rows], self.misfit[rows], self.own[rows], self.shared[rows])


def queue(calibration: Calibration, waiting: Ints) -> Ints:
    """The waiting submissions, each chosen to take the most off the class's expected squared error.

    Grading a submission removes its own error, and the part of everyone else's that it shares.
    """
    if not len(waiting):
        return waiting
    design = calibration.design.rows(waiting)
    gram = design.gram(np.ones(len(waiting)))
    own = calibration.variance[waiting] - calibration.noise[waiting]
    shared = design.quadratic(calibration.covariance @ gram @ calibration.covariance)
    # A straight line is least to be believed at its ends, so unusual work teaches less than its leverage promises.
    prospects = _Prospects(calibration.noise[waiting], own**2 / own.mean(), own, shared)
    ranked = np.argsort(-prospects.gains(), kind="stable")
    sample = ranked[:: 1 + len(ranked) // CANDIDATES]
    planned = sample[_plan(design.rows(sample), prospects.of(sample), calibration.covariance.copy(), gram)]
    ordered: Ints = waiting[np.r_[planned, ranked[~np.isin(ranked, planned)]]]
    return ordered


def _plan(design: Design, prospects: _Prospects, covariance: Floats, gram: Floats) -> list[int]:
    """Choose greedily, with rank-one updates to the last three arguments after each choice."""
    chosen: list[int] = []
    for _ in range(min(PLANNED, len(prospects.own))):
        gains = prospects.gains()
        gains[chosen] = -np.inf
        chosen.append(best := int(gains.argmax()))
        row = design.row(best)
        lesson = _lesson(covariance, row, prospects.noise[best] + prospects.misfit[best])
        learnt, echo = design.times(lesson), gram @ lesson
        prospects.shared += learnt * (learnt * (lesson @ echo) - 2 * design.times(covariance @ echo))
        prospects.own -= learnt**2
        covariance -= np.outer(lesson, lesson)
        prospects.shared -= design.times(covariance @ row) ** 2
        gram -= np.outer(row, row)
    return chosen


def outlook(calibration: Calibration, ordered: Ints, squared_error: Floats) -> Outlook:
    """The error of the submissions in `ordered`, now and once the teacher has graded the first few of them."""
    first, rest = ordered[:FURTHER_GRADES], ordered[FURTHER_GRADES:]
    covariance, remaining, design = calibration.covariance, squared_error[rest], calibration.design.rows(rest)
    for work in first.tolist():
        lesson = _lesson(covariance, calibration.design.row(work), calibration.noise[work])
        covariance = covariance - np.outer(lesson, lesson)
        remaining = remaining - design.times(lesson) ** 2
    now = float(100 * np.sqrt(squared_error[ordered].mean()))
    after = float(100 * np.sqrt(remaining.mean())) if len(rest) else 0.0
    return Outlook(now, min(after, now), len(first))


def _lesson(covariance: Floats, row: Floats, noise: float) -> Floats:
    """The vector whose outer product one more teacher grade takes off the covariance."""
    lesson: Floats = covariance @ row / np.sqrt(noise + row @ covariance @ row)
    return lesson
