"""The connection to SQLite or PostgreSQL, and the column types that every table uses."""

import sqlite3
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any, ClassVar, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import (
    JSON,
    URL,
    ColumnElement,
    DateTime,
    Dialect,
    Engine,
    Index,
    MetaData,
    Text,
    create_engine,
    event,
    literal_column,
    make_url,
    select,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import DeclarativeBase, Session, scoped_session
from sqlalchemy.types import TypeDecorator

from engines.errors import UserError
from lti_tool.core import vault
from lti_tool.core.settings import settings


def now() -> datetime:
    return datetime.now(UTC)


class UtcDateTime(TypeDecorator[datetime]):
    """A time, stored as UTC because SQLite keeps no zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC).replace(tzinfo=None) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


class Encrypted(TypeDecorator[str]):
    """Text that is encrypted at rest."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else vault.encrypt(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else vault.decrypt(value)


class Record(TypeDecorator[Any]):
    """A frozen dataclass, as JSON. Its fields are then part of the stored format: add new ones with defaults."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: type, remembered: int = 0) -> None:
        """The last few values that were read can be `remembered` by their text, if they are large and often read."""
        super().__init__()
        self.kind = kind
        self.adapter: TypeAdapter[Any] = TypeAdapter(kind)
        self.decode = lru_cache(remembered)(self.adapter.validator.validate_json)

    def process_bind_param(self, value: object, dialect: Dialect) -> str | None:
        return None if value is None else self.adapter.dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self.decode(value)

    def compare_values(self, x: Any, y: Any) -> bool:
        """A message equals its plain English, as 0.1.0 stored it, and must still replace it."""
        return x is y or (x == y and self.adapter.dump_json(x) == self.adapter.dump_json(y))


def unique_while(name: str, condition: str, *columns: str) -> Index:
    """A unique index over the rows that meet an SQL condition."""
    return Index(name, *columns, unique=True, sqlite_where=text(condition), postgresql_where=text(condition))


def constant(value: str) -> ColumnElement[str]:
    """Our own text, written into a statement that runs often, where each parameter has a cost."""
    return literal_column(f"'{value}'", Text)


def history(dated_by: str | None = None) -> dict[str, Any]:
    """Table options for a record that outlives an idle course, until the column `dated_by` is too old."""
    return {"info": {"history": True, "history_dated_by": dated_by}}


class Base(DeclarativeBase):
    # Migrations can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        datetime: UtcDateTime,
        list[str]: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
        dict[str, Any]: JSON(none_as_null=True),
    }


@cache
def engine() -> Engine:
    given = settings().database_url
    url = make_url(given) if given else URL.create("sqlite", database=str(settings().data_file("courselens.db")))
    # Parameters hold student data, and errors end up in logs.
    if url.get_backend_name() != "sqlite":
        return create_engine(url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, hide_parameters=True)
    # RETURNING, with which a job is claimed, came in 3.35.
    if sqlite3.sqlite_version_info < (3, 35):
        raise UserError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and CourseLens needs 3.35 or newer. "
            "Install a Python with a newer SQLite, or set COURSELENS_DATABASE_URL to a PostgreSQL database."
        )
    embedded = create_engine(url, connect_args={"timeout": 60}, hide_parameters=True)

    @event.listens_for(embedded, "connect")
    def configure(connection: Any, record: object) -> None:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA foreign_keys=ON")
        # What is erased should leave the file too.
        connection.execute("PRAGMA secure_delete=ON")

    return embedded


db: scoped_session[Session] = scoped_session(lambda: Session(engine(), expire_on_commit=False))  # type: ignore[arg-type]
"""This thread's session. A request or a job commits it when it succeeds, and rolls it back when it fails.

SQLite has one writer, so they also commit before anything slow, such as a call to the LMS.
"""


def upsert(table: type[Base]) -> sqlite.Insert | postgresql.Insert:
    """An insert that can be told what to do on a conflict."""
    return sqlite.insert(table) if engine().name == "sqlite" else postgresql.insert(table)


def insert_missing(table: type[Base], rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert the rows that break no unique constraint. Safe when two processes insert the same row at once."""
    if rows:
        db.execute(upsert(table).on_conflict_do_nothing(), rows)


Row = TypeVar("Row", bound=Base)


def find_or_add(table: type[Row], key: Mapping[str, Any], **first_values: Any) -> Row:
    """The row with this unique key. Nothing is written if it is there, and the caller commits if it was not."""
    query = select(table).filter_by(**key)
    if row := db.scalar(query):
        return row
    insert_missing(table, [{**key, **first_values}])
    return db.scalars(query).one()
