"""Whether the installation can do its work."""

import shutil
from datetime import timedelta
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from lti_tool.core import migrations
from lti_tool.core.database import db, engine, now
from lti_tool.core.installation import Installation
from lti_tool.core.settings import settings
from lti_tool.jobs.broker import celery_app

MIN_FREE_MB = 100


def faults(clock: bool = False) -> list[str]:
    """What is wrong, in words that anyone may read. A recent tick shows that beat and an `lms` worker both run."""
    found = ["the disk is full"] if full_folder() else []
    try:
        if not migrations.is_current(db.connection()):
            found.append("the database has not been migrated")
        elif clock and _clock_is_late():
            found.append("the clock has stopped")
    except DBAPIError:
        db.rollback()
        found.append("the database is unreachable")
    try:
        with celery_app().connection_for_write(connect_timeout=2) as connection:
            connection.ensure_connection(max_retries=0)
    except Exception:  # Each transport raises its own kinds.
        found.append("the broker is unreachable")
    return found


def full_folder() -> Path | None:
    """The data folder, or SQLite's if that is elsewhere, if its disk has next to no room."""
    folders = [settings().data_dir]
    if engine().name == "sqlite" and (database := engine().url.database):
        folders.append(Path(database).parent)
    full = (each for each in folders if each.exists() and shutil.disk_usage(each).free < MIN_FREE_MB * 2**20)
    return next(full, None)


def _clock_is_late() -> bool:
    ticked_at = db.scalar(select(Installation.ticked_at))
    return ticked_at is None or abs(now() - ticked_at) > timedelta(seconds=2 * settings().job_timeout)
