"""Carrying out a publication: read, write, and read back, a few students at a time. Safe to run again."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress

from sqlalchemy import select, update
from sqlalchemy.orm import joinedload

from engines.messages import _, speaking
from engines.progress import Progress
from lti_tool.core.courses import Course, Person, people_of
from lti_tool.core.database import db, now
from lti_tool.core.languages import language_for
from lti_tool.core.lms_errors import LmsError, LmsNotFound, LmsUnavailable, UnreadableReply
from lti_tool.features.grades import plans, unconfirmed
from lti_tool.features.grades.cells import (
    CHANGED,
    cell_for,
    cells_of,
    confirm_delivery,
    in_whole_points,
    our_delivery,
    record_lms_value,
    same_grade,
)
from lti_tool.features.grades.enums import Outcome, Sheet
from lti_tool.features.grades.lms_grades import read_lms_grades, store_entry, store_lms_grades
from lti_tool.features.grades.models import Activity, Cell, Delivery, Entry, Publication
from lti_tool.features.grades.uploads.source import WithUploads
from lti_tool.jobs.freshness import is_old
from lti_tool.lms.connect import connect
from lti_tool.lms.peer_review import Grades, GradeSheet, PeerReviews, Refusal

# The LMS has no compare-and-set, so the time between reading and writing is kept short. But a read can cost as much
# as the whole class, so a large class gets larger batches.
SMALLEST_BATCH = 25
BATCHES = 12
UNRECORDED = _(
    "A grade was removed here, and CourseLens has no record of it. To send this one anyway, publish by hand."
)
RELEASED_SINCE = _("The student has been shown their grade in the meantime, so it stands.")
_UNSETTLED = Delivery.outcome.in_((Outcome.PENDING, Outcome.UNKNOWN))

Write = tuple[Delivery, Cell]


def send(course: Course, publication: Publication, progress: Progress) -> None:
    lms = WithUploads(course.id, connect(course).peer_reviews)
    activity, sheet = publication.activity, Sheet(publication.sheet)
    _refresh_activity(lms, activity, sheet, publication.actor)
    if problem := (plans.undo_obstacle if publication.undo else plans.obstacle)(activity, sheet):
        raise LmsError(problem)
    target = _target(lms, activity, sheet)
    unsent = select(Delivery).filter_by(publication_id=publication.id).where(_UNSETTLED).order_by(Delivery.id)
    deliveries = db.scalars(unsent.options(joinedload(Delivery.student))).all()
    cells = cells_of([activity.id])
    if unconfirmed.any_queued(target, [cell for cell in cells.values() if cell.sheet == sheet]):
        raise LmsUnavailable(_("The LMS has not yet saved the grades that it was sent earlier."))
    if (publication.automatic or is_old(publication.created_at)) and not _ever_cleared(activity, sheet):
        unrecorded = [each for each in deliveries if (activity.id, each.student_id, sheet) not in cells]
        for delivery in _cleared(target, unrecorded):
            delivery.outcome, delivery.cause = Outcome.KEPT, UNRECORDED
            cell_for(cells, activity, delivery.student_id, sheet).removed = True
    if publication.automatic and sheet == Sheet.ACTIVITY and activity.details.released:
        _keep_newly_released(lms, activity, deliveries)
    batches, broken = _batches(activity, [each for each in deliveries if each.outcome != Outcome.KEPT]), []
    db.commit()
    for done, batch in enumerate(batches):
        progress(_("Taking grades back") if publication.undo else _("Sending grades"), done / len(batches))
        writes = [(each, cell_for(cells, activity, each.student_id, sheet)) for each in batch]
        db.commit()
        broken += _send_batch(target, activity, writes)
    if broken:
        raise LmsUnavailable(broken[0].cause)
    progress(_("Checking the gradebook"), 1)
    refresh_lms_grades(course, lms, activity)
    publication.finished_at = now()
    db.commit()


def _keep_newly_released(lms: PeerReviews, activity: Activity, deliveries: Sequence[Delivery]) -> None:
    """A teacher may have posted the grades since the pull on which automatic passback decided to replace them."""
    updates = {each.student_id: each for each in deliveries if each.replaces_id and not each.by_teacher}
    unseen = select(Entry).filter_by(activity_id=activity.id, seen=None).where(Entry.student_id.in_(updates))
    entries = db.scalars(unseen).all()
    db.commit()
    gradebook = lms.gradebook(activity.details) if entries else {}
    for entry in entries:
        delivery = updates[entry.student_id]
        store_entry(activity, entry, gradebook.get(delivery.student.lms_id), entry.in_column)
        if entry.seen is not None and delivery.attempted_at is None:
            delivery.outcome, delivery.cause = Outcome.KEPT, RELEASED_SINCE


def _ever_cleared(activity: Activity, sheet: Sheet) -> bool:
    clearing = select(Delivery.id).filter_by(value=None, outcome=Outcome.SENT).join(Publication)
    return db.scalar(clearing.filter_by(activity_id=activity.id, sheet=sheet).limit(1)) is not None


def _cleared(target: GradeSheet, deliveries: Sequence[Delivery]) -> list[Delivery]:
    """After our database is restored from a backup, only the LMS knows of grades that were sent and undone since."""
    students = {delivery.student.lms_id: delivery for delivery in deliveries}
    return [students[student] for student in target.cleared(students)] if students else []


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
    attempted = Delivery.id.in_(select(Cell.attempt_id).filter_by(activity_id=publication.activity_id))
    db.execute(unsent.where(attempted).values(outcome=Outcome.UNKNOWN, cause=cause))
    db.execute(unsent.values(outcome=Outcome.FAILED, cause=cause))
    publication.finished_at = now()


def reopen_if_failed(publication: Publication) -> None:
    """For an administrator's retry. Once the teacher has published again, the failure is only history."""
    later = select(Publication.id).where(Publication.activity_id == publication.activity_id)
    if publication.finished_at and not db.scalar(later.where(Publication.id > publication.id).limit(1)):
        lost = Delivery.outcome.in_((Outcome.FAILED, Outcome.UNKNOWN))
        failed = update(Delivery).filter_by(publication_id=publication.id).where(lost)
        if db.scalars(failed.values(outcome=Outcome.PENDING, cause=None).returning(Delivery.id)).all():
            publication.finished_at = None
        db.commit()


