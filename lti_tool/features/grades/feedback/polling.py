"""Looking for new reviews by the clock, while reviewing is open."""

from datetime import timedelta

from sqlalchemy import select

from engines.messages import _
from engines.progress import Progress
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.features.grades.feedback import alerts, jobs
from lti_tool.features.grades.feedback.models import Feedback
from lti_tool.features.grades.feedback.pull import pull_feedback
from lti_tool.features.grades.jobs import pull
from lti_tool.features.grades.models import Activity
from lti_tool.features.grades.rows import activities_of
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.freshness import DORMANT, HOUR, QUIET, is_old
from lti_tool.jobs.queueing import job
from lti_tool.jobs.scheduling import repeat
from lti_tool.lms.connect import connect

POLL_EVERY = timedelta(minutes=6)


@job("grades.poll_feedback", _("Looking for new reviews"), Queue.LMS, jobs.READING, jobs.reading_failed, shown=False)
def poll(course: Course, progress: Progress) -> None:
    lms, stored = connect(course), {each.lms_id: each for each in activities_of(course.id)}
    listed = {details.id: details for details in lms.peer_reviews.activities()}
    changed = not listed.keys() <= stored.keys()
    for lms_id, activity in stored.items():
        feedback = db.get(Feedback, activity.id)
        if not (feedback and feedback.collecting and feedback.read_at):
            changed |= listed.get(lms_id, activity.details) != activity.details
            continue
        changed |= listed.get(lms_id) != activity.details
        # The cheap look shows no deletion, and trusts the LMS's clock.
        if lms_id in listed and (
            is_old(feedback.read_at, HOUR) or lms.peer_reviews.has_new_reviews(activity.details, feedback.read_at)
        ):
            pull_feedback(course, lms, activity, progress)
    alerts.report_failure(course.id, "read", failed=False)
    jobs.after_change(course.id)
    if changed:
        pull.enqueue(course.id)


def schedule() -> None:
    """Less often where nobody has opened the tool or written a review for a long time, and in the end not at all."""
    query = (
        select(Course.id, Course.last_launch_at, Feedback.changed_at).select_from(Feedback).join(Activity).join(Course)
    )
    intervals: dict[int, timedelta] = {}
    for course_id, launched_at, changed_at in db.execute(query.where(Feedback.collecting)):
        quiet = now() - max(launched_at, changed_at or launched_at)
        if quiet < DORMANT:
            intervals[course_id] = min(POLL_EVERY if quiet < QUIET else HOUR, intervals.get(course_id, HOUR))
    repeat(poll, intervals)
