"""A course's records as the numbered arrays that the methods work on. Scores here are fractions, from 0 to 1."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from operator import attrgetter
from typing import Self

import numpy as np

from engines.common.arrays import Flags, Floats, Ints
from engines.errors import UserError
from engines.grades.records import CourseReviews, Review, TeacherGrade
from engines.messages import _

MAX_ASSIGNMENTS = MAX_MARKERS = 500


def sum_by(group: Ints, values: Floats, groups: int) -> Floats:
    return np.bincount(group, values, groups).astype(np.float64, copy=False)


def mean_by(group: Ints, values: Floats, groups: int, weights: Floats | None = None) -> Floats:
    """Each group's mean, or 0 where it is empty."""
    weights = np.ones(len(group)) if weights is None else weights
    return sum_by(group, values * weights, groups) / np.maximum(sum_by(group, weights, groups), 1e-300)


def positions_by_group(group: Ints, groups: int) -> list[Ints]:
    """The positions that belong to each group."""
    ends = np.cumsum(np.bincount(group, minlength=groups))
    return np.split(np.argsort(group, kind="stable"), ends)[:groups]


@dataclass(frozen=True)
class Scores:
    """Scores sorted by submission. `person` numbers the student who gave each, or for teacher grades the marker."""

    submission: Ints
    person: Ints
    score: Floats
    weight: Floats

    def __len__(self) -> int:
        return len(self.submission)

    def where(self, keep: Flags | Ints) -> Self:
        return type(self)(self.submission[keep], self.person[keep], self.score[keep], self.weight[keep])


@dataclass(frozen=True)
class CourseArrays:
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
    self_reviews: Scores
    authorship: Scores
    labels: Scores
    """The teacher grades that calibrate: those of reviewed work, penalties aside."""
    confirmed: Flags
    """For each submission, whether the teacher has vouched for its grade."""

    @property
    def size(self) -> int:
        return len(self.keys)

    @cached_property
    def review_count(self) -> Ints:
        return np.bincount(self.peers.submission, minlength=self.size)

    @cached_property
    def peer_mean(self) -> Floats:
        return mean_by(self.peers.submission, self.peers.score, self.size, self.peers.weight)

    @cached_property
    def lowest_review(self) -> Floats:
        """Of each submission; 0 where it has none."""
        lowest = (self.review_count > 0).astype(float)
        np.minimum.at(lowest, self.peers.submission, self.peers.score)
        return lowest

    @cached_property
    def highest_review(self) -> Floats:
        highest = np.zeros(self.size)
        np.maximum.at(highest, self.peers.submission, self.peers.score)
        return highest

    @cached_property
    def weight_share(self) -> Floats:
        """Each peer review's share of its submission's weights."""
        return self.peers.weight / sum_by(self.peers.submission, self.peers.weight, self.size)[self.peers.submission]

    @cached_property
    def leads(self) -> Flags:
        """For each marker, whether the class goes on their scale. Several may tie, since a name must not decide it."""
        counts = np.bincount(self.labels.person, minlength=len(self.markers))
        if self.lead_marker is not None and counts[self.lead_marker]:
            counts = counts * (np.arange(len(counts)) == self.lead_marker)
        leads: Flags = counts == counts.max(initial=0)
        return leads

    @cached_property
    def teacher_mean(self) -> Floats:
        """Of each submission's labels; 0 where it has none."""
        return mean_by(self.labels.submission, self.labels.score, self.size)

    @cached_property
    def labelled(self) -> Flags:
        return np.bincount(self.labels.submission, minlength=self.size) > 0

    @cached_property
    def review_sets(self) -> tuple[Ints, Ints, Ints]:
        """A review set is one student's peer reviews in one assignment.

        Returns each set's student, each set's assignment, and each review's set.
        """
        width = max(len(self.assignments), 1)
        pairs, review_set = np.unique(
            self.peers.person * width + self.assignment[self.peers.submission], return_inverse=True
        )
        return pairs // width, pairs % width, review_set

    def assignment_mean(self, values: Floats) -> Floats:
        """For each submission, the mean of `values` over the reviewed work of its assignment."""
        reviewed = (self.review_count > 0).astype(float)
        return mean_by(self.assignment, values, len(self.assignments), reviewed)[self.assignment]

    def with_labels(self, keep: Flags) -> Self:
        """The course as if only these submissions had teacher grades, and still on the same teacher's scale."""
        return self.keeping(keep[self.labels.submission])

    def keeping(self, labels: Flags) -> Self:
        """The same, for a choice among the teacher grades themselves."""
        if labels.all():
            return self
        lead = int(self.leads.argmax()) if self.leads.sum() == 1 else None
        return replace(self, labels=self.labels.where(labels), lead_marker=lead)


