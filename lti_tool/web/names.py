"""Finding, ordering and telling apart people's names."""

import unicodedata
from collections.abc import Callable, Iterable
from typing import TypeVar

from flask import g, request
from sqlalchemy import func, select

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.web.access import current_course

Row = TypeVar("Row")

_ACCENTS = dict.fromkeys(range(0x300, 0x370))
# Unicode does not take these apart into a letter and an accent.
_PLAIN = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "’": "'"}) | _ACCENTS


def plain(text: str) -> str:
    """Without case and accents, so that "emile" finds "Émile", and he sorts under E."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN)


def searched(rows: Iterable[Row], text_of: Callable[[Row], str]) -> list[Row]:
    """The rows that hold every word in the page's search box, in any order."""
    words = plain(request.args.get("q", "")).replace(",", " ").split()
    return [row for row in rows if not words or _holds_all(plain(text_of(row)), words)]


def _holds_all(text: str, words: Iterable[str]) -> bool:
    return all(word in text for word in words)


def namesakes() -> set[str]:
    """The names that several people in the course share."""
    if "namesakes" not in g:
        names = select(Person.name).filter_by(course_id=current_course().id).group_by(Person.name)
        g.namesakes = set(db.scalars(names.having(func.count() > 1)))
    shared: set[str] = g.namesakes
    return shared
