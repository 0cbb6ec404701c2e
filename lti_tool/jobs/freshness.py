"""How old a feature's copy of a course may get before it is read again."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement

from lti_tool.core.courses import Course
from lti_tool.core.database import now

FRESH = timedelta(minutes=10)
"""A launch starts no pull within this long of the last."""
PULL_EVERY = timedelta(hours=1)
IN_USE = timedelta(days=14)


def is_old(pulled_at: datetime | None, age: timedelta = FRESH) -> bool:
    return pulled_at is None or now() - pulled_at > age


def opened_within(span: timedelta = IN_USE) -> ColumnElement[bool]:
    """The clock leaves alone a course that nobody has opened for this long."""
    return Course.last_launch_at > now() - span
