"""Whether the system's clock can be believed. It may jump by years, and come back."""

from datetime import datetime, timedelta

from sqlalchemy import select

from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.core.installation import Installation, installation
from lti_tool.core.settings import settings

SKEW = timedelta(minutes=1)
"""Machines' clocks may differ by this much. A time that is further in the future was written by a wrong clock."""
_TOLERANCE = timedelta(hours=1)
_CATCH_UP = 24
"""A jump of a day is believed once the clock has run on from there for an hour."""


def record_tick() -> None:
    """Note the time, and move the steady time towards it by no more than one tick can account for."""
    state, moment = installation(), now()
    last = state.ticked_at or moment
    steady = state.steady_at or last
    step = _CATCH_UP * min(abs(moment - last), timedelta(seconds=2 * settings().tick_seconds))
    # With no course there is nothing to lose, and a new machine may have started with any time.
    is_empty = db.scalar(select(Course.id).limit(1)) is None
    state.steady_at = moment if is_empty else min(max(moment, steady - step), steady + step)
    state.ticked_at = moment


def is_trusted() -> bool:
    """Ask before deleting anything for its age. A jump looks just like time spent switched off, so both must wait."""
    steady = db.scalar(select(Installation.steady_at))
    return steady is None or abs(now() - steady) < _TOLERANCE


def believed_now() -> datetime:
    """For a date that must not come early. After a jump forward, it follows only as fast as the jump is believed."""
    moment, steady = now(), db.scalar(select(Installation.steady_at))
    return steady if steady and moment - steady >= _TOLERANCE else moment
