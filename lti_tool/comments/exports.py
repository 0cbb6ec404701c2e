"""Moodle's Feedback export and Canvas's student analysis: a row for each response, a column for each question.

Their fixed headings are translated, so they are told by their shape. Names, ids, groups, times and order are dropped.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

Grid = list[list[str]]

_CANVAS_QUESTION = re.compile(r"\d+: (.*)", re.DOTALL)
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?%?")
# As in "Monday, 2 March 2026, 10:15 AM": a year, a word and a time.
_MOODLE_DATE = re.compile(r"(?=.*\d{4})(?=.*[^\W\d_]{3})(?=.*\d[:.]\d\d).{12,60}")
_MOST_CHOICES = 8
_TOP_ROWS = 10


@dataclass(frozen=True)
class Response:
    key: str
    """Made from the answers alone."""
    answers: list[str]
    ratings: list[str]


@dataclass(frozen=True)
class Export:
    questions: list[str]
    skipped: list[str]
    """Questions that were answered with numbers or from a list."""
    responses: list[Response]
    escaped: bool
    """Moodle escapes its answers as HTML once more when it exports them."""


def read_export(grid: Grid) -> Export | None:
    """None if the table is neither export."""
    rows = [row for row in grid if any(row)]
    for start, header in enumerate(rows[:_TOP_ROWS]):
        body = [row for row in rows[start + 1 :] if row != header]
        if questions := _canvas_questions(header):
            return _export(questions, body, escaped=False)
        if questions := _moodle_questions(header, body):
            return _export(questions, body, escaped=True)
    return None


def _canvas_questions(header: Sequence[str]) -> dict[int, str]:
    """Each is headed by its id and text, and followed by a column headed by its points."""
    matches = {place: _CANVAS_QUESTION.fullmatch(heading) for place, heading in enumerate(header[:-1])}
    return {place: match[1] for place, match in matches.items() if match and _NUMBER.fullmatch(header[place + 1])}


def _moodle_questions(header: Sequence[str], body: Grid) -> dict[int, str]:
    """They follow the response number in an anonymous export, and the date in a named one."""
    if not header[0] or not any(header[1:]):
        return {}
    if header[0].casefold() == "response number" or _numbers_responses(header[0], [row[0] for row in body]):
        last = 0
    else:
        dates = (place for place in range(1, len(header)) if all(_MOODLE_DATE.fullmatch(row[place]) for row in body))
        last = next(dates, len(header)) if body else len(header)
        if last < len(header) and _MOODLE_DATE.fullmatch(header[last]):
            return {}
    return {place: header[place] for place in range(last + 1, len(header)) if header[place]}


def _numbers_responses(heading: str, cells: Sequence[str]) -> bool:
    """Whether this is "Response number" in another language, rather than some other table's ids."""
    wordy = (len(heading) > 8 or not heading.isascii()) and not heading.casefold().endswith("id")
    return wordy and bool(cells) and set(cells) == {str(number) for number in range(1, len(cells) + 1)}


def _export(questions: dict[int, str], body: Grid, escaped: bool) -> Export:
    counts = {place: Counter(row[place] for row in body if row[place]) for place in questions}
    worded = [place for place, count in counts.items() if not all(map(_NUMBER.fullmatch, count))]
    # An answer that nobody else gave may be the one that matters, so its whole column is kept.
    written = [place for place in worded if len(counts[place]) > _MOST_CHOICES or min(counts[place].values()) == 1]
    written = written or worded
    rated = [place for place in questions if place not in written and counts[place]]

    responses = []
    twins: Counter[str] = Counter()
    for row in body:
        answers, ratings = [row[place] for place in written], [row[place] for place in rated]
        digest = hashlib.blake2b(repr((answers, ratings)).encode(), digest_size=6).hexdigest()
        twins[digest] += 1
        responses.append(Response(f"{digest}-{twins[digest]}", answers, ratings))
    responses.sort(key=lambda response: response.key)
    return Export([questions[place] for place in written], [questions[place] for place in rated], responses, escaped)
