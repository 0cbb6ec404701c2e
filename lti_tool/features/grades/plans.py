"""What publishing or undoing would do for each student. The preview and automatic passback both come from here."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.grades.cells import our_delivery, same, teachers_value
from lti_tool.features.grades.models import Activity, Cell, Delivery, Grading, Publication, ReviewerRecord, Sheet
from lti_tool.features.grades.rows import Row, Source

SETTLED_DRIFT = 2.0
"""Every refit moves every grade a little. Once a student has seen theirs, automatic passback ignores this much."""


class Step(StrEnum):
    SEND = "send"
    UNCHANGED = "unchanged"
    KEEP = "keep"
    """A teacher's grade is in the way, and stays."""
    WAIT = "wait"
    NO_GRADE = "no_grade"
    SUSPENDED = "suspended"


class Hold(StrEnum):
    """Why automatic passback wants the teacher's word on a grade."""

    FEW_REVIEWS = "few_reviews"
    UNCERTAIN = "uncertain"
    MOVED = "moved"
    LOWERED = "lowered"
    REMOVED = "removed"


@dataclass(frozen=True)
class Line:
    row: Row
    step: Step
    present: float | None
    value: float | None = None
    hold: Hold | None = None

    @property
    def lowers_seen(self) -> bool:
        seen = self.row.entry.seen
        return seen is not None and self.value is not None and self.value < seen and not same(self.value, seen)


@dataclass(frozen=True)
class Plan:
    activity: Activity
    sheet: Sheet
    lines: Sequence[Line]
    undo: bool = False

    @property
    def to_send(self) -> list[Line]:
        return [line for line in self.lines if line.step == Step.SEND]

    @property
    def digest(self) -> str:
        """Ties a click to the grades that were on the screen."""
        shown = [(line.row.student.id, line.present, line.value) for line in self.to_send]
        return hashlib.sha256(repr((self.sheet, self.undo, shown)).encode()).hexdigest()


def publishing(activity: Activity, sheet: Sheet, rows: Sequence[Row]) -> Plan:
    if sheet == Sheet.REVIEWING:
        records = db.scalars(select(ReviewerRecord).where(ReviewerRecord.course_id == activity.course_id))
        grades = {each.person_id: each.record.reviewing_grades.get(str(activity.id)) for each in records}
        return Plan(activity, sheet, [_line(row, sheet, grades.get(row.student.id)) for row in rows])
    return Plan(activity, sheet, [_line(row, sheet, row.grade) for row in rows])


def _line(row: Row, sheet: Sheet, grade: float | None) -> Line:
    cell = row.cells.get(sheet)
    present = cell.value if cell else None
    for_work = sheet != Sheet.REVIEWING
    if not row.student.active:
        return Line(row, Step.SUSPENDED, present)
    frozen = row.source == Source.GRADEBOOK or bool(row.entry.gradebook and row.entry.gradebook.locked)
    if teachers_value(cell) is not None or (sheet == Sheet.ACTIVITY and frozen):
        return Line(row, Step.KEEP, present)
    if for_work and row.waits:
        return Line(row, Step.WAIT, present, _rounded(row, sheet, grade))
    if grade is None or (sheet == Sheet.ACTIVITY and not row.entry.submission):
        # A grade of ours that has lost its grounds, such as that of a student since excused, is taken back.
        return Line(row, Step.NO_GRADE if present is None else Step.SEND, present)
    value = grade if for_work and row.by_teacher else _rounded(row, sheet, grade)
    standing = our_delivery(cell)
    unchanged = standing and same(standing.value, value) and not standing.provisional
    return Line(row, Step.UNCHANGED if unchanged else Step.SEND, present, value)


def _rounded(row: Row, sheet: Sheet, percent: float | None) -> float | None:
    """To the hundredth of a point, which is what a gradebook shows."""
    per_point = 100 / row.activity.max_points(sheet)
    return None if percent is None else round(percent / per_point, 2) * per_point


def automatic(activity: Activity, grading: Grading, rows: Sequence[Row]) -> Plan:
    sheet = Sheet(activity.route)
    return Plan(
        activity, sheet, [_unattended(line, sheet, grading) for line in publishing(activity, sheet, rows).lines]
    )


def _unattended(line: Line, sheet: Sheet, grading: Grading) -> Line:
    row, cell = line.row, line.row.cells.get(sheet)
    if line.step not in (Step.SEND, Step.WAIT):
        return line
    standing = our_delivery(cell)
    if standing and line.value is not None and not row.by_teacher and not standing.provisional:
        approved = row.entry.seen is not None or not standing.publication.automatic
        if approved and abs(line.value - (standing.value or 0)) < SETTLED_DRIFT:
            return Line(row, Step.UNCHANGED, line.present, standing.value)

    hold = _hold(line, grading, removed=bool(cell and cell.delivery and not standing))
    if hold is None:
        return line
    # Where students can't see it yet, a held grade is staged, so that none of the class is left on the raw average.
    unseen = sheet == Sheet.ACTIVITY and not row.activity.details.released
    stage = unseen and line.value is not None and hold not in (Hold.LOWERED, Hold.REMOVED)
    staged = standing and standing.provisional and same(standing.value, line.value)
    return Line(row, Step.SEND if stage and not staged else Step.WAIT, line.present, line.value, hold)


