"""A course's records as the numbered arrays that the methods work on. Scores here are shares, from 0 to 1."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from engines.errors import UserError
from engines.grades.records import Course, Review, TeacherGrade

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
Key = TypeVar("Key", bound=Hashable)

MAX_ASSIGNMENTS = MAX_MARKERS = 500


def sum_by(group: Ints, values: Floats, groups: int) -> Floats:
    return np.bincount(group, values, groups).astype(np.float64, copy=False)


def mean_by(group: Ints, values: Floats, groups: int, weights: Floats | None = None) -> Floats:
    """Each group's mean, or 0 where it is empty."""
    weights = np.ones(len(group)) if weights is None else weights
    return sum_by(group, values * weights, groups) / np.maximum(sum_by(group, weights, groups), 1e-300)


def members(group: Ints, groups: int) -> list[Ints]:
    """The positions that belong to each group."""
    ends = np.cumsum(np.bincount(group, minlength=groups))
    return np.split(np.argsort(group, kind="stable"), ends)[:groups]


@dataclass(frozen=True)
class Scores:
    """Who gave which submission what, sorted by submission. `by` numbers a student, or for teacher grades a marker."""

    work: Ints
    by: Ints
    score: Floats
    weight: Floats

    def __len__(self) -> int:
        return len(self.work)

    def where(self, keep: Flags | Ints) -> Self:
        return type(self)(self.work[keep], self.by[keep], self.score[keep], self.weight[keep])


@dataclass(frozen=True)
class Layout:
    keys: list[tuple[str, str]]
    """Each submission's assignment and id."""
    assignments: list[str]
    assignment: Ints
    """Of each submission."""
    students: list[str]
    markers: list[str]
    lead_marker: int | None
    peers: Scores
    criteria: list[tuple[tuple[str, float], ...]]
    """Of each peer review."""
    selves: Scores
    authorship: Scores
    labels: Scores
    """The teacher grades that calibrate: those of reviewed work, penalties aside."""

    @property
    def size(self) -> int:
        return len(self.keys)

    @cached_property
    def review_count(self) -> Ints:
        return np.bincount(self.peers.work, minlength=self.size)

    @cached_property
    def peer_mean(self) -> Floats:
        return mean_by(self.peers.work, self.peers.score, self.size, self.peers.weight)

    @cached_property
    def weight_share(self) -> Floats:
        """Each peer review's share of its submission's weights."""
        return self.peers.weight / sum_by(self.peers.work, self.peers.weight, self.size)[self.peers.work]

    @cached_property
    def leads(self) -> Flags:
        """For each marker, whether the class goes on their scale. Several may tie, since a name must not decide it."""
        counts = np.bincount(self.labels.by, minlength=len(self.markers))
        if self.lead_marker is not None and counts[self.lead_marker]:
            counts = counts * (np.arange(len(counts)) == self.lead_marker)
        leads: Flags = counts == counts.max(initial=0)
        return leads

    @cached_property
    def teacher_mean(self) -> Floats:
        """Of each submission's labels; 0 where it has none."""
        return mean_by(self.labels.work, self.labels.score, self.size)

    @cached_property
    def labelled(self) -> Flags:
        return np.bincount(self.labels.work, minlength=self.size) > 0

    @cached_property
    def sittings(self) -> tuple[Ints, Ints, Ints]:
        """One student's reviews in one assignment are a sitting: each one's student and assignment; each review's."""
        count = max(len(self.assignments), 1)
        pairs, sitting = np.unique(self.peers.by * count + self.assignment[self.peers.work], return_inverse=True)
        return pairs // count, pairs % count, sitting

    def assignment_mean(self, values: Floats) -> Floats:
        """For each submission, the mean of `values` over the reviewed work of its assignment."""
        reviewed = (self.review_count > 0).astype(float)
        return mean_by(self.assignment, values, len(self.assignments), reviewed)[self.assignment]

    def with_labels(self, keep: Flags) -> Self:
        """The course as if only these submissions had teacher grades, and still on the same teacher's scale."""
        lead = int(self.leads.argmax()) if self.leads.sum() == 1 else None
        return replace(self, labels=self.labels.where(keep[self.labels.work]), lead_marker=lead)


