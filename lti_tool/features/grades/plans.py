"""What publishing or undoing would do for each student. The preview and automatic passback both come from here."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pydantic_core import to_json
from sqlalchemy import select, update

from engines.grades.records import Grade
from engines.messages import _
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.grades.cells import is_unconfirmed, our_delivery, same_grade, sent_grade, teachers_value
from lti_tool.features.grades.counting import column_holds_our_grades, orphans_of
from lti_tool.features.grades.enums import Action, GradeSource, HoldReason, Sheet
from lti_tool.features.grades.feedback.reviewing import reviewing_grades
from lti_tool.features.grades.models import Activity, Delivery, Grading, Publication, grading_of
from lti_tool.features.grades.rows import GradeRow
from lti_tool.features.grades.standing import was_released


@dataclass(slots=True)
class PlannedGrade:
    row: GradeRow
    action: Action
    current: float | None
    value: float | None = None
    hold: HoldReason | None = None
    stands: bool = False
    """The grade was released or kept, so only a regrade would change it."""

    @property
    def is_correction(self) -> bool:
        """A teacher has chosen to change this grade since it was sent or released."""
        row = self.row
        if self.action != Action.SEND or self.stands or row.in_lms is None or same_grade(row.in_lms, self.value):
            return False
        return row.by_teacher or row.entry.seen is not None

    @property
    def lowers_seen(self) -> bool:
        seen = self.row.entry.seen
        return seen is not None and self.value is not None and self.value < seen and not same_grade(self.value, seen)


@dataclass(frozen=True)
class PublicationPlan:
    activity: Activity
    sheet: Sheet
    grades: Sequence[PlannedGrade]
    undo: bool = False
    regrade: bool = False

    @cached_property
    def to_send(self) -> list[PlannedGrade]:
        return [planned for planned in self.grades if planned.action == Action.SEND]

    @cached_property
    def digest(self) -> str:
        shown = [(planned.row.student.id, planned.current, planned.value) for planned in self.to_send]
        return digest_of(self.sheet, self.undo, self.regrade, shown)

    def only(self, student_ids: Collection[int]) -> "PublicationPlan":
        """For these students, and those who handed in with them: an LMS can give one member's grade to them all."""
        chosen = [planned.row for planned in self.grades if planned.row.student.id in student_ids]
        work = {row.entry.submission for row in chosen if self.sheet != Sheet.REVIEWING} - {None}
        grades = [
            each for each in self.grades if each.row.student.id in student_ids or each.row.entry.submission in work
        ]
        return replace(self, grades=grades)

    @cached_property
    def keepable(self) -> list[PlannedGrade]:
        """The changes that the teacher can decline, so that what the LMS holds stands. A mark is removed instead."""
        return [] if self.undo or self.regrade else [each for each in self.to_send if _can_keep(each, self.sheet)]


def digest_of(sheet: Sheet, undo: bool, regrade: bool, shown: Sequence[tuple[int, float | None, float | None]]) -> str:
    """A hash of a preview's students and their grades, so that only what the teacher saw is sent."""
    return hashlib.sha256(to_json([sheet, undo, regrade, shown])).hexdigest()


def _can_keep(planned: PlannedGrade, sheet: Sheet) -> bool:
    cell = planned.row.cells.get(sheet)
    if cell is None or planned.stands or (sheet != Sheet.REVIEWING and planned.row.by_teacher):
        return False
    return cell.revised or (our_delivery(cell) is not None and not same_grade(cell.value, planned.value))


def keep(plan: PublicationPlan) -> None:
    """Let the plan's grades stand as the LMS holds them, until a mark or a regrade."""
    for row in (planned.row for planned in plan.grades):
        if (cell := row.cells.get(plan.sheet)) and (plan.sheet == Sheet.REVIEWING or not row.by_teacher):
            cell.revised = False
            if delivery := our_delivery(cell):
                delivery.kept = True