def refresh_lms_grades(course: Course, lms: PeerReviews, activity: Activity) -> None:
    people = people_of(course)
    store_lms_grades(activity, read_lms_grades(lms, activity.details, activity, list(people), {}), people)


def _refresh_activity(lms: PeerReviews, activity: Activity, sheet: Sheet, actor: Person | None) -> None:
    """The phase or the gradebook's weights may have changed since the preview."""
    details = next((each for each in lms.activities() if each.id == activity.lms_id), None)
    if details is None:
        raise LmsNotFound(_("{title} is no longer in the course.", title=activity.details.title))
    if sheet == Sheet.COLUMN and activity.column:
        activity.counting = lms.counting(details, activity.column)
    if sheet == Sheet.REVIEWING and not details.max_reviewing_points and not activity.reviewing_column:
        with speaking(language_for(actor.language if actor else None)):
            activity.reviewing_column = lms.column(details, reviewing=True)
    activity.details = details
    db.commit()


def _target(lms: PeerReviews, activity: Activity, sheet: Sheet) -> GradeSheet:
    if sheet == Sheet.ACTIVITY or (sheet == Sheet.REVIEWING and activity.reviewing_in_activity):
        return lms.activity_sheet(activity.details, reviewing=sheet == Sheet.REVIEWING)
    column = activity.column if sheet == Sheet.COLUMN else activity.reviewing_column
    if column is None:
        raise LmsNotFound(_("The gradebook column has been deleted."))
    return lms.column_sheet(column)


def _send_batch(target: GradeSheet, activity: Activity, batch: Sequence[Write]) -> list[Refusal]:
    """Returns the faults that are worth another try."""
    in_lms = target.read([delivery.student.lms_id for delivery, _cell in batch])
    writes = {
        delivery.student.lms_id: (delivery, cell)
        for delivery, cell in batch
        if _attempt(target, activity, delivery, cell, in_lms)
    }
    db.commit()
    if not writes:
        return []

    def keep_receipt(receipt: str) -> None:
        for delivery, _cell in writes.values():
            delivery.receipt = receipt
        db.commit()

    try:
        refusals = target.write(
            {key: delivery.value for key, (delivery, _cell) in writes.items()}, in_lms, keep_receipt
        )
    except LmsError as error:
        _after_error(target, activity, writes, error)
        raise
    for student, (delivery, cell) in writes.items():
        refusal = refusals.get(student)
        if refusal and refusal.certain:
            _record_refusal(delivery, cell, refusal.cause)
        else:
            delivery.outcome, delivery.cause = Outcome.UNKNOWN, refusal.cause if refusal else unconfirmed.NOT_SHOWN
    db.commit()
    _read_back(target, activity, writes)
    if any(delivery.outcome == Outcome.UNKNOWN for delivery, _cell in writes.values()):
        _read_back(target, activity, writes)
    return [refusal for key, refusal in refusals.items() if writes[key][0].outcome == Outcome.UNKNOWN]


