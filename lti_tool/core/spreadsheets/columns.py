"""What a caller expects of a table, and how a header is matched to it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lti_tool.core.spelling import folded


@dataclass(frozen=True)
class ColumnSpec:
    """A column that the caller expects, and the values that it may hold."""

    name: str
    kind: Literal["text", "id", "number", "flag", "time"] = "text"
    """A time is a number or a date."""
    required: bool = True
    """A required column must be in the header, and filled in every row unless `allow_blank` is set."""
    allow_blank: bool = False
    aliases: tuple[str, ...] = ()
    low: float = -math.inf
    high: float = math.inf
    percent_of: float | str | None = None
    """What 100% stands for: a number, or a number column's name (1 if the file lacks it). None refuses percentages."""
    words: tuple[str, ...] = ()
    """A scale that a number column may use instead, lowest first. Its words are read as 0, 1, 2 and so on."""


class BadCell(Exception):
    """Cells that cannot be read. The table adds the file, row, column and value to the message."""

    def __init__(self, indices: Sequence[int], problem: str) -> None:
        super().__init__(problem)
        self.indices = indices


def bare_id(name: str) -> str:
    """A comparison key that is equal for 007, 7 and 7.0, since other programs rewrite ids so."""
    return name.removesuffix(".0").lstrip("0")


def heading_key(heading: str) -> str:
    """A comparison key that is equal for "Max score", " max_score" and "MAX-SCORE"."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", folded(heading))


def header_positions(header: Sequence[str], columns: Sequence[ColumnSpec]) -> dict[str, list[int]]:
    """Where each column stands in the header. Its own name wins over its aliases, and so does another column's."""
    by_key: dict[str, list[int]] = {}
    for position, heading in enumerate(header):
        by_key.setdefault(heading_key(heading), []).append(position)
    names = {heading_key(column.name) for column in columns}
    found = {}
    for column in columns:
        keys = [heading_key(column.name), *(key for key in map(heading_key, column.aliases) if key not in names)]
        if key := next((key for key in keys if key in by_key), None):
            found[column.name] = by_key[key]
    return found
