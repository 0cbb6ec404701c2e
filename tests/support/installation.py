"""A throw-away installation inside the test process."""

import pytest
from sqlalchemy import select

from lti_tool.core import database, vault
from lti_tool.core.database import db
from lti_tool.core.http import LmsSession
from lti_tool.core.settings import settings
from lti_tool.jobs import broker
from lti_tool.jobs.models import Job, State

on_both_databases = pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)


def forget_settings():
    db.remove()
    if database.engine.cache_info().currsize:
        database.engine().dispose()
    for cached in (settings, vault.secret, database.engine, broker.celery_app):
        cached.cache_clear()


def refuse_lms_calls_inside_writes(monkeypatch):
    """SQLite has one writer, so an uncommitted write during a call to the LMS would hold up every page."""
    send = LmsSession.send

    def checked(session, request, **options):
        if db.registry.has() and db().in_transaction() and database.engine().name == "sqlite":
            assert not db.connection().connection.in_transaction, "Commit before calling the LMS"
        return send(session, request, **options)

    monkeypatch.setattr(LmsSession, "send", checked)


def run_jobs(allow_failure=False):
    """Do what the workers would, until no job is due. What the test has enqueued is committed first."""
    from lti_tool.app import features  # noqa: F401  (declares the jobs)
    from lti_tool.jobs import running

    db.commit()
    due = select(Job.id).where(Job.state == State.QUEUED).order_by(Job.id)
    while job_id := db.scalar(due.where(Job.not_before <= database.now())):
        running.run(job_id)
        job = db.get(Job, job_id)
        assert allow_failure or job is None or job.state == State.DONE, f"{job.kind}: {job.error}"
    db.remove()


def add_course(title="Algebra"):
    """A course on a platform that is never called."""
    from lti_tool.core.courses import Course
    from lti_tool.lti.registry import add_platform

    platform = add_platform("moodle", "http://127.0.0.1:9", "client", ["1"])
    course = Course(platform_id=platform.id, context_id="1", lms_id="1", title=title)
    db.add(course)
    db.commit()
    return course
