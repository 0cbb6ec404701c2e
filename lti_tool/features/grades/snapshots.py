"""Read-only copies of rows, for pages that go through a whole class."""

from collections import namedtuple
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Generic, TypeVar

from pydantic_core import from_json
from sqlalchemy import JSON, ColumnElement, Text, TypeDecorator, cast, inspect, select, type_coerce

from lti_tool.core.courses import Person
from lti_tool.core.database import Base, Record, db, engine

Row = TypeVar("Row", bound=Base)
Value = TypeVar("Value")
LISTED_OF_PERSON = ("id", "course_id", "lms_id", "name", "role", "active", "groups")


class cached(Generic[Value]):
    """`cached_property` without its lock, which in Python 3.11 costs more than most of these values do."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, row: Any, owner: type) -> Value:
        value = row.__dict__[self.name] = self.compute(row)
        return value


def _decoded(place: int, decode: Callable[[Any], object]) -> cached[object]:
    return cached(lambda row: None if row[place] is None else decode(row[place]))


@cache
def _layout(table: type[Base], only: tuple[str, ...]) -> tuple[type[tuple[Any, ...]], list[ColumnElement[Any]]]:
    """A named tuple, and the columns that fill it. JSON, times and messages are decoded when they are first used."""
    columns: dict[str, ColumnElement[Any]] = {}
    decoded = {}
    wanted = {name: column for name, column in inspect(table).columns.items() if name in only or not only}
    for place, (name, column) in enumerate(wanted.items()):
        kind = column.type
        if isinstance(kind, Record | JSON):
            columns[f"stored_{name}"] = cast(column, Text).label(name)
            decoded[name] = _decoded(place, from_json if isinstance(kind, JSON) else kind.decode)
        elif isinstance(kind, TypeDecorator):
            columns[f"stored_{name}"] = type_coerce(column, kind.impl_instance).label(name)
            decoded[name] = _decoded(place, partial(kind.process_result_value, dialect=engine().dialect))
        else:
            columns[name] = column
    fields = namedtuple("fields", columns)  # type: ignore[misc]
    return type(table.__name__, (fields,), decoded), list(columns.values())


def snapshots(table: type[Row], *conditions: ColumnElement[bool], only: tuple[str, ...] = ()) -> list[Row]:
    """In the order of the primary key. They have only the table's columns: the caller sets any relationship."""
    kind, columns = _layout(table, only)
    query = select(*columns).where(*conditions).order_by(*inspect(table).primary_key)
    copy: Callable[[Any], Any] = partial(tuple.__new__, kind)
    db.flush()
    return list(map(copy, db.connection().execute(query).all()))


def people_by_id(course_id: int, *among: ColumnElement[bool]) -> dict[int, Person]:
    people = snapshots(Person, Person.course_id == course_id, *among, only=LISTED_OF_PERSON)
    return {each.id: each for each in people}