def to_arrays(course: CourseReviews) -> CourseArrays:
    """Number everything in sorted order, so that the order of the rows changes nothing."""
    tables = (course.reviews, course.teacher_grades, course.submissions)
    assignments, in_assignment = _number(*(map(attrgetter("assignment"), rows) for rows in tables))
    ids, by_id = _number(*(map(attrgetter("submission"), rows) for rows in tables))
    pairs, submission = np.unique(np.concatenate(in_assignment) * len(ids) + np.concatenate(by_id), return_inverse=True)
    assignment, own_id = np.divmod(pairs, max(len(ids), 1))
    reviewed, graded, listed = np.split(submission, np.cumsum([len(rows) for rows in tables[:2]]))
    authored = listed.repeat([len(s.authors) for s in course.submissions])
    students, (grader, author) = _number(
        (r.grader for r in course.reviews), (author for s in course.submissions for author in s.authors)
    )
    markers, (marker,) = _number(g.marker for g in course.teacher_grades)
    if len(assignments) > MAX_ASSIGNMENTS or len(markers) > MAX_MARKERS:
        raise UserError(
            _(
                "A course may have up to {most} assignments and {most_markers} markers; this one has "
                "{assignments} and {markers}.",
                most=MAX_ASSIGNMENTS,
                most_markers=MAX_MARKERS,
                assignments=len(assignments),
                markers=len(markers),
            )
        )

    score, weight, flagged = (_column(course.reviews, name) for name in ("score", "weight", "is_self"))
    reviews = Scores(reviewed, grader, score / 100, weight)
    grades = Scores(graded, marker, _column(course.teacher_grades, "score") / 100, np.ones(len(graded)))
    review_order, grade_order = _checked_order(reviews, course.reviews), _checked_order(grades, course.teacher_grades)

    authorship, distinct = np.unique(authored * len(students) + author, return_index=True)
    is_self = (flagged > 0) | np.isin(reviewed * len(students) + grader, authorship)
    peer_rows = review_order[~is_self[review_order]]
    calibrates = (_column(course.teacher_grades, "calibrates") > 0) & np.isin(graded, reviewed[peer_rows])
    criteria = np.fromiter((r.criteria for r in course.reviews), dtype=object)
    return CourseArrays(
        keys=[(assignments[a], ids[n]) for a, n in zip(assignment.tolist(), own_id.tolist(), strict=True)],
        assignments=assignments,
        assignment=assignment,
        students=students,
        markers=markers,
        lead_marker=markers.index(course.lead_marker) if course.lead_marker in markers else None,
        peers=reviews.where(peer_rows),
        criteria=criteria[peer_rows].tolist(),
        self_reviews=reviews.where(review_order[is_self[review_order]]),
        authorship=Scores(authored, author, np.ones(len(author)), np.ones(len(author))).where(distinct),
        labels=grades.where(grade_order[calibrates[grade_order]]),
        confirmed=sum_by(graded, _column(course.teacher_grades, "confirmed"), len(pairs)) > 0,
    )


def _number(*columns: Iterable[str]) -> tuple[list[str], list[Ints]]:
    """The distinct names, sorted, and each column as places among them."""
    rows = [list(column) for column in columns]
    names = sorted(dict.fromkeys(chain(*rows)))
    place = dict(zip(names, count(), strict=False))
    return names, [np.fromiter(map(place.__getitem__, column), np.intp, len(column)) for column in rows]


def _column(records: Sequence[Review] | Sequence[TeacherGrade], name: str) -> Floats:
    return np.fromiter(map(attrgetter(name), records), dtype=float)


def _checked_order(scores: Scores, records: Sequence[Review] | Sequence[TeacherGrade]) -> Ints:
    """The rows sorted by submission and grader, once none is out of range or repeated."""
    order = np.lexsort((scores.person, scores.submission))
    repeated = order[1:][(np.diff(scores.submission[order]) == 0) & (np.diff(scores.person[order]) == 0)]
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
