"""A method's arrays as one `Grade` for each submission, with its reason and its account."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from statistics import fmean

import numpy as np

from engines.grades.layout import Floats, Ints, Layout, sum_by
from engines.grades.records import Account, Basis, Contribution, Course, Grade, Note, Reason

DISAGREEMENT = 0.18
NOTABLE_CORRECTION = 0.03
FEW_TEACHER_GRADES = 5


@dataclass(frozen=True)
class Estimate:
    """What a method makes of the reviews."""

    basis: Basis
    grade: Floats
    shift: Floats
    """For each submission: the part of the grade that is owed to teacher grades."""
    correction: Floats
    share: Floats
    """With `correction`, for each peer review."""


def standing_grades(course: Course, layout: Layout) -> dict[tuple[str, str], float]:
    """The teacher's word on each submission: the lead's grade, or else the mean of its markers'."""
    marks: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for given in course.teacher_grades:
        marks[given.assignment, given.submission][given.marker] = given.score
    leads = {layout.markers[marker] for marker in np.flatnonzero(layout.leads)}
    leads = {course.lead_marker} if course.lead_marker in layout.markers else leads
    return {
        key: fmean([score for marker, score in scores.items() if marker in leads] or list(scores.values()))
        for key, scores in marks.items()
    }


def grades(
    layout: Layout,
    standing: Mapping[tuple[str, str], float],
    estimate: Estimate,
    interval: tuple[Floats, Floats],
    queue: Ints,
) -> Iterator[Grade]:
    places = np.zeros(layout.size, dtype=int)
    places[queue] = np.arange(1, len(queue) + 1)
    # Every method shares the model's interval for the teacher's grade, stretched where needed to hold its own.
    low, high = np.minimum(interval[0], estimate.grade), np.maximum(interval[1], estimate.grade)
    rows = zip(
        layout.keys,
        (100 * np.c_[estimate.grade, low, high, layout.peer_mean]).round(10).tolist(),
        layout.review_count.tolist(),
        places.tolist(),
        _reasons(layout, estimate),
        _accounts(layout, estimate),
        strict=True,
    )
    by_teacher, unreviewed = Reason(Basis.TEACHER), Reason(Basis.NO_REVIEWS)
    for (assignment, work), (grade, lowest, highest, mean), count, place, reason, account in rows:
        if (given := standing.get((assignment, work))) is not None:
            yield Grade(assignment, work, given, given, given, mean if count else None, count, None, by_teacher, None)
        elif count:
            yield Grade(assignment, work, grade, lowest, highest, mean, count, place, reason, account)
        else:
            yield Grade(assignment, work, None, None, None, None, 0, place, unreviewed, None)


def _reasons(layout: Layout, estimate: Estimate) -> Iterator[Reason]:
    peers, size = layout.peers, layout.size
    due = layout.weight_share
    scatter = sum_by(peers.work, due * (peers.score - layout.peer_mean[peers.work]) ** 2, size)
    correction = sum_by(peers.work, estimate.share * estimate.correction, size)
    few = estimate.basis is Basis.CALIBRATED and layout.labelled.sum() < FEW_TEACHER_GRADES
    holds = {
        Note.ONE_REVIEW: layout.review_count == 1,
        Note.DISAGREEMENT: scatter >= DISAGREEMENT**2,
        Note.DISCOUNTED_REVIEW: np.bincount(peers.work[estimate.share < due / 2], minlength=size) > 0,
        Note.STRICT_REVIEWERS: correction >= NOTABLE_CORRECTION,
        Note.GENEROUS_REVIEWERS: correction <= -NOTABLE_CORRECTION,
        Note.FEW_TEACHER_GRADES: np.full(size, few),
    }

    @cache
    def reason(*flags: bool) -> Reason:
        return Reason(estimate.basis, tuple(note for note, flag in zip(holds, flags, strict=True) if flag))

    return map(reason, *(flags.tolist() for flags in holds.values()))


def _accounts(layout: Layout, estimate: Estimate) -> Iterator[Account]:
    peers = layout.peers
    reviewed = sum_by(peers.work, estimate.share * (peers.score + estimate.correction), layout.size)
    moderation = estimate.grade - estimate.shift - reviewed
    order = np.lexsort((estimate.share, estimate.correction, peers.score, peers.work))
    columns = ((100 * peers.score).round(10), 100 * estimate.correction, estimate.share)
    parts = list(map(Contribution, *(column[order].tolist() for column in columns)))
    ends = np.cumsum(layout.review_count).tolist()
    for end, count, allowance, shift in zip(
        ends, layout.review_count.tolist(), (100 * moderation).tolist(), (100 * estimate.shift).tolist(), strict=True
    ):
        yield Account(tuple(parts[end - count : end]), allowance, shift)
