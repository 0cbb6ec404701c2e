"""How often a course's surveys are read, and the quick look that spares most of those pulls."""

from datetime import timedelta

from sqlalchemy import ColumnElement, func, select

from lti_tool.core.clock import believed_now
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.features.comments.anonymity import responses_digest
from lti_tool.features.comments.models import IS_PRESENT, Pull, StoredSurvey
from lti_tool.jobs.freshness import DAY, DORMANT, FRESH, HOUR, PULL_EVERY, QUIET, is_old, opened_within
from lti_tool.jobs.models import Job
from lti_tool.lms.connect import connect

_LOOKS_PER_PULL = 12
"""An open survey's answers are looked at this many times for each full pull, unless they change."""
_STAGGER = 4451
"""Seconds by which each course's periods follow the last one's, so that their full pulls are spread evenly."""


def intervals(*among: ColumnElement[bool]) -> dict[int, timedelta]:
    """For each course that has been read. With no open survey, it is only to notice deletions and new surveys."""
    # Only the month of the last answer is known.
    at_work = opened_within(QUIET) | (Pull.answered_in > now() - 2 * QUIET)
    query = select(Pull.course_id, Pull.collecting, at_work, opened_within(DORMANT)).join(Course).where(*among)
    return {
        course_id: (FRESH if collecting else PULL_EVERY) if busy else HOUR if collecting and awake else DAY
        for course_id, collecting, busy, awake in db.execute(query)
    }


def is_unread_for_a_day(course: Course) -> bool:
    last = db.get(Pull, course.id)
    return last is not None and believed_now() - last.pulled_at > DAY - HOUR


def is_due_at_launch(course: Course, pull_kind: str) -> bool:
    last = db.get(Pull, course.id)
    if last is None or is_old(last.pulled_at):
        return True
    # The clock's last look may have been a quick one, which finds no new survey.
    asked_for = select(func.max(Job.created_at)).filter_by(course_id=course.id, kind=pull_kind, scheduled=False)
    return last.collecting and is_old(db.scalar(asked_for))


def open_answers_digest(course: Course) -> str | None:
    """It changes with what the open surveys' responses say. None if unknown."""
    surveys = db.scalars(
        select(StoredSurvey).where(StoredSurvey.course_id == course.id, IS_PRESENT).order_by(StoredSurvey.id)
    )
    open_now = {each.id: of for each in surveys if (of := each.details) and of.open and not of.obstacle}
    if not open_now:
        return None
    lms = connect(course).surveys
    try:
        digests = [responses_digest(key, lms.responses(details).responses) for key, details in open_now.items()]
    except LmsUnavailable:
        raise
    except LmsError:
        # A full pull finds out whether the survey has gone.
        return None
    return "".join(digests)


def is_unchanged(course: Course, digest: str | None) -> bool:
    """Whether the last full pull still stands."""
    last = db.get(Pull, course.id)
    if last is None or digest is None or digest != last.digest:
        return False
    interval = intervals(Pull.course_id == course.id)[course.id]
    # By fixed periods, because the time of the last full pull would date the answer that caused it.
    period = (interval * _LOOKS_PER_PULL).total_seconds()
    earlier, present = ((each.timestamp() + course.id * _STAGGER) // period for each in (last.pulled_at, now()))
    return interval < DAY and earlier == present


def remember(course: Course, digest: str | None) -> None:
    """After a look, with its digest. Pages show its time, which must not depend on whether it found anything."""
    if digest and (last := db.get(Pull, course.id)):
        if last.digest not in (None, digest):
            # An anonymous answer's time is never stored.
            last.answered_in = now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
        last.digest, last.pulled_at = digest, now()
