"""Which of the engine's concerns about a submission still need the teacher."""

from collections.abc import Iterable

from engines.grades.records import Concern
from lti_tool.features.grades.cells import same_grade
from lti_tool.features.grades.enums import GradeSource
from lti_tool.features.grades.rows import GradeRow


def judgement(row: GradeRow) -> float | None:
    """The teacher's grade for the work itself, leaving aside a penalty on top of it."""
    return row.mark if row.mark is not None and row.entry.mark_calibrates else row.entry.assessed


def is_odd(row: GradeRow) -> bool:
    """Whether the teacher has yet to say if a grade far from its reviews is meant."""
    entry = row.entry
    if entry.estimate is None or Concern.ODD_MARK not in entry.estimate.concerns or (given := judgement(row)) is None:
        return False
    changed_since_fit = given == row.mark and not same_grade(entry.estimate.grade, given)
    answered = same_grade(entry.confirmed_grade, given) or same_grade(entry.penalty_grade, given)
    return not (changed_since_fit or answered or row.override_calibrates)


def odd_marks(rows: Iterable[GradeRow]) -> list[GradeRow]:
    """One row for each submission."""
    return list({row.entry.submission: row for row in rows if row.student.active and is_odd(row)}.values())


def concerns_of(row: GradeRow) -> list[Concern]:
    """Those about the reviews last from the end of reviewing until a teacher grades the work or its author sees it."""
    estimate = row.entry.estimate
    if not (estimate and estimate.concerns and row.student.active):
        return []
    if is_odd(row):
        return [Concern.ODD_MARK]
    if row.source != GradeSource.PEERS or not row.activity.details.reviews_over or row.entry.seen is not None:
        return []
    return [concern for concern in estimate.concerns if concern != Concern.ODD_MARK]
