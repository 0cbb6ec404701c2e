"""The last step of automatic passback, where a teacher asks for it: closing the activity, which releases its grades."""

from sqlalchemy import select

from engines.messages import _
from lti_tool.core import notices
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.core.rights import Right
from lti_tool.features.grades import passback
from lti_tool.features.grades.enums import GradeStatus, Sheet
from lti_tool.features.grades.holds import automatic_plan
from lti_tool.features.grades.models import Activity, Grading, Publication
from lti_tool.features.grades.rows import GradeRow, rows_of
from lti_tool.features.grades.standing import was_released
from lti_tool.lms.connect import connect

_SETTLED = (GradeStatus.STAGED, GradeStatus.OVERRIDDEN, GradeStatus.NOT_ENROLLED)


def is_wanted(activity: Activity, grading: Grading) -> bool:
    asked = activity.closes_itself and activity.route == Sheet.ACTIVITY and passback.is_on(activity, grading)
    return asked and activity.details.closable


def is_ready(activity: Activity, grading: Grading) -> bool:
    """All work has our grade or a teacher's, and none is held. An activity that was reopened is its teacher's."""
    if grading.stale or not (is_wanted(activity, grading) and activity.details.writable):
        return False
    if db.scalar(select(Publication.id).filter_by(activity_id=activity.id, finished_at=None)):
        return False
    work = _work(activity)
    plan = automatic_plan(activity, grading, work)
    settled = all(row.status in _SETTLED and not was_released(row.entry) for row in work)
    return settled and any(row.sent for row in work) and not plan.to_send and not any(each.hold for each in plan.grades)


def close(course: Course, grading: Grading, activity: Activity) -> bool:
    """Returns whether it did. If the LMS holds other grades than we last read, it waits for the next pull."""
    actor = passback.authorised_person(course, grading, activity) if is_ready(activity, grading) else None
    if actor is None:
        return False
    cells = {row.student.lms_id: row.cells.get(Sheet.ACTIVITY) for row in _work(activity)}
    expected = {student: cell.value if cell else None for student, cell in cells.items()}
    db.commit()
    if closed := connect(course).peer_reviews.close(activity.details, expected, actor.lms_id):
        activity.closes_itself, activity.closed_at = False, now()
    report_failure(activity, None)
    return closed


def report_failure(activity: Activity, cause: str | None) -> None:
    text = cause and activity.notice(_("every grade is in it, but it could not be closed. {cause}", cause=cause))
    key, path = f"grades.{activity.id}.closing.failed", f"grades/{activity.id}"
    notices.put(activity.course_id, key, Right.PUBLISH, text, path, about=activity.details.url)


def _work(activity: Activity) -> list[GradeRow]:
    return [row for row in rows_of([activity]) if row.entry.submission]