def _attempt(
    target: GradeSheet, activity: Activity, delivery: Delivery, cell: Cell, in_lms: Mapping[str, float | None]
) -> bool:
    """Whether to write. If so, the attempt is recorded, so that the grade is known as ours whatever happens next."""
    if delivery.student.lms_id not in in_lms:
        if delivery.outcome == Outcome.PENDING and cell.attempt is not delivery:
            delivery.outcome, delivery.cause = Outcome.REFUSED, _("The student or their work is no longer there.")
        else:
            delivery.outcome = Outcome.UNKNOWN
        return False
    record_lms_value(activity, cell, in_lms[delivery.student.lms_id], target.max_points)
    if delivery.outcome not in (Outcome.PENDING, Outcome.UNKNOWN):
        return False
    if not delivery.publication.undo and (ours := our_delivery(cell)):
        # An earlier write of ours may have arrived since the preview.
        delivery.expected, delivery.replaces = cell.value, ours
    if not same_grade(cell.value, delivery.expected):
        delivery.outcome, delivery.cause, delivery.read_back = Outcome.KEPT, CHANGED, cell.value
        return False
    if cell.attempt is not delivery:
        delivery.earlier_attempt, cell.attempt = cell.attempt, delivery
    if same_grade(cell.value, delivery.value):
        confirm_delivery(cell, delivery)
        return False
    delivery.attempted_at, cell.max_points = now(), target.max_points or activity.max_points(cell.sheet)
    return True


def _record_refusal(delivery: Delivery, cell: Cell, cause: str) -> None:
    """This write did not happen. An earlier try of the same delivery still may have."""
    if delivery.outcome != Outcome.UNKNOWN:
        cell.attempt = delivery.earlier_attempt
    delivery.outcome, delivery.cause, delivery.read_back = Outcome.REFUSED, cause, cell.value


def _after_error(target: GradeSheet, activity: Activity, writes: Mapping[str, Write], error: LmsError) -> None:
    """Some of the grades may have been saved, and some may yet be."""
    first_tries = [(delivery, cell) for delivery, cell in writes.values() if delivery.outcome == Outcome.PENDING]
    for delivery, _cell in writes.values():
        delivery.outcome, delivery.cause = Outcome.UNKNOWN, str(error)
    db.commit()
    with suppress(LmsError):
        found = _read_back(target, activity, writes)
        # After the LMS's own refusal nothing is still under way, so this read is the last word.
        for delivery, cell in () if isinstance(error, LmsUnavailable | UnreadableReply) else first_tries:
            if cell.attempt is delivery and delivery.student.lms_id in found and not delivery.receipt:
                delivery.outcome, cell.attempt = Outcome.FAILED, delivery.earlier_attempt
        db.commit()


def _read_back(target: GradeSheet, activity: Activity, writes: Mapping[str, Write]) -> Grades:
    in_lms = target.read(list(writes))
    for student, (delivery, cell) in writes.items():
        if student not in in_lms:
            continue
        record_lms_value(activity, cell, in_lms[student], target.max_points)
        rounded = in_whole_points(delivery.value, activity.max_points(cell.sheet))
        if target.whole_points and cell.attempt is delivery and same_grade(cell.value, rounded):
            confirm_delivery(cell, delivery)
    _record_seen(activity, [cell for delivery, cell in writes.values() if delivery.outcome == Outcome.SENT])
    db.commit()
    return in_lms


def _record_seen(activity: Activity, sent: Sequence[Cell]) -> None:
    shown_at_once = (Sheet.COLUMN, Sheet.ACTIVITY) if activity.details.released else (Sheet.COLUMN,)
    seen = {cell.student_id: cell.value for cell in sent if cell.sheet in shown_at_once and cell.value is not None}
    for entry in db.scalars(select(Entry).where(Entry.activity_id == activity.id, Entry.student_id.in_(seen))):
        entry.seen = seen[entry.student_id]
