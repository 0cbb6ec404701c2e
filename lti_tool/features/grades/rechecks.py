"""Students' requests that a teacher look at their work."""

from sqlalchemy import select

from engines.messages import _
from lti_tool.core import notices
from lti_tool.core.courses import Person, staff_of
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.grades.models import Activity, Recheck
from lti_tool.features.grades.rows import may_open

MAX_CHARACTERS = 2000
MAX_REQUESTS = 3
"""For one student in one activity."""


def tell_teachers(activity: Activity) -> None:
    """Those who may see a student who has asked."""
    unanswered = select(Recheck.student_id).filter_by(activity_id=activity.id, answered_at=None)
    asking = db.scalars(select(Person).where(Person.id.in_(unanswered))).all()
    readers = [
        person.id
        for person in staff_of(activity.course_id)
        if may_open(person, activity) and any(person.can_see(each, activity.details.groups) for each in asking)
    ]
    text = activity.notice(_("a request for a re-check is waiting.")) if asking else None
    path = f"grades/{activity.id}?show=waiting"
    notices.put(
        activity.course_id, f"grades.{activity.id}.rechecks", Right.GRADE, text, path, readers, activity.details.url
    )
