"""Where the questions stand in a quiz's export. Its fixed headings are translated, so they are told by their shape."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lti_tool.core.spreadsheets.cells import is_number

_NUMBERED = re.compile(r"(\d+):(?: |$)(.*)", re.DOTALL)
# A program that saves the file again may number the repeated headings.
_ITEM_TYPE = re.compile(r"(?i)itemtype(?:\.\d+)?")


class QuizQuestion(NamedTuple):
    position: int
    """Of the answers. The points earned are in the next column."""
    id: str
    text: str
    maximum: str


def numbered_questions(header: Sequence[str]) -> list[QuizQuestion]:
    """As in Canvas: each is headed by its id and text, and followed by a column headed by its points, if it has any."""
    return [
        QuizQuestion(place, match[1], match[2] or header[place], points)
        for place, points in enumerate(header[1:])
        if (match := _NUMBERED.fullmatch(header[place]))
        and (is_number(points) or (not points and place > 1 and any(header[place + 2 :])))
    ]


def item_questions(header: Sequence[str]) -> list[int]:
    """As in Canvas's New Quizzes: each follows the columns ItemID and ItemType."""
    return [place for place in range(2, len(header)) if _ITEM_TYPE.fullmatch(header[place - 1])]
