"""A method's arrays as one `Grade` for each submission, with its reason and its account."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from statistics import fmean

import numpy as np

from engines.grades.arrays import CourseArrays, Floats, Ints, sum_by
from engines.grades.records import Account, Basis, Contribution, CourseReviews, Grade, GradeReason, ReasonNote

DISAGREEMENT = 0.18
NOTABLE_CORRECTION = 0.03
FEW_TEACHER_GRADES = 5


@dataclass(frozen=True)
class MethodGrades:
    """One method's grades, and the parts that explain them."""

    basis: Basis
    grade: Floats
    shift: Floats
    """For each submission: the part of the grade that is owed to teacher grades."""
    correction: Floats
    share: Floats
    """With `correction`, for each peer review."""


def teacher_grades(course: CourseReviews, arrays: CourseArrays) -> dict[tuple[str, str], float]:
    """The grade of each submission that a teacher graded: the lead marker's, or else the mean of its markers'."""
    marks: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for given in course.teacher_grades:
        marks[given.assignment, given.submission][given.marker] = given.score
    leads = {arrays.markers[marker] for marker in np.flatnonzero(arrays.leads)}
    leads = {course.lead_marker} if course.lead_marker in arrays.markers else leads
    return {
        key: fmean([score for marker, score in scores.items() if marker in leads] or list(scores.values()))
        for key, scores in marks.items()
    }


def grades(
    arrays: CourseArrays,
    teacher_graded: Mapping[tuple[str, str], float],
    estimate: MethodGrades,
    interval: tuple[Floats, Floats],
    queue: Ints,
) -> Iterator[Grade]:
    places = np.zeros(arrays.size, dtype=int)
    places[queue] = np.arange(1, len(queue) + 1)
    # Every method shares the model's interval for the teacher's grade, stretched where needed to hold its own.
    low, high = np.minimum(interval[0], estimate.grade), np.maximum(interval[1], estimate.grade)
    rows = zip(
        arrays.keys,
        (100 * np.c_[estimate.grade, low, high, arrays.peer_mean]).round(10).tolist(),
        arrays.review_count.tolist(),
        places.tolist(),
        _reasons(arrays, estimate),
        _accounts(arrays, estimate),
        strict=True,
    )
    by_teacher, unreviewed = GradeReason(Basis.TEACHER), GradeReason(Basis.NO_REVIEWS)
    for (assignment, submission), (grade, lowest, highest, mean), count, place, reason, account in rows:
        if (given := teacher_graded.get((assignment, submission))) is not None:
            yield Grade(
                assignment, submission, given, given, given, mean if count else None, count, None, by_teacher, None
            )
        elif count:
            yield Grade(assignment, submission, grade, lowest, highest, mean, count, place, reason, account)
        else:
            yield Grade(assignment, submission, None, None, None, None, 0, place, unreviewed, None)


def _reasons(arrays: CourseArrays, estimate: MethodGrades) -> Iterator[GradeReason]:
    peers, size = arrays.peers, arrays.size
    usual_share = arrays.weight_share
    variance = sum_by(peers.submission, usual_share * (peers.score - arrays.peer_mean[peers.submission]) ** 2, size)
    correction = sum_by(peers.submission, estimate.share * estimate.correction, size)
    few = estimate.basis is Basis.CALIBRATED and arrays.labelled.sum() < FEW_TEACHER_GRADES
    applies = {
        ReasonNote.ONE_REVIEW: arrays.review_count == 1,
        ReasonNote.DISAGREEMENT: variance >= DISAGREEMENT**2,
        ReasonNote.DISCOUNTED_REVIEW: np.bincount(peers.submission[estimate.share < usual_share / 2], minlength=size)
        > 0,
        ReasonNote.STRICT_REVIEWERS: correction >= NOTABLE_CORRECTION,
        ReasonNote.GENEROUS_REVIEWERS: correction <= -NOTABLE_CORRECTION,
        ReasonNote.FEW_TEACHER_GRADES: np.full(size, few),
    }

    @cache
    def reason(*flags: bool) -> GradeReason:
        return GradeReason(estimate.basis, tuple(note for note, flag in zip(applies, flags, strict=True) if flag))

    return map(reason, *(flags.tolist() for flags in applies.values()))


def _accounts(arrays: CourseArrays, estimate: MethodGrades) -> Iterator[Account]:
    peers = arrays.peers
    reviewed = sum_by(peers.submission, estimate.share * (peers.score + estimate.correction), arrays.size)
    moderation = estimate.grade - estimate.shift - reviewed
    order = np.lexsort((estimate.share, estimate.correction, peers.score, peers.submission))
    columns = ((100 * peers.score).round(10), 100 * estimate.correction, estimate.share)
    parts = list(map(Contribution, *(column[order].tolist() for column in columns)))
    ends = np.cumsum(arrays.review_count).tolist()
    for end, count, moderated, shift in zip(
        ends, arrays.review_count.tolist(), (100 * moderation).tolist(), (100 * estimate.shift).tolist(), strict=True
    ):
        yield Account(tuple(parts[end - count : end]), moderated, shift)
