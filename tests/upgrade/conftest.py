"""An installation as 0.1.0 left it, upgraded by today's migrations, and the two LMSs in the state that they then had.

The files in `v0.1.0/` are never edited. 0.1.0 wrote `database.json` through its own pages and jobs, on synthetic
courses, with its clock set to March 2025. When the sample LMS's records change, adapt `restore_school`.
"""

import base64
import json
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from pydantic import TypeAdapter

from lti_tool.core import migrations
from lti_tool.core.database import Base, engine
from sample_lms.lti import Tool
from sample_lms.school.gradebook import Column
from sample_lms.school.material import Page
from sample_lms.school.peer_work import PeerAssignment
from sample_lms.school.quizzes import Quiz
from sample_lms.school.records import Course, Group, School, ToolLink, User
from sample_lms.school.surveys import Survey
from support.installation import forget_settings

FILES = Path(__file__).parent / "v0.1.0"
SECRET = "for-tests-only-for-tests-only-for-tests-only"
ACTIVITIES = {"Page": Page, "PeerAssignment": PeerAssignment, "Quiz": Quiz, "Survey": Survey, "ToolLink": ToolLink}
DECODERS = {sa.DateTime: datetime.fromisoformat, sa.JSON: json.loads, sa.LargeBinary: base64.b64decode}


def stored(name, replacements=None):
    text = (FILES / f"{name}.json").read_text(encoding="utf-8")
    for placeholder, value in (replacements or {}).items():
        text = text.replace(placeholder, value)
    return json.loads(text)


def record(kind, fields):
    """A field that has been renamed since must not be dropped in silence."""
    return TypeAdapter(kind).validate_python(fields, extra="forbid")


def restore_school(state):
    school = School(name=state["name"], _ids=count(state["next_id"]))
    groups = {each["id"]: record(Group, each) for each in state["groups"]}
    course = Course(**state["course"], groups=list(groups.values()))
    for each in state["enrolments"]:
        user = school.users[each["user"]["id"]] = record(User, each["user"])
        course.enrol(user, each["role"], *map(groups.get, each["groups"])).suspended = each["suspended"]
    course.activities = [record(ACTIVITIES[kind], fields) for kind, fields in state["activities"]]
    course.columns = [record(Column, each) for each in state["columns"]]
    school.courses.append(course)
    return school


def register_tool(lms, state, app):
    tool = record(Tool, state["tool"])
    lms.lti.tools[tool.client_id] = tool
    lms.lti.fetch_keys = lambda url: app.test_client().get(url).json


def decoded(column, value):
    decode = next((decode for kind, decode in DECODERS.items() if isinstance(column.type, kind)), None)
    return sa.null() if value is None else decode(value) if decode else value


def load_into_first_schema(connection, dump):
    """Each table of the dump is a list: the names of its columns, then its rows as SQLite held them."""
    command.upgrade(migrations.config(connection), "0001")
    schema = sa.MetaData()
    schema.reflect(connection, only=list(dump))
    for table in schema.sorted_tables:
        names, *rows = dump[table.name]
        for row in rows:
            values = {name: decoded(table.c[name], value) for name, value in zip(names, row, strict=True)}
            connection.execute(table.insert().values(values))
        if connection.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
            connection.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
    # The visits were live at the upgrade, whenever this runs.
    connection.execute(
        schema.tables["visits"].update().values(expires_at=datetime.now(UTC).replace(tzinfo=None) + timedelta(hours=8))
    )


@pytest.fixture
def old_moodle(start_moodle, app):
    state = stored("moodle")
    moodle = start_moodle(restore_school(state))
    register_tool(moodle, state, app)
    moodle.tokens["moodle-token-for-tests-only"] = moodle.tokens[moodle.token]
    return moodle


@pytest.fixture
def old_canvas(start_canvas, app):
    state = stored("canvas")
    canvas = start_canvas(restore_school(state))
    register_tool(canvas, state, app)
    key = canvas.api_key
    key.client_id, key.secret, key.scopes = state["api_client_id"], "canvas-secret-for-tests-only", set(state["scopes"])
    token = canvas.token_for(canvas.school.courses[0].teacher)
    # It has expired, so the stored refresh token and the API key's secret are both needed.
    token.access, token.refresh, token.expires_at = state["consent"]["access"], state["consent"]["refresh"], 0
    return canvas


@pytest.fixture
def installation(installation, monkeypatch):
    monkeypatch.setenv("COURSELENS_SECRET_KEY", SECRET)
    forget_settings()
    Base.metadata.drop_all(engine())


@pytest.fixture
def upgraded(old_moodle, old_canvas):
    """Returns the dump that was loaded."""
    course = old_canvas.school.courses[0]
    places = {
        "http://moodle.invalid": old_moodle.url,
        "http://canvas.invalid": old_canvas.url,
        # The sample Canvas derives these from its address.
        "CANVAS-CONTEXT-ID": old_canvas.opaque_id(course),
        "CANVAS-TEACHER-ID": old_canvas.sub(course.teacher),
    }
    dump = stored("database", places)
    with engine().begin() as connection:
        load_into_first_schema(connection, dump)
    migrations.upgrade()
    return dump


@pytest.fixture
def teachers_cookie():
    return stored("moodle")["teachers_cookie"]
