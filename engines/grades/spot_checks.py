"""Which work the teacher should grade next, and how much that would help."""

import numpy as np

from engines.grades.calibration import Calibration
from engines.grades.layout import Floats, Ints
from engines.grades.records import Outlook

PLANNED = 25
"""This many places in the queue allow for the ones before them. The rest are ranked as things then stand."""
FURTHER_GRADES = 5


def queue(calibration: Calibration, waiting: Ints) -> Ints:
    """The waiting submissions, each chosen to take the most off the class's expected squared error.

    Grading a submission removes its own error, and the part of everyone else's that it shares.
    """
    if not len(waiting):
        return waiting
    design, noise = calibration.design.rows(waiting), calibration.noise[waiting]
    covariance, gram = calibration.covariance.copy(), design.gram(np.ones(len(waiting)))
    own, shared = design.quadratic(covariance), design.quadratic(covariance @ gram @ covariance)
    # A straight line is least to be believed at its ends, so unusual work teaches less than its leverage promises.
    misfit = own**2 / own.mean()
    chosen: list[int] = []

    def gains() -> Floats:
        gain = noise + own + (shared - own**2) / (noise + misfit + own)
        gain[chosen] = -np.inf
        return gain

    for _ in range(min(PLANNED, len(waiting))):
        best = int(gains().argmax())
        chosen.append(best)
        # Rank-one updates keep each step linear in the size of the class.
        row = design.row(best)
        lesson = _lesson(covariance, row, noise[best] + misfit[best])
        learnt = design.times(lesson)
        shared += learnt * (learnt * (lesson @ gram @ lesson) - 2 * design.times(covariance @ (gram @ lesson)))
        own -= learnt**2
        covariance -= np.outer(lesson, lesson)
        shared -= design.times(covariance @ row) ** 2
        gram -= np.outer(row, row)
    rest = np.argsort(-gains(), kind="stable")[: len(waiting) - len(chosen)]
    return waiting[np.concatenate([np.array(chosen, dtype=np.intp), rest])]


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
