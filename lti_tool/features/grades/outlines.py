"""The little that a page needs of every student, to count, sort and search a class. It reads whole only those shown."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lti_tool.features.grades import passback, plans
from lti_tool.features.grades.cells import our_delivery
from lti_tool.features.grades.concerns import concerns_of, is_odd
from lti_tool.features.grades.enums import Action, GradeSource, Sheet
from lti_tool.features.grades.holds import automatic_plan
from lti_tool.features.grades.models import Activity, Grading
from lti_tool.features.grades.plans import PlannedGrade
from lti_tool.features.grades.rows import GradeRow
from lti_tool.features.grades.standing import was_released


class Outline(NamedTuple):
    """Of a `GradeRow`. The id and the name are the student's."""

    id: int
    name: str
    active: bool
    submission: str | None
    title: str | None
    lms_grade: float | None
    grade: float | None
    change: float | None
    interval_width: float | None
    by_teacher: bool
    marked_criteria: Mapping[str, float] | None
    check_next: int | None
    """Only while the grade comes from the peers."""
    sent: bool
    stands: bool
    seen: bool
    was_released: bool
    too_few_reviews: bool
    odd: bool
    hold: str | None
    held_up: bool
    """It waits for a teacher, whether or not its author has asked for a re-check."""
    unsent: bool
    needs_correction: bool
    awaits_closing: bool
    undoable: Sequence[int]
    """The publications from which the LMS still holds a grade, or may."""


class Step(NamedTuple):
    """Of a `PlannedGrade`. The id and the name are the student's."""

    id: int
    name: str
    action: str
    current: float | None
    value: float | None
    stands: bool
    lowers_seen: bool
    keepable: bool
    odd: bool
    was_released: bool


def outline_rows(activity: Activity, grading: Grading, rows: Sequence[GradeRow]) -> Iterator[Outline]:
    automatic = automatic_plan(activity, grading, rows).grades if passback.is_pending(activity, grading) else ()
    holds = {planned.row.student.id: planned.hold for planned in automatic}
    for planned in plans.publishing(activity, Sheet(activity.route), rows).grades:
        row, entry = planned.row, planned.row.entry
        hold, explained = holds.get(entry.student_id), row.explanation
        low, high = (explained.low, explained.high) if explained else (None, None)
        # While reviews are still coming in, work with too few of them needs nobody yet.
        unreviewed = activity.details.reviews_over and row.too_few_reviews
        yield Outline(
            id=entry.student_id,
            name=row.student.name,
            active=row.student.active,
            submission=entry.submission,
            title=entry.title,
            lms_grade=row.lms_grade,
            grade=row.grade,
            change=row.change,
            interval_width=None if low is None or high is None else high - low,
            by_teacher=row.by_teacher,
            marked_criteria=None if row.mark is None else entry.mark_criteria,
            check_next=entry.estimate.check_next if entry.estimate and row.source == GradeSource.PEERS else None,
            sent=row.sent,
            stands=row.standing is not None,
            seen=entry.seen is not None,
            was_released=was_released(entry),
            too_few_reviews=row.too_few_reviews,
            odd=row.student.active and is_odd(row),
            hold=hold,
            held_up=bool(unreviewed or hold or concerns_of(row)),
            unsent=_is_unsent(planned),
            needs_correction=planned.is_correction,
            awaits_closing=row.awaits_closing,
            undoable=[key for key, each in plans.undoings(row).items() if each.action != Action.KEEP],
        )


def _is_unsent(planned: PlannedGrade) -> bool:
    """A first grade, or a teacher's new one. Every refit moves the staged ones, which is no reason to publish."""
    if planned.action != Action.SEND or planned.value is None:
        return False
    cell = planned.row.cells.get(planned.row.activity.route)
    if our_delivery(cell) is None:
        return not (cell and cell.removed)
    return planned.is_correction


def outline_plan(plan: plans.PublicationPlan) -> list[Step]:
    keepable = {planned.row.student.id for planned in plan.keepable}
    for_work = plan.sheet != Sheet.REVIEWING
    return [
        Step(
            id=each.row.student.id,
            name=each.row.student.name,
            action=each.action,
            current=each.current,
            value=each.value,
            stands=each.stands,
            lowers_seen=for_work and each.action == Action.SEND and each.lowers_seen,
            keepable=each.row.student.id in keepable,
            odd=for_work and not plan.undo and each.action == Action.SEND and is_odd(each.row),
            was_released=was_released(each.row.entry),
        )
        for each in plan.grades
    ]
