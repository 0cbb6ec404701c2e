"""Erasing a course, and expiring one that nobody opens."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from sqlalchemy import delete, select, update

from engines.messages import _
from lti_tool.core import notices
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import Base, db, now
from lti_tool.core.migrations import backups
from lti_tool.core.rights import Right
from lti_tool.core.settings import settings
from lti_tool.privacy import vectors
from lti_tool.privacy.hooks import Features
from lti_tool.privacy.ownership import commit_erasure, owned_rows

WARNING = timedelta(days=30)
_NOTICE = "expiry"
_KEPT = ("id", "course_id", "lms_id", "name", "role", "active")
"""Of a person whom the history names. Any other column is emptied when the course expires."""


def erase_courses(courses: Iterable[Course], features: Features) -> None:
    for course in courses:
        for feature in features:
            feature.forget(course, None)
        db.execute(delete(Course).filter_by(id=course.id))
        commit_erasure()


def expires_at(course: Course) -> datetime:
    return course.last_launch_at + timedelta(days=settings().idle_days)


def keep_alive(course: Course) -> None:
    if course.warned_at or course.expired_at:
        course.warned_at = course.expired_at = None
        notices.put(course.id, _NOTICE, Right.EDIT, None, "")


def expire_due(features: Features) -> None:
    """Warn, then a month later delete all but the history; and at the end of its own period, that too."""
    nearly_idle = Course.last_launch_at < now() - timedelta(days=settings().idle_days) + WARNING
    for course in db.scalars(select(Course).where(nearly_idle, Course.warned_at.is_(None))).all():
        course.warned_at = now()
        day = max(expires_at(course), now() + WARNING).date()
        text = _(
            "Nobody has opened CourseLens here for a long time. Unless someone does, it deletes its data on {day}.",
            day=day,
        )
        notices.put(course.id, _NOTICE, Right.EDIT, text, "")
        db.commit()
    warned = select(Course).where(Course.warned_at < now() - WARNING, Course.expired_at.is_(None))
    for course in db.scalars(warned).all():
        if expires_at(course) < now():
            _expire(course, features)

    too_old = now() - timedelta(days=settings().history_days)
    for table in Base.metadata.sorted_tables:
        if dated_by := table.info.get("history_dated_by"):
            db.execute(delete(table).where(table.c[dated_by] < too_old))
    db.execute(delete(Course).where(Course.expired_at.is_not(None), Course.last_launch_at < too_old))
    vectors.prune()
    db.commit()
    backups.delete_if_old()


def _expire(course: Course, features: Features) -> None:
    for feature in features:
        feature.forget(course, None)
    owned = [(table, rows) for table, rows in owned_rows(Course, course.id) if table.name not in ("courses", "people")]
    for table, rows in reversed(owned):
        if not table.info.get("history"):
            db.execute(delete(table).where(rows))
    # Only the people whom the history names are kept.
    named = [
        Person.id.in_(select(key.parent).where(rows, key.parent.is_not(None)))
        for table, rows in owned
        for key in table.foreign_keys
        if table.info.get("history") and key.column.table.name == Person.__tablename__
    ]
    db.execute(delete(Person).where(Person.course_id == course.id, *(~each for each in named)))
    blanks: dict[str, object] = {
        each.name: None if each.nullable else [] for each in Person.__table__.c if each.name not in _KEPT
    }
    db.execute(update(Person).filter_by(course_id=course.id).values(blanks))
    course.expired_at = now()
    commit_erasure()
