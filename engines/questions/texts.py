"""Whether typed text is one of a question's answers."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

import regex

from engines.questions.records import Answer, Match

REGEX_SECONDS = 0.02
_STARS = re.compile(r"(?<!\\)\*+")


def matches(typed: str, answer: Answer, case_sensitive: bool) -> bool:
    """Raises TimeoutError if a teacher's regular expression takes too long."""
    typed, pattern = unicodedata.normalize("NFC", typed), unicodedata.normalize("NFC", answer.text)
    if answer.match is Match.REGEX:
        flags = 0 if case_sensitive else regex.IGNORECASE
        return regex.search(pattern, typed, flags, timeout=REGEX_SECONDS) is not None
    if not case_sensitive:
        typed, pattern = _fold(typed), _fold(pattern)
    if answer.match is Match.WILDCARD:
        return _fits(typed, _between_stars(pattern))
    if answer.match is Match.CLOSE:
        return _is_within(typed, pattern, answer.max_edits)
    return pattern in typed if answer.match is Match.CONTAINS else pattern == typed


def example(answer: Answer) -> str:
    """The answer as a student would type it."""
    return " ".join(_between_stars(answer.text)).strip() if answer.match is Match.WILDCARD else answer.text


@lru_cache(maxsize=256)
def _fold(text: str) -> str:
    """Letter by letter, as PHP does: ß is not SS."""
    if len(folded := text.casefold()) == len(text):
        return folded
    return "".join(next(each for each in (c.casefold(), c.lower(), c) if len(each) == 1) for c in text)


def _between_stars(pattern: str) -> list[str]:
    return [each.replace("\\*", "*") for each in _STARS.split(pattern)]


def _fits(text: str, pieces: list[str]) -> bool:
    """Takes each piece at its first place, which never needs undoing. So no pattern is slow."""
    if len(pieces) == 1:
        return text == pieces[0]
    first, *middle, last = pieces
    at, end = len(first), len(text) - len(last)
    if at > end or not text.startswith(first) or not text.endswith(last):
        return False
    for piece in middle:
        if (found := text.find(piece, at, end)) < 0:
            return False
        at = found + len(piece)
    return True


def _is_within(first: str, second: str, edits: int) -> bool:
    """Levenshtein's distance."""
    if abs(len(first) - len(second)) > edits:
        return False
    row = list(range(len(second) + 1))
    for count, letter in enumerate(first, 1):
        previous, row = row, [count]
        for other, (diagonal, above) in zip(second, pairwise(previous), strict=True):
            row.append(min(diagonal + (letter != other), above + 1, row[-1] + 1))
        if min(row) > edits:
            return False
    return row[-1] <= edits