def publishing(activity: Activity, sheet: Sheet, rows: Sequence[GradeRow], regrade: bool = False) -> PublicationPlan:
    """Only a regrade gives the latest estimates to those whose grades stand still."""
    rows = [GradeRow(row.activity, row.entry, row.cells, regrade=True) for row in rows] if regrade else rows
    if sheet == Sheet.REVIEWING:
        earned, released = reviewing_grades(activity), any(was_released(row.entry) for row in rows)
        grades = [plan_reviewing(row, earned.get(row.student.id), released) for row in rows]
    else:
        grades = [_plan_grade(row, sheet, row.grade) for row in rows]
    return PublicationPlan(activity, sheet, grades, regrade=regrade)


def plan_reviewing(row: GradeRow, earned: float | None, any_was_released: bool) -> PlannedGrade:
    planned, cell = _plan_grade(row, Sheet.REVIEWING, earned), row.cells.get(Sheet.REVIEWING)
    if row.regrade or planned.action != Action.SEND or is_unconfirmed(cell):
        return planned
    closed, in_activity = row.activity.details.released or any_was_released, row.activity.reviewing_in_activity
    delivery = our_delivery(cell)
    if delivery and (delivery.kept or closed or not in_activity):
        return PlannedGrade(row, Action.UNCHANGED, planned.current, planned.current, stands=True)
    if closed and in_activity:
        return PlannedGrade(row, Action.RELEASED, planned.current, stands=True)
    return planned


def _plan_grade(row: GradeRow, sheet: Sheet, grade: float | None) -> PlannedGrade:
    cell = row.cells.get(sheet)
    current = cell.value if cell else None
    for_work = sheet != Sheet.REVIEWING
    standing = row.standing if for_work else None
    if not row.student.active:
        return PlannedGrade(row, Action.SUSPENDED, current)
    if teachers_value(cell) is not None or (sheet == Sheet.ACTIVITY and _is_frozen(row)):
        return PlannedGrade(row, Action.KEEP, current)
    if standing and not standing.delivery and sheet == Sheet.ACTIVITY:
        return PlannedGrade(row, Action.RELEASED, current, stands=True)
    if for_work and row.too_few_reviews and not (standing and row.entry.seen is not None and standing.delivery):
        return PlannedGrade(row, Action.WAIT, current, _rounded(row, sheet, grade))
    delivery = our_delivery(cell)
    if grade is None or (sheet == Sheet.ACTIVITY and not row.entry.submission):
        # Our grade is taken back from a student since excused. Work that has gone, as in a reset, keeps its grade.
        listed = for_work and current is not None and row.entry.gradebook
        lapsed = delivery and listed and (row.overridden or not delivery.for_work)
        return PlannedGrade(row, Action.SEND if lapsed else Action.NO_GRADE, current)
    value = grade if standing or (for_work and row.by_teacher) else _rounded(row, sheet, grade)
    settled = current is not None and not is_unconfirmed(cell)
    there = cell and delivery and (same_grade(sent_grade(cell, delivery), value) or same_grade(current, value))
    unapproved = delivery and ((delivery.provisional and row.entry.seen is None) or delivery.publication.recovered)
    action = Action.UNCHANGED if settled and there and not unapproved else Action.SEND
    return PlannedGrade(row, action, current, value, stands=standing is not None)


def _is_frozen(row: GradeRow) -> bool:
    gradebook = row.entry.gradebook
    return bool(gradebook and (gradebook.locked or (gradebook.overridden and row.source == GradeSource.GRADEBOOK)))


def _rounded(row: GradeRow, sheet: Sheet, percent: float | None) -> float | None:
    """To the hundredth of a point, which is what a gradebook shows."""
    per_point = 100 / row.activity.max_points(sheet)
    return None if percent is None else round(percent / per_point, 2) * per_point


def undoings(row: GradeRow) -> dict[int, PlannedGrade]:
    """What undoing would do for the student, by publication."""
    found = {}
    for cell in row.cells.values():
        if cell.delivery:
            # Grades that were changed since are listed, so that the teacher sees that they stay.
            action = Action.SEND if our_delivery(cell) else Action.KEEP
            found[cell.delivery.publication_id] = PlannedGrade(row, action, cell.value, cell.delivery.expected)
        if cell.attempt and is_unconfirmed(cell) and not cell.attempt.publication.undo:
            found[cell.attempt.publication_id] = PlannedGrade(row, Action.UNCONFIRMED, cell.value)
    return found


