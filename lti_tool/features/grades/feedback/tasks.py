"""Written feedback on the course's home page."""

from collections.abc import Iterator

from flask import url_for
from sqlalchemy import func, select

from engines.messages import ngettext
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.features.grades.feedback.models import NEEDS_TEACHER, PeerReview
from lti_tool.features.grades.feedback.visibility import seen_by
from lti_tool.features.grades.models import Activity
from lti_tool.features.grades.rows import activities_of
from lti_tool.web.feature import Task, Urgency


def count_flagged(viewer: Person, activity: Activity) -> int:
    return db.scalar(select(func.count(PeerReview.id)).where(seen_by(viewer, activity), NEEDS_TEACHER)) or 0


def feedback_tasks(course: Course, viewer: Person) -> Iterator[Task]:
    for activity in activities_of(course.id, viewer):
        if flagged := count_flagged(viewer, activity):
            url = url_for("grades.feedback", activity_id=activity.id, show="flagged")
            text = ngettext("{count} flagged review to read", "{count} flagged reviews to read", flagged)
            yield Task(Urgency.NOW, text, url, activity.details.title)
