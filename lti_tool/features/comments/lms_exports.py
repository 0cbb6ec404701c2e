"""What the shape of Moodle's and Canvas's exports tells: where the questions are, and how answers are written."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from lti_tool.core.spreadsheets import Kind, Sheet, delimited, quizzes
from lti_tool.core.spreadsheets.cells import WORDED_DATE, is_number
from lti_tool.features.comments.ratings.tallies import Rating, Ratings, asks_gender_or_age, number_in, tally
from lti_tool.lms.surveys import RatingQuestion

Grid = list[list[str]]
Form = Literal["typed", "escaped", "html"]
"""How an answer is written: as it was typed, with its <, > and & escaped, or as HTML."""

_COUNT = re.compile(r".+: \d+")
_WEIGHTED = re.compile(r"(?s)(.+) \((-?\d{1,9})\)")
_NEVER_IN_ESCAPED_TEXT = r"[<>]|&(?:\s|$)"
_LONGEST_AVERAGE = 16
"""The word "Average" in any language, in bytes."""


@dataclass(frozen=True)
class Layout:
    questions: dict[int, str]
    """The columns that may hold answers, and their wording."""
    form: Form = "typed"
    from_lms: bool = False


def layout_of(sheet: Sheet) -> Layout:
    header = sheet.header
    if numbered := quizzes.numbered_questions(header):
        return Layout({each.position: each.text for each in numbered}, from_lms=True)
    if items := quizzes.item_questions(header):
        return Layout({place: header[place] for place in items}, "html", from_lms=True)
    # Moodle's questions follow the response number in an anonymous export, and the date in a named one.
    times = [place for place, kind in enumerate(sheet.kinds) if kind is Kind.TIME]
    named = bool(times) and times[0] > 1 and all(map(WORDED_DATE.fullmatch, sheet.sample(times[0])))
    named = named and times[0] < len(header) - 1 and Kind.PROSE in sheet.kinds[times[0] :]
    anonymous = header[0].casefold() == "response number"
    questions = dict(list(enumerate(header))[times[0] + 1 if named else anonymous :])
    # "Response number" in another language is longer than a table's own "no" or "row".
    numbers, wordy = sheet.sample(0), len(header[0]) > 8 or not header[0].isascii()
    wordy = wordy and not header[0].casefold().endswith("id") and header[0].casefold() != "respondent"
    translated = wordy and not times and all(map(str.isdecimal, numbers)) and len(set(numbers)) == len(numbers) > 0
    escaped = (named or anonymous or translated) and not any(
        sheet.cells.to_series(place).str.contains(_NEVER_IN_ESCAPED_TEXT).any() for place in questions
    )
    return Layout(questions, "escaped" if escaped else "typed", named or anonymous)


def is_analysis(sheet: Sheet) -> bool:
    """Moodle's Analysis page: a date, two counts and a header, then each question with its answers down column C."""
    top = [[cell.strip() for cell in row] for row in sheet.above if "".join(row).strip()]
    if len(top) < 4 or len(top[3]) < 3 or not all(top[3][:3]) or any(any(row[1:]) for row in top[:3]):
        return False
    return bool(WORDED_DATE.fullmatch(top[0][0])) and all(_COUNT.fullmatch(row[0]) for row in top[1:3])


def read_analysis(name: str, grid: Grid) -> tuple[Sheet, Ratings]:
    """Its written answers, and the counts that it gives for its lists."""
    blocks: list[Grid] = []
    rows = [row for row in grid if any(row)]
    submitted = int(rows[1][0].rpartition(" ")[2])
    for row in rows[4:]:
        if row[0] or row[1] or not blocks:
            blocks.append([])
        blocks[-1].append(row)
    questions, responses, ratings = [], [], []
    for place, block in enumerate(blocks):
        label, question = block[0][:2]
        questions.append(f"({label}) {question}" if label else question)
        # A list's choices, or the word "Average", stand over their figures.
        heading = any(block[0][3:]) or len(block[0][2].encode()) <= _LONGEST_AVERAGE
        counted = heading and 1 < len(block) <= 3 and all(is_number(row[2]) for row in block[1:])
        if counted and any(block[0][3:]) and not asks_gender_or_age(question):
            ratings.append(_listed(questions[-1], block, submitted))
        elif not counted:
            # It does not say which answers go together, so each is a response of its own.
            responses += [[*[""] * place, row[2]] for row in block]
    cells = delimited.as_frame(responses, len(questions))
    sheet = Sheet(name, questions, cells, np.arange(len(responses), dtype=np.int64))
    return sheet, Ratings(submitted, tuple(filter(None, ratings)))


def _listed(question: str, block: Grid, submitted: int) -> Rating | None:
    """A row of choices over a row of counts. Rated choices, such as "Good (5)", are followed by their average."""
    columns = [(label, number_in(count)) for label, count in zip(block[0][2:], block[1][2:], strict=True) if label]
    weighted = [match for label, _ in columns if (match := _WEIGHTED.fullmatch(label))]
    is_rated = len(weighted) == len(columns) - 1 > 1
    labels = [match[1] for match in weighted] if is_rated else [label for label, _ in columns]
    counts = {label: int(count or 0) for label, (_, count) in zip(labels, columns, strict=False)}
    weights = tuple(float(match[2]) for match in weighted) if is_rated else ()
    asked = RatingQuestion(question, tuple(labels), weights, several=sum(counts.values()) > submitted)
    return tally(asked, counts, min(submitted, sum(counts.values())))
