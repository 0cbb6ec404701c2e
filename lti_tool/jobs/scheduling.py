"""Enqueuing by the clock, at an even pace."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta
from math import ceil

from sqlalchemy import case, func, select

from lti_tool.core.clock import SKEW
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.core.platforms import Platform
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.models import UNFINISHED, Job
from lti_tool.jobs.queueing import JobKind

_CATCHING_UP = 1.25
"""When many courses are due at once, as after an outage, they are started at this multiple of their steady rate."""
_SMALLEST_BATCH = 3


def repeat(kind: JobKind, intervals: Mapping[int, timedelta]) -> None:
    """Enqueue for those of these courses whose last such job is older than their interval, the oldest first."""
    moment, left_alone = now(), _left_alone(kind)
    times = func.max(Job.created_at), func.max(case((Job.scheduled, Job.created_at)))
    # A job from the future was made while the clock was wrong, and says nothing about when the next is due.
    history = select(Job.course_id, *times).where(Job.kind == kind.name, Job.created_at < moment + SKEW)
    latest = {course_id: row for course_id, *row in db.execute(history.group_by(Job.course_id))} if intervals else {}
    unfinished = set(db.scalars(select(Job.course_id).where(Job.kind == kind.name, UNFINISHED)))
    by_interval = defaultdict(list)
    for course_id, interval in intervals.items():
        if course_id not in left_alone:
            by_interval[interval].append(course_id)

    for interval, course_ids in by_interval.items():
        room, window = _pace(len(course_ids), interval)
        due = []
        for course_id in course_ids:
            last, last_scheduled = latest.get(course_id, (None, None))
            age = moment - last if last else timedelta.max
            if age < interval:
                room -= last_scheduled is not None and moment - last_scheduled < window
            elif course_id not in unfinished:
                due.append((age, course_id))
        kind.enqueue_scheduled([course_id for _, course_id in sorted(due, reverse=True)[: max(0, room)]])


def _pace(courses: int, interval: timedelta) -> tuple[int, timedelta]:
    """So many jobs may be started within so many whole minutes."""
    per_minute = _CATCHING_UP * courses * timedelta(minutes=1) / interval
    minutes = ceil(_SMALLEST_BATCH / per_minute)
    return ceil(minutes * per_minute), timedelta(minutes=minutes)


def _left_alone(kind: JobKind) -> set[int]:
    """Among them the courses that have expired, whose data a pull would bring back."""
    expired = Course.expired_at.is_not(None)
    resting = expired | Course.paused if kind.queue == Queue.LMS else expired
    choices = () if kind.only_deletes else db.execute(select(Platform.id, Platform.features_off))
    switched_off = Course.platform_id.in_([platform_id for platform_id, off in choices if kind.feature in off])
    return set(db.scalars(select(Course.id).where(resting | switched_off)))
