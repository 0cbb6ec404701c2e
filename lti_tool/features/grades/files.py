"""Tables of reviews, teacher grades and authors as the grades engine's records, and its results as columns."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engines.errors import UserError
from engines.grades.records import Basis, CourseReviews, Grade, Review, Reviewer, Submission, TeacherGrade
from engines.messages import _
from lti_tool.core.spelling import name_key
from lti_tool.core.spreadsheets import (
    Columns,
    ColumnSpec,
    ColumnUse,
    Overrides,
    Source,
    Table,
    read_sheet,
    showing_columns,
)
from lti_tool.core.spreadsheets.reading import require_columns
from lti_tool.core.spreadsheets.table import first_few
from lti_tool.features.grades import peer_sheets, wording
from lti_tool.features.grades.typed_names import Spellings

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
_KEYS = ("assignment", "submission", "grader")


@dataclass(frozen=True)
class CourseFiles:
    course: CourseReviews
    notices: list[str]
    """For the user: rows that are no error, but did not count in the usual way."""
    uses: list[ColumnUse]
    """Of the reviews' columns."""
    table: Table
    """The scores that count, a row for each."""


def read_course(
    reviews: Source,
    teacher: Source | None = None,
    authors: Source | None = None,
    lead_marker: str | None = None,
    overrides: Overrides | None = None,
    max_score: float | None = None,
    same_as: Mapping[str, Mapping[str, str]] | None = None,
) -> CourseFiles:
    """`same_as` gives, for "submission" and "grader", the spellings that are known to stand for another."""
    found = peer_sheets.find_columns(reviews, REVIEWS, overrides or Overrides(), max_score)
    with showing_columns(lambda: found.uses):
        return course_in(found, teacher, authors, lead_marker, same_as)


def course_in(
    found: peer_sheets.ReviewColumns,
    teacher: Source | None = None,
    authors: Source | None = None,
    lead_marker: str | None = None,
    same_as: Mapping[str, Mapping[str, str]] | None = None,
) -> CourseFiles:
    columns = [replace(each, allow_blank=each.kind == "number") for each in REVIEWS]
    table = Table(found.sheet, [*columns, ColumnSpec(peer_sheets.SENT, required=False)], found.positions, _check_scores)
    if np.isnan(table.numbers("score")).all():
        raise UserError(_("{file} has no reviews under its header.", file=table.name))
    spellings = {key: Spellings(found.from_form) for key in _KEYS}
    notices = [notice for key in _KEYS for notice in spellings[key].unify(table, key)]
    for key, names_for in (same_as or {}).items():
        table.rewrite(key, names_for)
    sole_assignment = None if found.names_assignment else table.texts("assignment")[0]

    def companion(source: Source, columns: Sequence[ColumnSpec]) -> Table:
        read = _read_companion(source, columns, sole_assignment)
        for column, key in zip(("assignment", "submission", "author"), _KEYS, strict=True):
            notices.extend(spellings[key].unify(read, column) if column in read else [])
        return read

    unreviewed = _leave_out_unfinished(table, notices)
    _leave_out_repeats(table, notices)
    graders, grader = table.codes("grader")
    unnamed = np.array([each.startswith(peer_sheets.UNNAMED) for each in graders], dtype=bool)[grader]
    notices += _notice(table, unnamed, _("no reviewer is named, so each row is taken as another reviewer's"))
    assessments = _Assessments(table, "grader")
    names = None if authors is None else companion(authors, AUTHORS)
    own = _own_work(assessments, names, found.from_form, notices)
    every_review = _reviews(assessments, own)
    notices += assessments.incomplete() + _notice(table, table.numbers("weight") == 0, _("left out for a weight of 0"))
    counted = [review for review in every_review if review.weight]
    authors_of: dict[tuple[str, str], list[str]] = defaultdict(list)
    authors_of |= {(review.assignment, review.submission): [] for review in every_review if not review.weight}
    authors_of |= {key: [] for key in unreviewed}
    if names is not None:
        for column, counterpart in zip(AUTHORS, ("assignment", "submission", "grader"), strict=True):
            names.require_spelling(column.name, table.codes(counterpart)[0], table.name)
        for assignment, submission, author in zip(*(names.texts(column.name) for column in AUTHORS), strict=True):
            authors_of[assignment, submission].append(author)
    submissions = [Submission(*key, tuple(dict.fromkeys(students))) for key, students in authors_of.items()]

    grades = []
    if teacher is not None:
        known = {(review.assignment, review.submission) for review in counted} | authors_of.keys()
        given = companion(teacher, TEACHER)
        given.require_unique(*(each for each in ("criterion", "assignment", "submission", "marker") if each in given))
        marks = _Assessments(given, "marker")
        for place, column in enumerate(_SUBMISSION):
            marks.table.require_spelling(column.name, {key[place] for key in known}, table.name)
        grades = _teacher_grades(marks, known)
        notices += marks.incomplete()
    if lead_marker is not None and all(grade.marker != lead_marker for grade in grades):
        raise UserError(f'No teacher grade has "{lead_marker}" in its marker column, so they cannot be the lead.')
    return CourseFiles(CourseReviews(counted, grades, submissions, lead_marker), notices, found.uses, table)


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

        group = np.zeros(len(table), dtype=np.int64)
        for column in keys:
            names, codes = table.codes(column)
            _keys, self.first, group = np.unique(group * len(names) + codes, return_index=True, return_inverse=True)
        self.group = group
        self.keys = [np.array(table.texts(column), dtype=object)[self.first].tolist() for column in keys]
        self.scores: list[float] = (100 * np.bincount(group, score) / np.bincount(group, maximum)).round(10).tolist()

    def shared(self, column: str, default: float) -> NDArray[np.float64]:
        """A column that describes the whole assessment. It may be given in any of its rows."""
        values = self.table.numbers(column)
        agreed: NDArray[np.float64] = np.full(len(self.first), np.nan)
        np.fmax.at(agreed, self.group, values)
        self.table.refuse(
            values < agreed[self.group], column, _("differs from another row of the same review. Make them agree.")
        )
        return np.nan_to_num(agreed, nan=default)

    def incomplete(self) -> list[str]:
        """A notice of the assessments with fewer criteria than others of their assignment: often a mistyped id."""
        names, assignment = self.table.codes("assignment")
        criteria, most = np.bincount(self.group)[self.group], np.zeros(len(names), dtype=np.int64)
        np.maximum.at(most, assignment, criteria)
        what = _("fewer criteria than the assignment has elsewhere, so scored on those given. Check the ids")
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
    numbers = np.unique(table.rows[rows]).tolist()
    named = first_few(numbers, ROWS_NAMED)
    return [_("{file}, row {rows}: {what}.", file=table.name, rows=named, what=what)] if numbers else []


