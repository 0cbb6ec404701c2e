"""Long lists, a page at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import request

Row = TypeVar("Row")
PAGE_SIZE = 50


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: Sequence[Row]
    number: int
    count: int
    total: int

    @property
    def nearby(self) -> list[int]:
        """The page numbers to offer: the ends, and those around this one."""
        return sorted({1, self.count, *range(max(1, self.number - 2), min(self.count, self.number + 2) + 1)})


def page_bounds(total: int, size: int = PAGE_SIZE) -> tuple[int, int, int]:
    """The requested page's number, the number of pages, and its first row, for paging in a query."""
    count = max(1, math.ceil(total / size))
    number = min(max(1, request.args.get("page", 1, type=int)), count)
    return number, count, (number - 1) * size


def page_of(rows: Sequence[Row], size: int = PAGE_SIZE) -> Page[Row]:
    number, count, first = page_bounds(len(rows), size)
    return Page(rows[first : first + size], number, count, len(rows))


def url_with(**changes: str | int | None) -> str:
    """This page's address with some of its query changed. Any change goes back to the first page."""
    query = {**request.args.to_dict(), "page": None, **changes}
    return f"{request.path}?{urlencode({key: value for key, value in query.items() if value not in (None, '')})}"
