"""Stage three: give the class back its spread. Expected grades lie too close to their mean, and the best work pays.

A constrained Bayes estimate (Louis, 1984), made lopsided. With the assignment's mean m, and k the ratio of the wanted
standard deviation to that of the expected grades,

    grade = expected + (k − 1) · (expected − m) · (1 above the mean, `downward_stretch` below it)

The line rises with the expected grade and takes no account of rank, so any number of students can earn an A.
"""

import numpy as np

from engines.common.arrays import Floats
from engines.grades.arrays import CourseArrays, sum_by
from engines.grades.calibration import Calibration, PeerGrades
from engines.grades.priors import Priors

MAX_STRETCH = 2.0
"""Where the reviews barely tell the work apart, their small differences must not be blown up."""
MAX_LOSS = 0.15
"""The most that the stretch takes off, as a share of the expected grade, so that it turns no weak work into a zero."""
MAX_DRIFT = 0.008
"""How far the stretch may move an assignment's average from the peers'. Teacher grades bring that towards 0."""
MARKS_FOR_SPREAD = 5.0
"""With this many teacher grades, the teacher's spread and the peers' count equally."""
MARKS_FOR_STEP = 3
STEPS = (0.25, 0.2, 0.1, 0.05)
STEP_REACH = 0.03
"""A grade this near one of the teacher's steps goes onto it."""


def on_peers_scale(arrays: CourseArrays, peer_grades: PeerGrades, priors: Priors) -> Floats:
    """The grades with no teacher's: the peers' own spread and average, and none below its lowest review."""
    expected = peer_grades.at_peer_mean
    stretched = _stretch(arrays, expected, _peers_ratio(arrays, peer_grades), priors)
    # The stretch gives back what moderation took. It is no reason to go beyond what any reviewer saw.
    ceiling = np.max([arrays.highest_review, peer_grades.pooled, expected], axis=0)
    return _keep_average(arrays, stretched.clip(arrays.lowest_review, ceiling), arrays.peer_mean, MAX_DRIFT)


def on_teachers_scale(
    arrays: CourseArrays, peer_grades: PeerGrades, calibration: Calibration, expected: Floats, priors: Priors
) -> Floats:
    """The expected grades with the spread of the teacher's own, as far as that is known."""
    known = len(arrays.labels) / (len(arrays.labels) + MARKS_FOR_SPREAD)
    teachers_ratio = np.sqrt(1 + arrays.assignment_mean(calibration.noise) / _variance(arrays, expected))
    ratio = known * teachers_ratio + (1 - known) * _peers_ratio(arrays, peer_grades)
    # Only what the teacher's grades take off can bring work below its lowest review.
    floor = arrays.lowest_review + np.minimum(expected - peer_grades.grade, 0)
    grades = _keep_average(
        arrays, np.maximum(_stretch(arrays, expected, ratio, priors), floor), expected, MAX_DRIFT * (1 - known)
    )
    return _towards_steps(grades, marking_step(arrays))


def marking_step(arrays: CourseArrays) -> Floats:
    """For each submission, the step of its assignment's scale, such as 0.1 for whole points out of 10; else 0.

    All its reviews must be on that step, and all the teacher's grades of the assignments that share it.
    """
    groups, step = len(arrays.assignments), np.zeros(len(arrays.assignments))
    reviewed, marked = (arrays.assignment[scores.submission] for scores in (arrays.peers, arrays.labels))
    for size in STEPS[::-1]:
        fits = sum_by(reviewed, _off_step(arrays.peers.score, size), groups) == 0
        marks = arrays.labels.score[fits[marked]]
        if len(marks) >= MARKS_FOR_STEP and not _off_step(marks, size).any():
            step[fits] = size
    return step[arrays.assignment]


def _off_step(scores: Floats, step: float) -> Floats:
    off: Floats = np.abs(scores / step - np.round(scores / step)).round(6)
    return off


def _towards_steps(grades: Floats, step: Floats) -> Floats:
    """A teacher who gives 8 or 9 would give 9 for 8.8, which is a letter higher. Between steps the line has no jump."""
    half = np.where(step > 0, step, 1) / 2
    reach = np.minimum(STEP_REACH, 0.3 * step)
    nearest = 2 * half * np.round(grades / (2 * half))
    beyond = np.maximum(np.abs(grades - nearest) - reach, 0) * half / (half - reach)
    moved: Floats = nearest + np.sign(grades - nearest) * beyond
    return moved


def _peers_ratio(arrays: CourseArrays, peer_grades: PeerGrades) -> Floats:
    # Blind zeros widen the plain means, and that is no spread to keep.
    wanted = np.minimum(_variance(arrays, arrays.peer_mean), _variance(arrays, peer_grades.pooled))
    ratio: Floats = np.sqrt(wanted / _variance(arrays, peer_grades.at_peer_mean))
    return ratio


def _variance(arrays: CourseArrays, grades: Floats) -> Floats:
    return arrays.assignment_mean((grades - arrays.assignment_mean(grades)) ** 2) + 1e-6


def _stretch(arrays: CourseArrays, expected: Floats, ratio: Floats, priors: Priors) -> Floats:
    above = expected - arrays.assignment_mean(expected)
    share = np.where(above > 0, 1, priors.downward_stretch)
    move = np.maximum(share * (ratio.clip(1, MAX_STRETCH) - 1) * above, -MAX_LOSS * expected)
    stretched: Floats = (expected + move).clip(0, 1)
    return stretched


def _keep_average(arrays: CourseArrays, grades: Floats, anchor: Floats, allowed: float) -> Floats:
    """Scale back the rises from `anchor`, or the falls, until each assignment's average is within `allowed` of its."""
    drift = arrays.assignment_mean(grades - anchor)
    excess = drift - drift.clip(-allowed, allowed)
    moved = np.maximum((grades - anchor) * np.sign(excess), 0)
    kept: Floats = (grades - excess * moved / np.maximum(arrays.assignment_mean(moved), 1e-12)).clip(0, 1)
    return kept
