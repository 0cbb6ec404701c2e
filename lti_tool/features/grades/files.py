"""Tables of reviews, teacher grades and authors as the grades engine's records, and its results as columns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from engines.errors import UserError
from engines.grades.records import Basis, CourseReviews, Grade, Review, Reviewer, Submission, TeacherGrade
from lti_tool.core.spreadsheets import Columns, ColumnSpec, Source, Table, read_table
from lti_tool.features.grades import wording

_SUBMISSION = [ColumnSpec("assignment", "id"), ColumnSpec("submission", "id")]
_SCORE = [
    ColumnSpec("score", "number", low=0, percent_of="max_score"),
    ColumnSpec("max_score", "number", low=0, percent_of=100),
    ColumnSpec("criterion", required=False),
]
REVIEWS = [
    *_SUBMISSION,
    ColumnSpec("grader", "id", aliases=("reviewer",)),
    *_SCORE,
    ColumnSpec("is_self", "flag", required=False),
    ColumnSpec("weight", "number", required=False, low=0, percent_of=1),
]
TEACHER = [
    *_SUBMISSION,
    *_SCORE,
    ColumnSpec("marker", "id", required=False),
    ColumnSpec("confirmed", "flag", required=False),
]
AUTHORS = [*_SUBMISSION, ColumnSpec("author", "id")]
ROWS_NAMED = 5


@dataclass(frozen=True)
class CourseFiles:
    course: CourseReviews
    notices: list[str]
    """For the user: rows that are no error, but did not count in the usual way."""


def read_course(
    reviews: Source, teacher: Source | None = None, authors: Source | None = None, lead_marker: str | None = None
) -> CourseFiles:
    table = read_table(reviews, REVIEWS)
    if not len(table):
        raise UserError(f"{table.name} has no reviews under its header.")
    assessments = _Assessments(table, "grader")
    every_review = _reviews(assessments)
    notices = assessments.incomplete() + _notice(table, table.numbers("weight") == 0, "left out for a weight of 0")
    counted = [review for review in every_review if review.weight]
    authors_of: dict[tuple[str, str], list[str]] = defaultdict(list)
    authors_of |= {(review.assignment, review.submission): [] for review in every_review if not review.weight}
    if authors is not None:
        names = read_table(authors, AUTHORS)
        for column, counterpart in zip(AUTHORS, ("assignment", "submission", "grader"), strict=True):
            names.require_spelling(column.name, table.codes(counterpart)[0], table.name)
        for assignment, submission, author in zip(*(names.texts(column.name) for column in AUTHORS), strict=True):
            authors_of[assignment, submission].append(author)
    submissions = [Submission(*key, tuple(dict.fromkeys(students))) for key, students in authors_of.items()]

    grades = []
    if teacher is not None:
        known = {(review.assignment, review.submission) for review in counted} | authors_of.keys()
        marks = _Assessments(read_table(teacher, TEACHER), "marker")
        for place, column in enumerate(_SUBMISSION):
            marks.table.require_spelling(column.name, {key[place] for key in known}, table.name)
        grades = _teacher_grades(marks, known)
        notices += marks.incomplete()
    if lead_marker is not None and all(grade.marker != lead_marker for grade in grades):
        raise UserError(f'No teacher grade has "{lead_marker}" in its marker column, so they cannot be the lead.')
    return CourseFiles(CourseReviews(counted, grades, submissions, lead_marker), notices)


def grade_columns(grades: Sequence[Grade]) -> Columns:
    def shown(grade: Grade, points: float | None) -> float | None:
        return points if points is None or grade.reason.basis is Basis.TEACHER else round(points, 2)

    return {
        "assignment": [grade.assignment for grade in grades],
        "submission": [grade.submission for grade in grades],
        "grade": [shown(grade, grade.grade) for grade in grades],
        "low": [shown(grade, grade.low) for grade in grades],
        "high": [shown(grade, grade.high) for grade in grades],
        "peer_mean": [grade.peer_mean and round(grade.peer_mean, 2) for grade in grades],
        "peer_reviews": [grade.peer_reviews for grade in grades],
        "check_next": [grade.check_next for grade in grades],
        "reason": [wording.reason(grade) for grade in grades],
        "look_at": [" ".join(wording.CONCERNS[concern] for concern in grade.concerns) for grade in grades],
    }


def reviewer_columns(reviewers: Sequence[Reviewer]) -> Columns:
    assignments = sorted({assignment for reviewer in reviewers for assignment in reviewer.reviewing_grades})
    marks = [{name: round(mark, 1) for name, mark in reviewer.reviewing_grades.items()} for reviewer in reviewers]
    return {
        "grader": [reviewer.grader for reviewer in reviewers],
        "reviews": [reviewer.reviews for reviewer in reviewers],
        "bias": [round(reviewer.bias, 1) for reviewer in reviewers],
        "consistency": [round(reviewer.consistency, 1) for reviewer in reviewers],
        "itsa_factor": [round(reviewer.itsa_factor, 3) for reviewer in reviewers],
        "signs": ["; ".join(wording.SIGN_TITLES[sign.kind] for sign in reviewer.signs) for reviewer in reviewers],
        "evidence": [" ".join(map(wording.sign, reviewer.signs)) for reviewer in reviewers],
        "reviewing_grade": [round(fmean(reviewer.reviewing_grades.values()), 1) for reviewer in reviewers],
        **{f"reviewing_grade: {name}": [own.get(name) for own in marks] for name in assignments},
    }


class _Assessments:
    """A table with a row for each criterion, gathered into one score for each submission and assessor."""

    def __init__(self, table: Table, assessor: str) -> None:
        self.table = table
        keys = ("assignment", "submission", assessor)
        score, maximum = table.numbers("score"), table.numbers("max_score")
        table.refuse(maximum == 0, "max_score", "must be above 0. Correct it, or delete the row.")
        table.refuse(score > maximum, "score", "is above max_score. Correct one of the two.")
        table.require_unique(*(column for column in ("criterion", *keys) if column in table))

        group = np.zeros(len(table), dtype=np.int64)
        for column in keys:
            names, codes = table.codes(column)
            _, self.first, group = np.unique(group * len(names) + codes, return_index=True, return_inverse=True)
        self.group = group
        self.keys = [np.array(table.texts(column), dtype=object)[self.first].tolist() for column in keys]
        self.scores: list[float] = (100 * np.bincount(group, score) / np.bincount(group, maximum)).round(10).tolist()

    def shared(self, column: str, default: float) -> NDArray[np.float64]:
        """A column that describes the whole assessment. It may be given in any of its rows."""
        values = self.table.numbers(column)
        agreed: NDArray[np.float64] = np.full(len(self.first), np.nan)
        np.fmax.at(agreed, self.group, values)
        self.table.refuse(
            values < agreed[self.group], column, "differs from another row of the same review. Make them agree."
        )
        return np.nan_to_num(agreed, nan=default)

    def incomplete(self) -> list[str]:
        """A notice of the assessments with fewer criteria than others of their assignment: often a mistyped id."""
        names, assignment = self.table.codes("assignment")
        criteria, most = np.bincount(self.group)[self.group], np.zeros(len(names), dtype=np.int64)
        np.maximum.at(most, assignment, criteria)
        what = "fewer criteria than the assignment has elsewhere, so scored on those given. Check the ids"
        return _notice(self.table, criteria < most[assignment], what)

    def criteria(self) -> list[tuple[tuple[str, float], ...]]:
        if len(self.first) == len(self.table):
            return [()] * len(self.first)
        names, codes = self.table.codes("criterion")
        points = 100 * self.table.numbers("score") / self.table.numbers("max_score")
        order = np.argsort(self.group, kind="stable")
        parts = list(zip(map(names.__getitem__, codes[order].tolist()), points[order].tolist(), strict=True))
        ends = np.cumsum(np.bincount(self.group)).tolist()
        return [tuple(parts[start:end]) for start, end in zip([0, *ends], ends, strict=False)]


def _notice(table: Table, rows: NDArray[np.bool_], what: str) -> list[str]:
    numbers = table.rows[rows].tolist()
    more = f" and {len(numbers) - ROWS_NAMED:,} more" if numbers[ROWS_NAMED:] else ""
    return [f"{table.name}, row {', '.join(map(str, numbers[:ROWS_NAMED]))}{more}: {what}."] if numbers else []


def _reviews(found: _Assessments) -> list[Review]:
    is_self, weights = found.shared("is_self", 0).astype(bool).tolist(), found.shared("weight", 1).tolist()
    return list(map(Review, *found.keys, found.scores, is_self, weights, found.criteria()))


def _teacher_grades(found: _Assessments, known: set[tuple[str, str]]) -> list[TeacherGrade]:
    keys = zip(found.table.texts("assignment"), found.table.texts("submission"), strict=True)
    found.table.refuse(
        np.array([key not in known for key in keys], dtype=bool),
        "submission",
        "is not among that assignment's reviews or authors. Check both ids, or list it in the authors file.",
    )
    rows = zip(*found.keys, found.scores, found.shared("confirmed", 0).astype(bool).tolist(), strict=True)
    return [
        TeacherGrade(assignment, work, score, marker, confirmed=confirmed)
        for assignment, work, marker, score, confirmed in rows
    ]
