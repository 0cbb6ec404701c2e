"""What publishing or undoing would do for each student. The preview and automatic passback both come from here."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select, update

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.grades.cells import is_unconfirmed, our_delivery, same_grade, standing_grade, teachers_value
from lti_tool.features.grades.counting import column_holds_our_grades, orphans_of
from lti_tool.features.grades.enums import Action, GradeSource, HoldReason, Sheet
from lti_tool.features.grades.models import Activity, Cell, Delivery, Grading, Publication, ReviewerRecord, grading_of
from lti_tool.features.grades.rows import NEGLIGIBLE_CHANGE, GradeRow


@dataclass(frozen=True)
class PlannedGrade:
    row: GradeRow
    action: Action
    current: float | None
    value: float | None = None
    hold: HoldReason | None = None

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

    @property
    def to_send(self) -> list[PlannedGrade]:
        return [planned for planned in self.grades if planned.action == Action.SEND]

    @property
    def digest(self) -> str:
        """A hash of the preview, so that only the grades that the teacher saw are sent."""
        shown = [(planned.row.student.id, planned.current, planned.value) for planned in self.to_send]
        return hashlib.sha256(repr((self.sheet, self.undo, shown)).encode()).hexdigest()


def publishing(activity: Activity, sheet: Sheet, rows: Sequence[GradeRow]) -> PublicationPlan:
    if sheet == Sheet.REVIEWING:
        records = db.scalars(select(ReviewerRecord).where(ReviewerRecord.course_id == activity.course_id))
        earned = {each.person_id: each.record.reviewing_grades.get(str(activity.id)) for each in records}
        return PublicationPlan(activity, sheet, [_plan_grade(row, sheet, earned.get(row.student.id)) for row in rows])
    return PublicationPlan(activity, sheet, [_plan_grade(row, sheet, row.grade) for row in rows])


def _plan_grade(row: GradeRow, sheet: Sheet, grade: float | None) -> PlannedGrade:
    cell = row.cells.get(sheet)
    current = cell.value if cell else None
    for_work = sheet != Sheet.REVIEWING
    if not row.student.active:
        return PlannedGrade(row, Action.SUSPENDED, current)
    frozen = row.source == GradeSource.GRADEBOOK or bool(row.entry.gradebook and row.entry.gradebook.locked)
    if teachers_value(cell) is not None or (sheet == Sheet.ACTIVITY and frozen):
        return PlannedGrade(row, Action.KEEP, current)
    if for_work and row.too_few_reviews:
        return PlannedGrade(row, Action.WAIT, current, _rounded(row, sheet, grade))
    delivery = our_delivery(cell)
    if grade is None or (sheet == Sheet.ACTIVITY and not row.entry.submission):
        # Our grade is taken back from a student since excused. Work that has gone, as in a reset, keeps its grade.
        listed = for_work and current is not None and row.entry.gradebook
        lapsed = delivery and listed and (row.overridden or not delivery.for_work)
        return PlannedGrade(row, Action.SEND if lapsed else Action.NO_GRADE, current)
    value = grade if for_work and row.by_teacher else _rounded(row, sheet, grade)
    settled = current is not None and not is_unconfirmed(cell)
    final = delivery and not (delivery.provisional or delivery.publication.recovered)
    unchanged = cell and delivery and settled and final and same_grade(standing_grade(cell, delivery), value)
    return PlannedGrade(row, Action.UNCHANGED if unchanged else Action.SEND, current, value)


def _rounded(row: GradeRow, sheet: Sheet, percent: float | None) -> float | None:
    """To the hundredth of a point, which is what a gradebook shows."""
    per_point = 100 / row.activity.max_points(sheet)
    return None if percent is None else round(percent / per_point, 2) * per_point


def automatic(activity: Activity, grading: Grading, rows: Sequence[GradeRow]) -> PublicationPlan:
    sheet = Sheet(activity.route)
    return PublicationPlan(
        activity,
        sheet,
        [_with_automatic_rules(planned, sheet, grading) for planned in publishing(activity, sheet, rows).grades],
    )


def _with_automatic_rules(planned: PlannedGrade, sheet: Sheet, grading: Grading) -> PlannedGrade:
    """Automatic passback skips small changes, and holds doubtful grades for the teacher."""
    row, cell = planned.row, planned.row.cells.get(sheet)
    if planned.action not in (Action.SEND, Action.WAIT):
        return planned
    delivery = our_delivery(cell)
    if delivery and delivery.publication.recovered:
        return PlannedGrade(row, Action.WAIT, planned.current, planned.value, HoldReason.RECOVERED)
    change = (
        abs(planned.value - standing_grade(cell, delivery)) if cell and delivery and planned.value is not None else None
    )
    small = change is not None and change < NEGLIGIBLE_CHANGE
    approved = (
        delivery and not delivery.provisional and (row.entry.seen is not None or not delivery.publication.automatic)
    )
    if delivery and approved and small and not row.by_teacher:
        return PlannedGrade(row, Action.UNCHANGED, planned.current, delivery.value)

    # A teacher may have changed a column's maximum on purpose, to move the whole class.
    altered = delivery and not small and not same_grade(planned.current, delivery.read_back)
    hold = HoldReason.ALTERED if altered else _hold_reason(planned, grading, removed=bool(cell and cell.removed))
    if hold is None:
        return planned
    # Where students can't see it yet, a held grade is staged, so that none of the class is left on the raw average.
    unseen = sheet == Sheet.ACTIVITY and not row.activity.details.released
    stage = (
        unseen
        and planned.value is not None
        and hold not in (HoldReason.LOWERED, HoldReason.REMOVED, HoldReason.ALTERED)
    )
    staged = delivery and delivery.provisional and same_grade(delivery.value, planned.value)
    return PlannedGrade(row, Action.SEND if stage and not staged else Action.WAIT, planned.current, planned.value, hold)


def _hold_reason(planned: PlannedGrade, grading: Grading, removed: bool) -> HoldReason | None:
    row, estimate = planned.row, planned.row.entry.estimate
    if removed:
        return HoldReason.REMOVED
    # A teacher's own mark or override is their approval of a lower grade, but not of an empty one.
    approved = row.by_teacher and row.source != GradeSource.ASSESSMENT
    if (planned.lowers_seen and not approved) or (planned.value is None and planned.current is not None):
        return HoldReason.LOWERED
    if row.by_teacher:
        return None
    if row.too_few_reviews or not estimate or estimate.low is None or estimate.high is None:
        return HoldReason.FEW_REVIEWS
    if estimate.high - estimate.low > grading.hold_wider_than:
        return HoldReason.UNCERTAIN
    return HoldReason.MOVED if abs(row.change or 0) > grading.hold_moved_beyond else None


def undoable(rows: Sequence[GradeRow]) -> set[int]:
    """The publications from which the LMS still holds a grade, or may."""
    cells = [cell for row in rows for cell in row.cells.values()]
    return {each.publication_id for cell in cells for each in (our_delivery(cell), _unconfirmed(cell)) if each}


def _unconfirmed(cell: Cell) -> Delivery | None:
    return cell.attempt if cell.attempt and is_unconfirmed(cell) and not cell.attempt.publication.undo else None


def undoing(activity: Activity, rows: Sequence[GradeRow], publication_id: int | None = None) -> PublicationPlan | None:
    """The plan to take back a publication's remaining grades: by default, the latest publication's."""
    publications = undoable(rows)
    chosen = publication_id or max(publications, default=None)
    if chosen not in publications:
        return None
    publication = db.get_one(Publication, chosen)
    sheet = Sheet(publication.sheet)
    grades = []
    for row, cell in ((row, row.cells[sheet]) for row in rows if sheet in row.cells):
        if (attempt := _unconfirmed(cell)) and attempt.publication_id == chosen:
            grades.append(PlannedGrade(row, Action.UNCONFIRMED, cell.value))
        elif cell.delivery and cell.delivery.publication_id == chosen:
            # Grades that were changed since are listed, so that the teacher sees that they stay.
            action = Action.SEND if our_delivery(cell) else Action.KEEP
            grades.append(PlannedGrade(row, action, cell.value, cell.delivery.expected))
    return PublicationPlan(activity, sheet, grades, undo=True)


def obstacle(activity: Activity, sheet: Sheet) -> str | None:
    """Why the sheet can't take new grades now."""
    if sheet == Sheet.REVIEWING and not activity.reviewing_in_activity:
        return None
    label = f"{activity.details.title} (CourseLens)"
    if sheet != Sheet.REVIEWING and label in orphans_of(grading_of(activity.course_id)).values():
        return (
            f"An earlier column, “{label}”, holds grades and still counts in the course total. Delete it or leave it "
            "out of the total, and press Refresh. If it is for other work, choose “Keep it” on the list of activities."
        )
    if sheet == Sheet.ACTIVITY and activity.details.writable and column_holds_our_grades(activity):
        return (
            "These grades are in a gradebook column already, and the course total counts that. Publish there again, "
            "or first undo or delete the column and let the activity count again."
        )
    if sheet != Sheet.COLUMN:
        return None if activity.details.writable else activity.details.write_note
    counting = activity.counting
    if activity.column is None or counting is None:
        return "The gradebook column has not been made yet."
    once = counting.twice is False or (counting.twice is None and activity.counts_once_confirmed)
    return None if once else counting.advice


def undo_obstacle(activity: Activity, sheet: Sheet) -> str | None:
    in_activity = sheet == Sheet.ACTIVITY or (sheet == Sheet.REVIEWING and activity.reviewing_in_activity)
    return activity.details.undo_note if in_activity and not activity.details.writable else None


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
        automatic=is_automatic,
        actor_id=actor.id,
        data_pulled_at=plan.activity.pulled_at,
        method=grading.method,
        teacher_grades=grading.teacher_grades,
    )
    db.add(publication)
    db.flush()
    for planned in plan.to_send:
        explained = plan.sheet != Sheet.REVIEWING and not plan.undo and planned.row.source == GradeSource.PEERS
        replaced = our_delivery(planned.row.cells.get(plan.sheet))
        db.add(
            Delivery(
                publication_id=publication.id,
                student_id=planned.row.student.id,
                value=planned.value,
                expected=planned.current,
                for_work=bool(planned.row.entry.submission),
                provisional=planned.hold is not None,
                explanation=planned.row.entry.estimate if explained else None,
                replaces_id=replaced.id if replaced else None,
            )
        )
    return publication
