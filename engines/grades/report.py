"""A method's arrays as one `Grade` for each submission, with its reason and its account."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean
from typing import Self

import numpy as np

from engines.common.arrays import Flags, Floats, Ints
from engines.grades.arrays import CourseArrays, sum_by
from engines.grades.records import Account, Basis, Concern, Contribution, CourseReviews, Grade, GradeReason, ReasonNote

DISAGREEMENT = 0.18
DECISIVE_REVIEW = 0.1
"""How far the mean must move when one review is left out, for the grade to hang on that review."""
NOTABLE_CORRECTION = 0.03
FEW_TEACHER_GRADES = 5


@dataclass(frozen=True)
class MethodGrades:
    """One method's grades, and the parts that explain them."""

    basis: Basis
    grade: Floats
    uncalibrated: Floats
    """The grades as they would be with no teacher grade."""
    correction: Floats
    share: Floats
    """With `correction`, for each peer review."""
    bounds: tuple[Floats, Floats] | tuple[float, float] = (0.0, 1.0)
    """The lowest and highest grade that the teacher's caps allow."""

    def capped(self, grades: Floats) -> Floats:
        return grades.clip(*self.bounds)

    def simplified(self, arrays: CourseArrays) -> Self:
        """Without the corrections of work that ends at its plain mean all the same, as unanimous full marks do."""
        plain = (np.abs(self.uncalibrated - arrays.peer_mean) < 1e-9)[arrays.peers.submission]
        share = np.where(plain, arrays.weight_share, self.share)
        return replace(self, correction=np.where(plain, 0, self.correction), share=share)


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
    concerns: Mapping[Concern, Flags],
) -> Iterator[Grade]:
    places = np.zeros(arrays.size, dtype=int)
    places[queue] = np.arange(1, len(queue) + 1)
    # Every method shares the model's interval for the teacher's grade, stretched where needed to hold its own.
    final = estimate.capped(estimate.grade)
    low, high = np.minimum(interval[0], final), np.maximum(interval[1], final)
    found: list[tuple[Concern, ...]] = [()] * arrays.size
    for concern, flags in concerns.items():
        for submission in np.flatnonzero(flags).tolist():
            found[submission] += (concern,)
    rows = zip(
        arrays.keys,
        (100 * np.c_[final, low, high, arrays.peer_mean]).round(10).tolist(),
        arrays.review_count.tolist(),
        places.tolist(),
        _reasons(arrays, estimate),
        _accounts(arrays, estimate),
        found,
        strict=True,
    )
    by_teacher, unreviewed = GradeReason(Basis.TEACHER), GradeReason(Basis.NO_REVIEWS)
    for (name, work), (grade, lowest, highest, mean), count, place, reason, account, own in rows:
        if (given := teacher_graded.get((name, work))) is not None:
            yield Grade(name, work, given, given, given, mean if count else None, count, None, by_teacher, None, own)
        elif count:
            yield Grade(name, work, grade, lowest, highest, mean, count, place, reason, account, own)
        else:
            yield Grade(name, work, None, None, None, None, 0, place, unreviewed, None)


def split_reviews(arrays: CourseArrays) -> Flags:
    """For each submission, whether its reviews disagree widely and one of them decides the grade."""
    peers, share = arrays.peers, arrays.weight_share
    pull = np.abs(peers.score - arrays.peer_mean[peers.submission]) * share / np.maximum(1 - share, 1e-9)
    return _disagree(arrays) & (np.bincount(peers.submission[pull >= DECISIVE_REVIEW], minlength=arrays.size) > 0)


def _disagree(arrays: CourseArrays) -> Flags:
    squares = (arrays.peers.score - arrays.peer_mean[arrays.peers.submission]) ** 2
    return sum_by(arrays.peers.submission, arrays.weight_share * squares, arrays.size) >= DISAGREEMENT**2


def _reasons(arrays: CourseArrays, estimate: MethodGrades) -> Iterator[GradeReason]:
    peers, size = arrays.peers, arrays.size
    discounted = peers.submission[estimate.share < arrays.weight_share / 2]
    correction = sum_by(peers.submission, estimate.share * estimate.correction, size)
    few = estimate.basis is Basis.CALIBRATED and arrays.labelled.sum() < FEW_TEACHER_GRADES
    applies = {
        ReasonNote.ONE_REVIEW: arrays.review_count == 1,
        ReasonNote.DISAGREEMENT: _disagree(arrays),
        ReasonNote.DISCOUNTED_REVIEW: np.bincount(discounted, minlength=size) > 0,
        ReasonNote.STRICT_REVIEWERS: correction >= NOTABLE_CORRECTION,
        ReasonNote.GENEROUS_REVIEWERS: correction <= -NOTABLE_CORRECTION,
        ReasonNote.FEW_TEACHER_GRADES: np.full(size, few),
        ReasonNote.AT_LOWEST_REVIEW: (np.abs(estimate.capped(estimate.grade) - arrays.lowest_review) < 1e-9)
        & (arrays.lowest_review < arrays.peer_mean - 1e-9)
        & (estimate.basis is Basis.PEERS),
    }

    @cache
    def reason(*flags: bool) -> GradeReason:
        return GradeReason(estimate.basis, tuple(note for note, flag in zip(applies, flags, strict=True) if flag))

    return map(reason, *(flags.tolist() for flags in applies.values()))


def _accounts(arrays: CourseArrays, estimate: MethodGrades) -> Iterator[Account]:
    peers = arrays.peers
    reviewed = sum_by(peers.submission, estimate.share * (peers.score + estimate.correction), arrays.size)
    moves = np.diff([reviewed, estimate.uncalibrated, estimate.grade, estimate.capped(estimate.grade)], axis=0)
    order = np.lexsort((estimate.share, estimate.correction, peers.score, peers.submission))
    columns = ((100 * peers.score).round(10), 100 * estimate.correction, estimate.share)
    parts = list(map(Contribution, *(column[order].tolist() for column in columns)))
    ends = np.cumsum(arrays.review_count).tolist()
    for end, count, moderation, shift, cap in zip(
        ends, arrays.review_count.tolist(), *(100 * moves).tolist(), strict=True
    ):
        yield Account(tuple(parts[end - count : end]), moderation, shift, cap)