def lay_out(course: Course) -> Layout:
    """Number everything in sorted order, so that the order of the rows changes nothing."""
    keys = sorted(
        {(r.assignment, r.submission) for r in course.reviews}
        | {(g.assignment, g.submission) for g in course.teacher_grades}
        | {(s.assignment, s.submission) for s in course.submissions}
    )
    assignments = sorted({assignment for assignment, _ in keys})
    students = sorted({r.grader for r in course.reviews} | {a for s in course.submissions for a in s.authors})
    markers = sorted({g.marker for g in course.teacher_grades})
    if len(assignments) > MAX_ASSIGNMENTS or len(markers) > MAX_MARKERS:
        raise UserError(
            f"A course may have up to {MAX_ASSIGNMENTS} assignments and {MAX_MARKERS} markers; "
            f"this one has {len(assignments)} and {len(markers)}."
        )
    work, student, marker = _numbers(keys), _numbers(students), _numbers(markers)

    reviews = Scores(
        _look_up(work, ((r.assignment, r.submission) for r in course.reviews)),
        _look_up(student, (r.grader for r in course.reviews)),
        np.array([r.score for r in course.reviews], dtype=float) / 100,
        np.array([r.weight for r in course.reviews], dtype=float),
    )
    grades = Scores(
        _look_up(work, ((g.assignment, g.submission) for g in course.teacher_grades)),
        _look_up(marker, (g.marker for g in course.teacher_grades)),
        np.array([g.score for g in course.teacher_grades], dtype=float) / 100,
        np.ones(len(course.teacher_grades)),
    )
    review_order, grade_order = _checked_order(reviews, course.reviews), _checked_order(grades, course.teacher_grades)

    wrote = np.unique(
        [work[s.assignment, s.submission] * len(students) + student[a] for s in course.submissions for a in s.authors]
    ).astype(np.intp)
    is_self = np.array([r.is_self for r in course.reviews], dtype=bool)
    is_self |= np.isin(reviews.work * len(students) + reviews.by, wrote)
    peer_rows = review_order[~is_self[review_order]]
    calibrates = np.array([g.calibrates for g in course.teacher_grades], dtype=bool)
    calibrates &= np.isin(grades.work, reviews.work[peer_rows])
    written, author = np.divmod(wrote, max(len(students), 1))
    return Layout(
        keys=keys,
        assignments=assignments,
        assignment=_look_up(_numbers(assignments), (assignment for assignment, _ in keys)),
        students=students,
        markers=markers,
        lead_marker=None if course.lead_marker is None else marker.get(course.lead_marker),
        peers=reviews.where(peer_rows),
        criteria=[course.reviews[row].criteria for row in peer_rows.tolist()],
        selves=reviews.where(review_order[is_self[review_order]]),
        authorship=Scores(written, author, np.ones(len(wrote)), np.ones(len(wrote))),
        labels=grades.where(grade_order[calibrates[grade_order]]),
    )


def _numbers(names: list[Key]) -> dict[Key, int]:
    return {name: number for number, name in enumerate(names)}


def _look_up(numbers: Mapping[Key, int], names: Iterable[Key]) -> Ints:
    return np.fromiter(map(numbers.__getitem__, names), dtype=np.intp)


def _checked_order(scores: Scores, records: Sequence[Review] | Sequence[TeacherGrade]) -> Ints:
    """The rows sorted by submission and grader, once none is out of range or repeated."""
    order = np.lexsort((scores.by, scores.work))
    repeated = order[1:][(np.diff(scores.work[order]) == 0) & (np.diff(scores.by[order]) == 0)]
    faults = {
        "a score outside 0 to 100": np.flatnonzero(~((scores.score >= 0) & (scores.score <= 1 + 1e-9))),
        "a review whose weight is not positive": np.flatnonzero(~(np.isfinite(scores.weight) & (scores.weight > 0))),
        "two scores from the same person": repeated,
    }
    for fault, rows in faults.items():
        if len(rows):
            record = records[int(rows[0])]
            raise UserError(f"Submission {record.submission} of {record.assignment} has {fault}.")
    return order