def _check_scores(table: Table) -> None:
    if "score" in table:
        score, maximum = table.numbers("score"), table.numbers("max_score")
        blank = np.isnan(maximum) & ~np.isnan(score)
        table.flag(blank, "max_score", _("has no value. Fill it in."))
        table.flag(maximum == 0, "max_score", _("must be above 0. Correct it, or delete the row."))
        table.flag((score > maximum) & (maximum > 0), "score", _("is above max_score. Correct one of the two."))


def _read_companion(source: Source, columns: Sequence[ColumnSpec], sole_assignment: str | None) -> Table:
    """The teacher's grades or the authors. Beside a sheet that names no assignment, they need name none either."""
    needed = columns[bool(sole_assignment) :]
    sheet = read_sheet(source, needed, Overrides())
    found = sheet.positions(columns)
    require_columns(sheet.name, sheet.header, len(sheet.above), needed, found)
    if sole_assignment:
        if "assignment" in found and sheet.column(found["assignment"]).drop_nulls().n_unique() > 1:
            raise UserError(
                f"{sheet.name} has several assignments, but the reviews name none. Add that column to them."
            )
        found["assignment"] = sheet.add(pl.repeat(sole_assignment, len(sheet.rows), dtype=pl.String, eager=True))
    return Table(sheet, columns, found, _check_scores)


def _leave_out_unfinished(table: Table, notices: list[str]) -> list[tuple[str, str]]:
    """Gives the submissions that they were for, which may have no other review."""
    blank = np.isnan(table.numbers("score"))
    if not blank.any():
        return []
    notices += _notice(table, blank, _("a score is missing, so it was left out as unfinished"))
    keys = [np.array(table.texts(column), dtype=object)[blank].tolist() for column in _KEYS[:2]]
    table.keep(~blank)
    return list(zip(*keys, strict=True))


def _leave_out_repeats(table: Table, notices: list[str]) -> None:
    keys = [*_KEYS, "criterion"]
    earlier = table.superseded(keys, peer_sheets.SENT)
    if not earlier.any():
        return
    changed = earlier & ~table.superseded([*keys, "score"], peer_sheets.SENT)
    if len(np.unique(table.rows[changed])) > max(3, len(np.unique(table.rows)) / 5):
        raise table.error(
            int(changed.argmax()),
            "grader",
            _(
                "scores the same work again, as many others do. If a column tells these rows apart, head "
                "it criterion or assignment."
            ),
        )
    notices += _notice(table, earlier, _("sent again later, so only the later review counts"))
    table.keep(~earlier)


def _own_work(found: _Assessments, authors: Table | None, from_form: bool, notices: list[str]) -> NDArray[np.bool_]:
    """The reviews of work that bears the reviewer's own name, where no column or file says whose it is."""
    (works, work), (graders, grader) = found.table.codes("submission"), found.table.codes("grader")
    work_keys, grader_keys = (np.array(list(map(name_key, names)), dtype=object) for names in (works, graders))
    if set(work_keys).isdisjoint(grader_keys):
        return np.zeros(len(found.first), dtype=bool)
    same: NDArray[np.bool_] = work_keys[work[found.first]] == grader_keys[grader[found.first]]
    same &= found.shared("is_self", -1) < 0
    if authors is not None:
        listed = set(zip(authors.texts("assignment"), authors.texts("submission"), strict=True))
        same &= np.array([key not in listed for key in zip(*found.keys[:2], strict=True)], dtype=bool)
    # Submission 3 need not be student 3's, unless the two are numbered alike throughout.
    numbered = all(re.fullmatch(r"\d{1,4}", name) for name in works)
    if numbered and not (set(works) == set(graders) and (from_form or len(set(work[found.first[same]])) == len(works))):
        what = _(
            "the grader has the submission's number, but counts as a peer. Add is_self or --authors if it is their own"
        )
        notices += _notice(found.table, same[found.group], what)
        return np.zeros_like(same)
    notices += _notice(
        found.table, same[found.group], _("a review of the grader's own work, so it counts for no grade")
    )
    return same


def _reviews(found: _Assessments, own: NDArray[np.bool_]) -> list[Review]:
    is_self, weights = (found.shared("is_self", 0).astype(bool) | own).tolist(), found.shared("weight", 1).tolist()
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
