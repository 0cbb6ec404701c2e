"""Read-only copies of rows, for pages that go through a whole class."""

from collections import namedtuple
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

from pydantic_core import from_json
from sqlalchemy import JSON, ColumnElement, Text, cast, inspect, select

from lti_tool.core.courses import Person
from lti_tool.core.database import Base, Record, db

Row = TypeVar("Row", bound=Base)


class _Decoded:
    """A JSON column, decoded when it is first used."""

    def __init__(self, name: str, place: int, decode: Callable[[str], object]) -> None:
        self.name, self.place, self.decode = name, place, decode

    def __get__(self, row: Any, owner: type) -> object:
        text = row[self.place]
        value = row.__dict__[self.name] = None if text is None else self.decode(text)
        return value


def _decoder(kind: object) -> Callable[[str], object] | None:
    if isinstance(kind, Record):
        return kind.adapter.validator.validate_json
    return from_json if isinstance(kind, JSON) else None


@cache
def _layout(table: type[Base]) -> tuple[type[tuple[Any, ...]], list[ColumnElement[Any]]]:
    columns: dict[str, ColumnElement[Any]] = {}
    decoded = {}
    for place, (name, column) in enumerate(inspect(table).columns.items()):
        if decode := _decoder(column.type):
            decoded[name] = _Decoded(name, place, decode)
            columns[f"{name}_json"] = cast(column, Text).label(name)
        else:
            columns[name] = column
    return type(table.__name__, (namedtuple("Columns", columns),), decoded), list(columns.values())


def snapshots(table: type[Row], *conditions: ColumnElement[bool]) -> list[Row]:
    """In the order of the primary key. They have only the table's columns: the caller sets any relationship."""
    kind, columns = _layout(table)
    query = select(*columns).where(*conditions).order_by(*inspect(table).primary_key)
    copy: Callable[[Any], Any] = partial(tuple.__new__, kind)
    return list(map(copy, db.execute(query).all()))


def people_by_id(course_id: int) -> dict[int, Person]:
    return {each.id: each for each in snapshots(Person, Person.course_id == course_id)}