def _hold(line: Line, grading: Grading, removed: bool) -> Hold | None:
    row, estimate = line.row, line.row.entry.estimate
    if removed:
        return Hold.REMOVED
    # A teacher's own mark or override is their approval of a lower grade, but not of an empty one.
    approved = row.by_teacher and row.source != Source.ASSESSMENT
    if (line.lowers_seen and not approved) or (line.value is None and line.present is not None):
        return Hold.LOWERED
    if row.by_teacher:
        return None
    if row.waits or not estimate or estimate.low is None or estimate.high is None:
        return Hold.FEW_REVIEWS
    if estimate.high - estimate.low > grading.hold_wider_than:
        return Hold.UNCERTAIN
    return Hold.MOVED if abs(row.change or 0) > grading.hold_moved_beyond else None


def undoable(rows: Sequence[Row]) -> set[int]:
    """The publications of which anything still stands."""
    return {each.publication_id for row in rows for cell in row.cells.values() if (each := our_delivery(cell))}


def undoing(activity: Activity, rows: Sequence[Row], publication_id: int | None = None) -> Plan | None:
    """Taking back what stands of a publication: by default, of the latest."""
    standing = undoable(rows)
    chosen = publication_id or max(standing, default=None)
    if chosen not in standing:
        return None
    publication = db.get_one(Publication, chosen)
    sheet = Sheet(publication.sheet)
    # Grades that were changed since are listed, so that the teacher sees that they stay.
    lines = [
        Line(row, Step.SEND if our_delivery(cell) else Step.KEEP, cell.value, cell.delivery.expected)
        for row in rows
        if (cell := row.cells.get(sheet)) and cell.delivery and cell.delivery.publication_id == publication.id
    ]
    return Plan(activity, sheet, lines, undo=True)


def obstacle(activity: Activity, sheet: Sheet) -> str | None:
    """Why the sheet can't take new grades now."""
    if sheet == Sheet.REVIEWING and not activity.reviewing_in_activity:
        return None
    if sheet == Sheet.ACTIVITY and activity.details.writable and _column_holds_our_grades(activity):
        return (
            "These grades are in a gradebook column already, and the course total counts that. Publish there again, "
            "or first undo or delete the column and let the activity count again."
        )
    if sheet != Sheet.COLUMN:
        return None if activity.details.writable else activity.details.write_note
    counting = activity.counting
    if activity.column is None or counting is None:
        return "The gradebook column has not been made yet."
    once = counting.twice is False or (counting.twice is None and activity.counts_once_by_teachers_word)
    return None if once else counting.advice


def undo_obstacle(activity: Activity, sheet: Sheet) -> str | None:
    in_activity = sheet == Sheet.ACTIVITY or (sheet == Sheet.REVIEWING and activity.reviewing_in_activity)
    return activity.details.undo_note if in_activity and not activity.details.writable else None


def _column_holds_our_grades(activity: Activity) -> bool:
    ours = select(Cell.student_id).filter_by(activity_id=activity.id, sheet=Sheet.COLUMN)
    filled = ours.where(Cell.delivery_id.is_not(None), Cell.value.is_not(None)).limit(1)
    return activity.column is not None and db.scalar(filled) is not None


def record(plan: Plan, grading: Grading, actor: Person, is_automatic: bool = False) -> Publication | None:
    """Write down what is to be sent, uncommitted. None if another publication of the activity is under way."""
    publication = Publication(
        activity_id=plan.activity.id,
        sheet=plan.sheet,
        undo=plan.undo,
        automatic=is_automatic,
        actor_id=actor.id,
        data_pulled_at=plan.activity.pulled_at,
        method=grading.method,
        teacher_grades=grading.teacher_grades,
    )
    db.add(publication)
    try:
        db.flush()
    except IntegrityError:
        db.rollback()
        return None
    for line in plan.to_send:
        explained = plan.sheet != Sheet.REVIEWING and not plan.undo and line.row.source == Source.PEERS
        replaced = our_delivery(line.row.cells.get(plan.sheet))
        db.add(
            Delivery(
                publication_id=publication.id,
                student_id=line.row.student.id,
                value=line.value,
                expected=line.present,
                provisional=line.hold is not None,
                explanation=line.row.entry.estimate if explained else None,
                replaces_id=replaced.id if replaced else None,
            )
        )
    return publication