def undoing(publication: Publication, activity: Activity, rows: Sequence[GradeRow]) -> PublicationPlan:
    """The plan to take back a publication's remaining grades."""
    grades = [planned for row in rows if (planned := undoings(row).get(publication.id))]
    return PublicationPlan(activity, Sheet(publication.sheet), grades, undo=True)


def obstacle(activity: Activity, sheet: Sheet) -> str | None:
    """Why the sheet can't take new grades now."""
    if sheet == Sheet.REVIEWING and not activity.reviewing_in_activity:
        return None
    label = f"{activity.details.title} (CourseLens)"
    if sheet != Sheet.REVIEWING and label in orphans_of(grading_of(activity.course_id)).values():
        return _(
            "An earlier column, “{label}”, holds grades and still counts in the course total. Delete it or "
            "leave it out of the total, and press Refresh. If it is for other work, choose “Keep it” on the "
            "list of activities.",
            label=label,
        )
    if sheet == Sheet.ACTIVITY and _is_open(activity, sheet) and column_holds_our_grades(activity):
        return _(
            "These grades are in a gradebook column already, and the course total counts that. Publish there "
            "again, or first undo or delete the column and let the activity count again."
        )
    if sheet != Sheet.COLUMN:
        return None if _is_open(activity, sheet) else _why_closed(activity, activity.details.write_note)
    counting = activity.counting
    if activity.column is None or counting is None:
        return _("The gradebook column has not been made yet.")
    once = counting.twice is False or (counting.twice is None and activity.counts_once_confirmed)
    return None if once else counting.advice


def undo_obstacle(activity: Activity, sheet: Sheet) -> str | None:
    in_activity = sheet == Sheet.ACTIVITY or (sheet == Sheet.REVIEWING and activity.reviewing_in_activity)
    return _why_closed(activity, activity.details.undo_note) if in_activity and not _is_open(activity, sheet) else None


def _is_open(activity: Activity, sheet: Sheet) -> bool:
    return activity.details.writable or (activity.details.correctable and sheet == Sheet.ACTIVITY)


def _why_closed(activity: Activity, note: str) -> str:
    """A correctable activity's notes speak of the grades for work."""
    reviewing = _("The activity is closed, and takes reviewing grades only while it is open. Reopen it first.")
    return reviewing if activity.details.correctable else note


def record(plan: PublicationPlan, grading: Grading, actor: Person, is_automatic: bool = False) -> Publication | None:
    """Write down what is to be sent, uncommitted. None if another publication of the activity is under way."""
    # Writing first locks the row, so that two who publish at once can't both pass the check.
    db.execute(update(Activity).filter_by(id=plan.activity.id).values(position=Activity.position))
    if db.scalar(select(Publication.id).filter_by(activity_id=plan.activity.id, finished_at=None)):
        return None
    publication = Publication(
        activity_id=plan.activity.id,
        sheet=plan.sheet,
        undo=plan.undo,
        regrade=plan.regrade,
        automatic=is_automatic,
        actor_id=actor.id,
        data_pulled_at=plan.activity.pulled_at,
        method=grading.method,
        teacher_grades=grading.teacher_grades,
    )
    db.add(publication)
    db.flush()
    for planned in plan.to_send:
        for_work = plan.sheet != Sheet.REVIEWING and not plan.undo
        replaced = our_delivery(planned.row.cells.get(plan.sheet))
        db.add(
            Delivery(
                publication_id=publication.id,
                student_id=planned.row.student.id,
                value=planned.value,
                expected=planned.current,
                for_work=bool(planned.row.entry.submission),
                provisional=planned.hold is not None,
                explanation=_explanation(planned.row) if for_work else None,
                # A teacher's edit in our column is their word even when the column is no longer used.
                kept=for_work and (planned.stands or planned.row.source == GradeSource.COLUMN),
                replaces_id=replaced.id if replaced else None,
            )
        )
    return publication


def _explanation(row: GradeRow) -> Grade | None:
    return row.standing.explanation if row.standing else row.explanation
