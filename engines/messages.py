"""Sentences for people, kept as data so that each reader gets them in their own language.

`_`, `ngettext` and `pgettext` are gettext's, with the values filled in. Their first arguments must be literals, which
the catalogues are extracted from.
"""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date
from functools import reduce
from gettext import NullTranslations
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


class Source(NamedTuple):
    """A catalogue's entry, in English. With a plural, the value named `count` chooses the form."""

    singular: str
    plural: str | None = None
    context: str | None = None


class Language:
    """English, as the command line writes it. `lti_tool.core.languages` adds the others."""

    def __init__(self) -> None:
        self.translations = NullTranslations()
        self.separators: dict[int, str] = {}
        """For `str.translate`, from English digit grouping and decimal points."""

    def day(self, day: date) -> str:
        return f"{day.day} {day:%B %Y}"

    def listed(self, items: Sequence[str]) -> str:
        return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))

    def word(self, source: Source, values: Mapping[str, Any], escaped: bool = False) -> str:
        if source.plural:
            template = self.translations.ngettext(source.singular, source.plural, values["count"])
        elif source.context:
            template = self.translations.pgettext(source.context, source.singular)
        else:
            template = self.translations.gettext(source.singular)
        return template.format_map({name: self._value(value, escaped) for name, value in values.items()})

    def _value(self, value: Any, escaped: bool) -> Any:
        if isinstance(value, Message):
            value = value.worded_in(self)
        elif hasattr(value, "__html__"):
            return value
        elif isinstance(value, Real):
            return _Number(value, self.separators)
        elif isinstance(value, date):
            return self.day(value)
        elif isinstance(value, list | tuple):
            return self.listed([f"{self._value(each, escaped)}" for each in value])
        elif _RIGHT_TO_LEFT.search(value := str(value)):
            # Isolated, or a name in Arabic would pull the numbers and punctuation round it into its own order.
            value = f"\u2068{value}\u2069"
        return html.escape(value) if escaped else value


@dataclass(frozen=True)
class _Number:
    value: Real
    separators: dict[int, str]

    def __format__(self, spec: str) -> str:
        return format(self.value, spec or ("," if isinstance(self.value, Integral) else ".10g")).translate(
            self.separators
        )


ENGLISH = Language()
current_language: ContextVar[Language] = ContextVar("language", default=ENGLISH)


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    token = current_language.set(language)
    try:
        yield
    finally:
        current_language.reset(token)


class Message(str):
    """The sentence in the language that was current when it was made. It remembers its source and values, so a page
    or an f-string words it again for its own reader. Any other operation on it gives plain text."""

    source: Source
    values: Mapping[str, Any]
    language: Language
    _reworded: tuple[Language | None, str] = (None, "")
    """The latest, since a label that is a constant is shown again and again."""

    def __new__(cls, source: Source, values: Mapping[str, Any]) -> Self:
        language = current_language.get()
        values = {name: str(each) if isinstance(each, Exception) else each for name, each in values.items()}
        message = super().__new__(cls, language.word(source, values))
        message.source, message.values, message.language = source, values, language
        return message

    def worded_in(self, language: Language) -> str:
        if language is self.language:
            return self[:]
        if (latest := self._reworded)[0] is not language:
            latest = self._reworded = language, language.word(self.source, self.values)
        return latest[1]

    def __str__(self) -> str:
        """Itself, so that `str(error)` keeps the data."""
        return self

    def __format__(self, spec: str) -> str:
        return format(worded(self), spec)

    def __html__(self) -> str:
        return html.escape(worded(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.source, self.values)


def worded(text: str) -> str:
    """Plain text in the current language, for a file or JSON."""
    return text.worded_in(current_language.get()) if isinstance(text, Message) else text


def _(text: str, /, **values: Any) -> Message:
    """Numbers, dates and lists among the values are written as the language writes them."""
    return Message(Source(text), values)


def ngettext(singular: str, plural: str, count: int, /, **values: Any) -> Message:
    return Message(Source(singular, plural), {"count": int(count), **values})


def pgettext(context: str, text: str, /, **values: Any) -> Message:
    """For a short text that other languages word differently in different places."""
    return Message(Source(text, context=context), values)


def sentences(*parts: str | None) -> str:
    """One after another, without the empty ones. Chinese puts no space between them."""
    present = [part for part in parts if part]
    return reduce(lambda first, second: _("{first} {second}", first=first, second=second), present) if present else ""
