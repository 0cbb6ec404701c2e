"""How old a feature's copy of a course may get before it is read again."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement

from lti_tool.core.clock import SKEW
from lti_tool.core.courses import Course
from lti_tool.core.database import now

HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(weeks=1)
FRESH = timedelta(minutes=10)
"""A launch starts no pull within this long of the last."""
PULL_EVERY = timedelta(hours=6)
"""For what is read at each launch anyway."""
IN_USE = timedelta(days=14)
QUIET, DORMANT = timedelta(days=30), timedelta(days=180)
"""A course in which nothing has happened for this long is looked at less often, and then less often again."""


def is_old(pulled_at: datetime | None, age: timedelta = FRESH) -> bool:
    """A time in the future counts as old, since it was written by a wrong clock."""
    return pulled_at is None or not -SKEW < now() - pulled_at <= age


def opened_within(span: timedelta = IN_USE) -> ColumnElement[bool]:
    return Course.last_launch_at > now() - span
