"""How often a course's activities are listed and pulled. It depends on what can still happen there."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import func, select

from lti_tool.core.clock import believed_now
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.features.grades import passback
from lti_tool.features.grades.models import Activity, Grading, Publication
from lti_tool.jobs.freshness import DAY, DORMANT, FRESH, HOUR, PULL_EVERY, QUIET, WEEK

WATCH_EVERY = timedelta(minutes=6)


def watch_interval(course: Course, grading: Grading, activities: Sequence[Activity]) -> timedelta:
    quiet = min([now() - course.last_launch_at, *map(_quiet_for, activities)])
    automatic = [activity for activity in activities if passback.is_on(activity, grading)]
    awaited = [each for each in automatic if not passback.is_due(each)]
    just_due = any(passback.is_pending(each, grading) and _quiet_for(each) < DAY for each in automatic)
    at_work, when_quiet, when_dormant = (WATCH_EVERY, HOUR, DAY) if awaited or just_due else (HOUR, DAY, WEEK)
    interval = at_work if quiet < QUIET else when_quiet if quiet < DORMANT else when_dormant
    # A date that is known is met, however quiet the course.
    dates = [date for each in awaited for date in (each.send_after, each.details.review_deadline) if date]
    if soonest := min((date - now() for date in dates if date > believed_now()), default=None):
        return min(interval, HOUR if soonest > HOUR else WATCH_EVERY)
    return interval


def pull_interval(activity: Activity) -> timedelta:
    """For an activity whose passback is pending."""
    quiet = _quiet_for(activity)
    return FRESH if quiet <= DAY else PULL_EVERY if quiet < QUIET else WEEK


def _quiet_for(activity: Activity) -> timedelta:
    """Since it changed, its grades went out, or they came due."""
    last_sent = db.scalar(select(func.max(Publication.created_at)).where(Publication.activity_id == activity.id))
    events = (last_sent, activity.changed_at, activity.send_after, activity.details.review_deadline)
    return min((now() - moment for moment in events if moment and moment <= now()), default=timedelta())
