"""Writes whose outcome we don't know. A read that shows the grade confirms one; only time shows that it was lost."""

from collections.abc import Collection, Iterable
from datetime import timedelta

from sqlalchemy import Select, select

from engines.messages import Message, _, sentences
from lti_tool.core.database import db, now
from lti_tool.features.grades.cells import attempts_of
from lti_tool.features.grades.enums import Outcome
from lti_tool.features.grades.models import Activity, Cell, Delivery
from lti_tool.lms.peer_review import GradeSheet

ARRIVES_WITHIN = timedelta(minutes=10)
"""A request that timed out at a proxy may still be running in the LMS."""
FOLLOWED_FOR = timedelta(days=7)
NOT_SHOWN = _("It was accepted, but it has not shown up.")


def is_not_shown(cause: str | None) -> bool:
    """Version 0.1.0 stored the English sentence."""
    return (cause.source.singular if isinstance(cause, Message) else cause) == NOT_SHOWN.source.singular


def any_queued(sheet: GradeSheet, cells: Iterable[Cell]) -> bool:
    receipts = {attempt.receipt for cell in cells for attempt in attempts_of(cell) if attempt.receipt}
    return any(map(sheet.is_queued, receipts))


def overdue(activity: Activity, name: str, sheet: GradeSheet) -> set[int]:
    """The attempts that can no longer arrive. Ask before reading the sheet."""
    attempted = select(Cell).filter_by(activity_id=activity.id, sheet=name).where(Cell.attempt_id.is_not(None))
    old = [cell for cell in db.scalars(attempted) if cell.attempt and _is_old(cell.attempt)]
    return set() if any_queued(sheet, old) else {cell.attempt_id for cell in old if cell.attempt_id}


def _is_old(attempt: Delivery) -> bool:
    finished_at = attempt.publication.finished_at
    # A time in the future was written by a clock that has since been put right.
    return finished_at is not None and abs(now() - (attempt.attempted_at or finished_at)) > ARRIVES_WITHIN


def give_up_on(cell: Cell, overdue: Collection[int]) -> None:
    """After a read that did not show the write. One faulty read is not enough to disown the grade, so it takes two."""
    if cell.attempt is None or cell.attempt.id not in overdue:
        return
    unknown = [attempt for attempt in attempts_of(cell) if attempt.outcome == Outcome.UNKNOWN]
    for attempt in unknown:
        attempt.read_back = cell.value
        if is_not_shown(attempt.cause):
            attempt.outcome = Outcome.REFUSED
        else:
            attempt.outcome, attempt.cause = Outcome.FAILED, sentences(_("It never arrived."), attempt.cause)
    if not unknown:
        # From now on, the same number is a teacher's.
        cell.attempt = None


def courses_to_read() -> Select[int]:
    recent = Delivery.attempted_at > now() - FOLLOWED_FOR
    return select(Activity.course_id).join(Cell).join(Cell.attempt).where(recent, ~Activity.deleted)
