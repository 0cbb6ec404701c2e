"""Students' requests that a teacher look at their work."""

from sqlalchemy import func, select

from lti_tool import notices
from lti_tool.database import db
from lti_tool.grades.tables import Activity, Recheck
from lti_tool.rights import Right
from lti_tool.words import counted

MAX_CHARACTERS = 2000
MAX_REQUESTS = 3
"""For one student in one activity."""


def tell_teachers(activity: Activity) -> None:
    count = db.scalar(select(func.count()).where(Recheck.activity_id == activity.id, Recheck.answered_at.is_(None)))
    text = f"{activity.notice_title}: {counted(count, 'request')} for a re-check." if count else None
    path = f"grades/{activity.id}?show=waiting"
    notices.keep(activity.course_id, f"grades.{activity.id}.rechecks", Right.GRADE, text, path)
