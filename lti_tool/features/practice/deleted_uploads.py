"""Uploads that were deleted or replaced. They are kept for a while, so that a teacher can restore them."""

from datetime import timedelta

from sqlalchemy import delete, select

from lti_tool.core import clock
from lti_tool.core.database import db, now
from lti_tool.features.practice.models import ProblemSource, lock_student_states, sources_of

KEPT_FOR = timedelta(days=14)
KEPT_OF_EACH_NAME = 5


def deleted_uploads_of(course_id: int) -> list[ProblemSource]:
    """Newest first."""
    deleted = select(ProblemSource).filter_by(course_id=course_id).where(ProblemSource.deleted_at.is_not(None))
    return list(db.scalars(deleted.order_by(ProblemSource.deleted_at.desc())))


def upload_named(course_id: int, title: str) -> ProblemSource | None:
    """The one in use. The course's uploads stay locked until the commit, so that no name is ever used twice."""
    lock_student_states(course_id)
    return next((each for each in sources_of(course_id) if each.upload and each.details.title == title), None)


def set_aside(source: ProblemSource) -> None:
    source.deleted_at = now()
    namesakes = [each for each in deleted_uploads_of(source.course_id) if each.details.title == source.details.title]
    for each in namesakes[KEPT_OF_EACH_NAME:]:
        db.delete(each)


def restore(source: ProblemSource) -> ProblemSource | None:
    """Returns the upload of the same name that gave way to it."""
    replaced = upload_named(source.course_id, source.details.title)
    source.deleted_at = None
    if replaced:
        set_aside(replaced)
    return replaced


def purge() -> None:
    if clock.is_trusted():
        db.execute(delete(ProblemSource).where(ProblemSource.deleted_at < now() - KEPT_FOR))
