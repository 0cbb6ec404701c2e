"""Where the questions and answers stand in Moodle's and Canvas's exports of a survey.

Their fixed headings are translated, so they are told by their shape. The columns of names, ids, groups and times are
left behind.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Grid = list[list[str]]

NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?%?")
# As in "Monday, 2 March 2026, 10:15 AM": a year, a word and a time.
MOODLE_DATE = re.compile(r"(?=.{12,60}$)(?=.*\d{4})(?=.*[^\W\d_]{3}).*\d(?:[:.]| ?h ?)\d\d\W*(?:\w{1,4}\W*){0,2}")
_CANVAS_QUESTION = re.compile(r"\d+:(?: |$)(.*)", re.DOTALL)
_COUNT = re.compile(r".+: \d+")
_TOP_ROWS = 10
_LONGEST_AVERAGE = 16
"""The word "Average" in any language, in bytes."""


@dataclass(frozen=True)
class LmsExport:
    questions: list[str]
    responses: Grid
    """An answer to each question."""
    form: Literal["typed", "escaped", "html"]
    """How an answer is written: as it was typed, with its <, > and & escaped, or as HTML."""
    certain: bool = True
    """Otherwise it may be any table whose rows are numbered or dated."""


def read_export(grid: Grid) -> LmsExport | None:
    """None if the table is no export."""
    margin = min((next(place for place, cell in enumerate(row) if cell) for row in grid if any(row)), default=0)
    rows = [row[margin:] for row in grid if any(row)]
    if export := _moodle_analysis(rows):
        return export
    for start, header in enumerate(rows[:_TOP_ROWS]):
        body = [row for row in rows[start + 1 :] if row != header and any(row[1:])]
        if export := _classic_quiz(header, body) or _new_quiz(header, body) or _moodle_responses(header, body):
            return export
    return None


def _columns(questions: dict[int, str], body: Grid) -> tuple[list[str], Grid]:
    return list(questions.values()), [[row[place] for place in questions] for row in body]


def _classic_quiz(header: Sequence[str], body: Grid) -> LmsExport | None:
    """Each question is headed by its id and text, and followed by a column headed by its points, if it has any."""
    questions = {
        place: match[1] or header[place]
        for place, points in enumerate(header[1:])
        if (match := _CANVAS_QUESTION.fullmatch(header[place]))
        and (NUMBER.fullmatch(points) or (not points and place > 1 and any(header[place + 2 :])))
    }
    return LmsExport(*_columns(questions, body), "typed") if questions else None


def _new_quiz(header: Sequence[str], body: Grid) -> LmsExport | None:
    """Each question follows the columns ItemID and ItemType."""
    questions = {place: header[place] for place in range(2, len(header)) if header[place - 1].casefold() == "itemtype"}
    return LmsExport(*_columns(questions, body), "html") if questions else None


def _moodle_responses(header: Sequence[str], body: Grid) -> LmsExport | None:
    """The questions follow the response number in an anonymous export, and the date in a named one."""
    if not header[0] or not any(header[1:]):
        return None
    certain, last = header[0].casefold() == "response number", 0
    if not certain and not _numbers_responses(header[0], [row[0] for row in body]):
        dates = (place for place in range(1, len(header)) if all(MOODLE_DATE.fullmatch(row[place]) for row in body))
        if not body or not (last := next(dates, 0)) or MOODLE_DATE.fullmatch(header[last]):
            return None
        # The name and the groups always come first.
        certain = last > 1
    questions = {place: header[place] for place in range(last + 1, len(header)) if header[place]}
    return LmsExport(*_columns(questions, body), "escaped", certain) if questions else None


def _numbers_responses(heading: str, cells: Sequence[str]) -> bool:
    """Whether this is "Response number" in another language. One group's export has gaps in its numbers."""
    wordy = (len(heading) > 8 or not heading.isascii()) and not heading.casefold().endswith("id")
    return wordy and 0 < len(cells) == len(set(cells)) and all(re.fullmatch(r"[1-9]\d{0,3}", cell) for cell in cells)


def _moodle_analysis(rows: Grid) -> LmsExport | None:
    """The Analysis page's: a date, two counts and a header, then each question with its answers down column C."""
    if len(rows) < 4 or len(rows[0]) < 3 or not all(rows[3][:3]) or any(any(row[1:]) for row in rows[:3]):
        return None
    if not (MOODLE_DATE.fullmatch(rows[0][0]) and all(_COUNT.fullmatch(row[0]) for row in rows[1:3])):
        return None
    blocks: list[Grid] = []
    for row in rows[4:]:
        if row[0] or row[1] or not blocks:
            blocks.append([])
        blocks[-1].append(row)
    questions, answers = [], []
    for block in blocks:
        label, question = block[0][:2]
        questions.append(f"({label}) {question}" if label else question)
        # A list's choices, or the word "Average", stand over their figures.
        heading = any(block[0][3:]) or len(block[0][2].encode()) <= _LONGEST_AVERAGE
        counted = heading and 1 < len(block) <= 3 and all(NUMBER.fullmatch(row[2]) for row in block[1:])
        answers.append([row[2] for row in block[counted:]])
    # It does not say which answers go together, so each is a response of its own.
    blank = [""] * len(questions)
    responses = [[*blank[:place], each, *blank[place + 1 :]] for place, given in enumerate(answers) for each in given]
    return LmsExport(questions, responses, "typed")
