"""Carrying out a publication: read, write, and read back, a few students at a time. Safe to run again."""

import math
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import joinedload

from engines.progress import Progress
from lti_tool.core.courses import Course, people_of
from lti_tool.core.database import db, now
from lti_tool.core.lms_errors import LmsError, LmsNotFound
from lti_tool.features.grades import plans
from lti_tool.features.grades.cells import (
    cell_for,
    cells_of,
    confirm_delivery,
    our_delivery,
    record_lms_value,
    same_grade,
)
from lti_tool.features.grades.enums import Outcome, Sheet
from lti_tool.features.grades.models import Activity, Cell, Delivery, Entry, Publication
from lti_tool.features.grades.pull import read_lms_grades, store_lms_grades
from lti_tool.lms.connect import connect
from lti_tool.lms.peer_review import GradeSheet, PeerReviews

# The LMS has no compare-and-set, so the time between reading and writing is kept short. But a read can cost as much
# as the whole class, so a large class gets larger batches.
SMALLEST_BATCH = 25
BATCHES = 12
CHANGED = "Someone changed this grade after the preview, so it was left alone."


def send(course: Course, publication: Publication, progress: Progress) -> None:
    lms, activity, sheet = connect(course).peer_reviews, publication.activity, Sheet(publication.sheet)
    _refresh_activity(lms, activity, sheet)
    if problem := (plans.undo_obstacle if publication.undo else plans.obstacle)(activity, sheet):
        raise LmsError(problem)
    target = _target(lms, activity, sheet)
    unsent = select(Delivery).filter_by(publication_id=publication.id, outcome=Outcome.PENDING).order_by(Delivery.id)
    deliveries = db.scalars(unsent.options(joinedload(Delivery.student))).all()
    cells = cells_of([activity.id])
    batches = _batches(activity, deliveries)
    for done, batch in enumerate(batches):
        progress("Taking grades back" if publication.undo else "Sending grades", done / len(batches))
        _send_batch(target, activity, [(each, cell_for(cells, activity, each.student_id, sheet)) for each in batch])
    progress("Checking the gradebook", 1)
    refresh_lms_grades(course, lms, activity)
    publication.finished_at = now()
    db.commit()


def _batches(activity: Activity, deliveries: Sequence[Delivery]) -> list[list[Delivery]]:
    """Those who handed in together go together, because an LMS can give one member's grade to them all."""
    work = {each.student_id: each.submission for each in db.scalars(select(Entry).filter_by(activity_id=activity.id))}
    together = defaultdict(list)
    for delivery in deliveries:
        together[work.get(delivery.student_id) or delivery.student_id].append(delivery)
    size = max(SMALLEST_BATCH, math.ceil(len(deliveries) / BATCHES))
    batches: list[list[Delivery]] = []
    for members in together.values():
        if not batches or len(batches[-1]) >= size:
            batches.append([])
        batches[-1] += members
    return batches


def give_up(publication: Publication, cause: str) -> None:
    unsent = update(Delivery).filter_by(publication_id=publication.id, outcome=Outcome.PENDING)
    db.execute(unsent.values(outcome=Outcome.FAILED, cause=cause))
    publication.finished_at = now()


def reopen_if_failed(publication: Publication) -> None:
    """For an administrator's retry. Once the teacher has published again, the failure is only history."""
    later = select(Publication.id).where(Publication.activity_id == publication.activity_id)
    if publication.finished_at and not db.scalar(later.where(Publication.id > publication.id).limit(1)):
        failed = update(Delivery).filter_by(publication_id=publication.id, outcome=Outcome.FAILED)
        if db.scalars(failed.values(outcome=Outcome.PENDING, cause=None).returning(Delivery.id)).all():
            publication.finished_at = None
        db.commit()


def refresh_lms_grades(course: Course, lms: PeerReviews, activity: Activity) -> None:
    people = people_of(course)
    store_lms_grades(activity, read_lms_grades(lms, activity.details, activity, list(people)), people)


