"""A throw-away installation inside the test process."""

import sqlite3
from contextlib import closing
from functools import cache

import pytest
from sqlalchemy import create_engine, event, select
from werkzeug.routing import Rule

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


_statements = {}


@cache
def _sqlite_dialect():
    """Connecting is what completes it."""
    with create_engine("sqlite://").connect() as connection:
        return connection.dialect


def compile_once(monkeypatch):
    """Each test makes an engine and an application, which would compile every statement and address again."""

    def sharing_statements(*args, **options):
        engine = create_engine(*args, **options)
        if engine.name == "sqlite":
            engine.dialect = _sqlite_dialect()
            engine.update_execution_options(compiled_cache=_statements)
            # No test pulls the plug, so none need wait for the disk.
            event.listen(engine, "connect", lambda connection, record: connection.execute("PRAGMA synchronous=OFF"))
        return engine

    def on_first_use(rule, append_unknown=True, compile_builder=Rule._compile_builder):
        builder = cache(lambda: compile_builder(rule, append_unknown))
        return lambda *args, **values: builder()(*args, **values)

    monkeypatch.setattr(database, "create_engine", sharing_statements)
    monkeypatch.setattr(Rule, "_compile_builder", on_first_use)


@cache
def _empty_tables(names):
    engine = create_engine("sqlite://")
    database.Base.metadata.create_all(engine)
    return engine.raw_connection()


def create_tables():
    engine = database.engine()
    if engine.name == "sqlite":
        with closing(sqlite3.connect(engine.url.database)) as file:
            _empty_tables(tuple(database.Base.metadata.tables)).driver_connection.backup(file)
    else:
        database.Base.metadata.create_all(engine)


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
