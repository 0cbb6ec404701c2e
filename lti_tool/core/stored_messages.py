"""Storing a message as its source and values, so that it is worded when it is shown.

Plain text, which is all that 0.1.0 stored, is kept and read back as it is.
"""

import json
from datetime import date
from functools import lru_cache
from numbers import Integral, Real
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator
from sqlalchemy import Dialect, Text
from sqlalchemy.types import TypeDecorator

from engines.messages import Language, Message, Source, current_language

_MARK = "\x1e"
"""ASCII's record separator, which starts the JSON of a message."""


def dumps(text: str) -> str:
    is_plain = not isinstance(text, Message) and not text.startswith(_MARK)
    return text if is_plain else _MARK + json.dumps(_as_json(text), ensure_ascii=False)


def loads(stored: str) -> str:
    if isinstance(stored, Message) or not stored.startswith(_MARK):
        return stored
    text: str = json.loads(stored[1:], object_hook=_from_json)
    return text


def _as_json(value: Any) -> Any:
    match value:
        case Message():
            return {"source": value.source, "values": [[name, _as_json(each)] for name, each in value.values.items()]}
        case date():
            return {"day": f"{value:%F}"}
        case list() | tuple():
            return [_as_json(each) for each in value]
        case Real():
            return int(value) if isinstance(value, Integral) else float(value)
    return str(value)


def _from_json(fields: dict[str, Any]) -> Message | date:
    if "day" in fields:
        return date.fromisoformat(fields["day"])
    return Message(Source(*fields["source"]), dict(fields["values"]))


class MessageText(TypeDecorator[str]):
    """For a column."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else dumps(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else loads(value)


@lru_cache(maxsize=8192)
def _loaded_in(language: Language, stored: str) -> str:
    """A class's records repeat the same few sentences."""
    return loads(stored)


def _field(stored: str) -> str:
    is_json = not isinstance(stored, Message) and stored.startswith(_MARK)
    return _loaded_in(current_language.get(), stored) if is_json else stored


StoredMessage = Annotated[str, PlainValidator(_field), PlainSerializer(dumps)]
"""For a field of a `Record`."""