def _refresh_activity(lms: PeerReviews, activity: Activity, sheet: Sheet) -> None:
    """The phase or the gradebook's weights may have changed since the preview."""
    details = next((each for each in lms.activities() if each.id == activity.lms_id), None)
    if details is None:
        raise LmsNotFound(f"{activity.details.title} is no longer in the course.")
    if sheet == Sheet.COLUMN and activity.column:
        activity.counting = lms.counting(details, activity.column)
    if sheet == Sheet.REVIEWING and not details.max_reviewing_points:
        activity.reviewing_column = lms.column(details, reviewing=True)
    activity.details = details
    db.commit()


def _target(lms: PeerReviews, activity: Activity, sheet: Sheet) -> GradeSheet:
    if sheet == Sheet.ACTIVITY or (sheet == Sheet.REVIEWING and activity.reviewing_in_activity):
        return lms.activity_sheet(activity.details, reviewing=sheet == Sheet.REVIEWING)
    column = activity.column if sheet == Sheet.COLUMN else activity.reviewing_column
    if column is None:
        raise LmsNotFound("The gradebook column has been deleted.")
    return lms.column_sheet(column)


def _send_batch(target: GradeSheet, activity: Activity, batch: Sequence[tuple[Delivery, Cell]]) -> None:
    in_lms = target.read([delivery.student.lms_id for delivery, _ in batch])
    writes = {}
    for delivery, cell in batch:
        student = delivery.student.lms_id
        if student not in in_lms:
            delivery.outcome, delivery.cause = Outcome.REFUSED, "The student or their work is no longer there."
            continue
        record_lms_value(cell, in_lms[student])
        if delivery.outcome != Outcome.PENDING:
            continue
        if not delivery.publication.undo and (ours := our_delivery(cell)):
            # An earlier write of ours may have arrived since the preview.
            delivery.expected, delivery.replaces = cell.value, ours
        if same_grade(cell.value, delivery.expected):
            cell.attempt = delivery
            record_lms_value(cell, cell.value)
            if cell.attempt:
                writes[student] = delivery, cell
        else:
            delivery.outcome, delivery.cause, delivery.read_back = Outcome.KEPT, CHANGED, cell.value
    db.commit()
    if not writes:
        return

    refusals = target.write({student: delivery.value for student, (delivery, _) in writes.items()}, expected=in_lms)
    in_lms = target.read(list(writes))
    for student, (delivery, cell) in writes.items():
        before = cell.value
        record_lms_value(cell, in_lms.get(student, before))
        if cell.attempt is None:
            continue
        cell.attempt, delivery.read_back = None, cell.value
        if student in refusals:
            delivery.outcome, delivery.cause = Outcome.REFUSED, refusals[student].cause
        elif same_grade(cell.value, before):
            delivery.outcome, delivery.cause = Outcome.REFUSED, "It was accepted, but the old grade is still there."
        elif _is_rounded(activity, delivery, cell):
            confirm_delivery(cell, delivery)
        else:
            delivery.outcome, delivery.cause = Outcome.KEPT, CHANGED
    _record_seen(activity, [cell for delivery, cell in writes.values() if delivery.outcome == Outcome.SENT])
    db.commit()


def _record_seen(activity: Activity, sent: Sequence[Cell]) -> None:
    shown_at_once = (Sheet.COLUMN, Sheet.ACTIVITY) if activity.details.released else (Sheet.COLUMN,)
    seen = {cell.student_id: cell.value for cell in sent if cell.sheet in shown_at_once and cell.value is not None}
    for entry in db.scalars(select(Entry).where(Entry.activity_id == activity.id, Entry.student_id.in_(seen))):
        entry.seen = seen[entry.student_id]


def _is_rounded(activity: Activity, delivery: Delivery, cell: Cell) -> bool:
    """An LMS that refuses decimals is sent whole points."""
    per_point = 100 / activity.max_points(cell.sheet)
    return delivery.value is not None and same_grade(round(delivery.value / per_point) * per_point, cell.value)
