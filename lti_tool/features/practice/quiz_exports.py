"""A quiz's export, with a row for each attempt and columns for each question, as a row for each try.

An LMS translates its headings, so the layouts are told by their shape.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.spreadsheets import SKIP, Kind, Sheet, headings, quizzes
from lti_tool.core.spreadsheets.cells import NUMBER
from lti_tool.core.spreadsheets.columns import heading_key

_MAXIMUM = r" ?/ ?(\d+(?:[.,]\d+)?)"
# As in Moodle's "Q. 3 /1.00". The total's heading has no number before its maximum.
_MARKED_QUESTION = re.compile(rf"(\D{{0,12}}\d[\w.]{{0,5}}){_MAXIMUM}")
_TOTAL = re.compile(rf"\D{{1,30}}?{_MAXIMUM}")
_NUMBERED = re.compile(r"(\D{0,30}?)(\d{1,4})(\D{0,30})")


class _Question(NamedTuple):
    id: str
    text: str
    score: pl.Series
    """From 0 to 1 in each attempt, and null where it was not answered."""
    waiting: pl.Series
    """Where it has yet to be marked."""
    roles: dict[int, str]


class QuizTries(NamedTuple):
    tries: Sheet
    roles: dict[int, str]
    """Of the export's own columns."""
    notices: list[str]


def tries_in(sheet: Sheet, chosen: Mapping[int, str], match_by: str) -> QuizTries | None:
    """None if it is no quiz's export. One names each student in several ways, and `match_by` says which is wanted."""
    notices: list[str] = []
    found = _with_points(sheet) or _with_items(sheet, notices) or _with_right_answers(sheet, notices)
    if not found:
        return None
    if not len(sheet.rows):
        raise UserError(_("{file} has no attempts under its header.", file=sheet.name))
    questions = [each for each in found if all(chosen.get(place) != SKIP for place in each.roles)]
    if not questions:
        raise UserError(_("Every question of {file} is left out.", file=sheet.name))
    others = [place for place in range(min(found[0].roles)) if place not in chosen]
    students = [place for place, role in chosen.items() if role == "student"] or _students(sheet, others, match_by)
    times = [place for place, role in chosen.items() if role == "time"]
    times = times or [place for place in others if sheet.kinds[place] is Kind.TIME]
    if not students:
        raise UserError(_("{file} does not say who answered. Export a quiz that is not anonymous.", file=sheet.name))
    who = pl.select(pl.concat_str([sheet.column(place) for place in students], separator=" ", ignore_nulls=True))
    who_cells, when = who.to_series().replace("", None), pl.Series(sheet.rows).cast(pl.String)
    if times:
        # The end of an attempt if it has one. A row of averages has no time at all.
        dated = [
            (cells := sheet.column(place)).set(~cells.str.contains(r"\d").fill_null(False), None) for place in times
        ]
        when = pl.select(pl.coalesce(dated[::-1])).to_series()
    attempts = pl.DataFrame({"row": sheet.rows, "student": who_cells, "time": when})
    parts = [
        attempts.with_columns(
            problem=pl.lit(each.id),
            title=pl.lit(each.text),
            score=each.score.cast(pl.String),
            verdict=pl.when(each.waiting).then(pl.lit("pending")),
        ).filter((each.score.is_not_null() | each.waiting) & when.is_not_null())
        for each in questions
    ]
    tries = pl.concat(parts).sort("row", maintain_order=True)
    long = Sheet.of(sheet.name, tries.drop("row").to_dict(), tries["row"].to_numpy().astype(np.int64))
    roles = dict.fromkeys(students, "student") | dict.fromkeys(times, "time")
    return QuizTries(long, roles | {place: role for each in questions for place, role in each.roles.items()}, notices)


def _numbers(cells: pl.Series) -> pl.Series:
    return cells.str.replace(",", ".").cast(pl.Float64, strict=False)


def _marked(sheet: Sheet, question: quizzes.QuizQuestion, place: int, maximum: float) -> _Question:
    points = sheet.column(place)
    earned = _numbers(points)
    answered = sheet.column(question.position).is_not_null() | (earned > 0)
    # Words stand where a question waits for marking, and a dash where it was not answered.
    waiting = points.str.contains(r"\p{L}") & ~points.str.contains(f"^{NUMBER.pattern}$")
    score = (earned / maximum).clip(0, 1).set(~answered.fill_null(False), None)
    roles = {question.position: "problem", place: "score"}
    return _Question(question.id, question.text, score, waiting.fill_null(False), roles)


def _with_points(sheet: Sheet) -> list[_Question]:
    """Moodle's Grades report, and the student analysis of Canvas's classic quizzes."""
    by_points = {each.position + 1: each for each in quizzes.numbered_questions(sheet.header)} or {
        place: quizzes.QuizQuestion(place, match[1].strip(), "", match[2])
        for place, heading in enumerate(sheet.header)
        if (match := _MARKED_QUESTION.fullmatch(heading))
    }
    return [
        _marked(sheet, each, place, float(each.maximum.replace(",", ".")))
        for place, each in by_points.items()
        if re.search("[1-9]", each.maximum)
    ]


def _with_items(sheet: Sheet, notices: list[str]) -> list[_Question]:
    """New Quizzes give the points earned, and what the whole quiz is out of, but no question's own maximum."""
    places = [place for place in quizzes.item_questions(sheet.header) if place + 2 < len(sheet.header)]
    best = {place: _numbers(sheet.column(place + 1)).drop_nulls().max() or 0.0 for place in places}
    questions, shares = [], pl.zeros(len(sheet.rows), eager=True)
    for place, top in best.items():
        item, maximum = sheet.column(place - 2).drop_nulls(), float(str(top))
        if not len(item):
            continue
        shares += sheet.column(place - 2).is_not_null() * maximum
        question = quizzes.QuizQuestion(place, item[0], sheet.header[place], "")
        marked = _marked(sheet, question, place + 1, maximum or 1)
        # An essay that nobody has marked yet has earned 0.
        status = sheet.column(place + 2).str.to_lowercase().str.replace_all(r"[\W_]", "")
        waiting = status.str.contains("notgraded|ungraded|pending|needs|waiting").fill_null(False)
        questions.append(marked._replace(score=marked.score.set(waiting, None), waiting=waiting))
    if questions and not any(best.values()):
        raise UserError(
            _("Nobody earned a point in {file}, so it is a survey or has not been marked yet.", file=sheet.name)
        )
    possible = [place for place, heading in enumerate(sheet.header) if heading_key(heading) == "pointspossible"]
    if questions and not (possible and ((_numbers(sheet.column(possible[-1])) - shares).abs() < 0.01).any()):
        notices.append(
            _(
                "{file} does not say what each question is out of, so the best score on it counts as full marks.",
                file=sheet.name,
            )
        )
    return questions


def _with_right_answers(sheet: Sheet, notices: list[str]) -> list[_Question]:
    """Moodle's Responses report: after the total come each question's text, response and right answer, if ticked."""
    totals = [(place, match) for place, heading in enumerate(sheet.header) if (match := _TOTAL.fullmatch(heading))]
    if len(totals) != 1 or Kind.TIME not in sheet.kinds[: totals[0][0]]:
        return []
    (total, match), by_number = totals[0], defaultdict(list)
    for place in range(total + 1, len(sheet.header)):
        if numbered := _NUMBERED.fullmatch(sheet.header[place]):
            by_number[numbered[2]].append(place)
    pairs = {number: places[-2:] for number, places in by_number.items() if len(places) > 1}
    answers = {number: [_answers(sheet, place) for place in places] for number, places in pairs.items()}
    if not any((given == right).any() for given, right in answers.values()):
        if not by_number and len(sheet.header) > total + 2:
            return []
        raise UserError(
            _(
                "{file} has no marks for each question. Download the quiz's Grades report, with “Marks "
                "for each question”, or its Responses report with “right answer” ticked.",
                file=sheet.name,
            )
        )
    perfect = (_numbers(sheet.column(total)) >= float(match[1].replace(",", "."))).fill_null(False)
    questions, unmarked = [], []
    for number, (given, right) in answers.items():
        if right.null_count() == len(right):
            unmarked.append(number)
            continue
        # A typed answer may be right in other words, as every answer in an attempt with full marks is.
        pair = pl.select(pl.concat_str(right, given, separator="\n")).to_series()
        is_right = (given == right) | pair.is_in(pair.filter(perfect).drop_nulls().to_list())
        roles = dict(zip(pairs[number], ("response", "right answer"), strict=True))
        nobody = pl.repeat(False, len(right), eager=True)
        questions.append(_Question(f"Q. {number}", "", is_right.cast(pl.Float64), nobody, roles))
    notices.append(
        _(
            "{file} has no marks for each question, so a response counts as right if it is the right "
            "answer, and otherwise as wrong. The quiz's Grades report also has part marks, and other "
            "answers that were accepted.",
            file=sheet.name,
        )
    )
    if unmarked:
        notices.append(
            _(
                "{file}: question {numbers} has no right answer, and was left out.",
                file=sheet.name,
                numbers=", ".join(unmarked),
            )
        )
    return questions


def _answers(sheet: Sheet, place: int) -> pl.Series:
    """In a form in which "Paris" equals "paris", and 0.50 equals 0,5. A dash stands for no answer."""
    text = sheet.column(place).replace("-", None).str.to_lowercase().str.replace_all(r"\s+", " ")
    return _numbers(text).cast(pl.String).fill_null(text)


def _students(sheet: Sheet, places: Sequence[int], match_by: str) -> list[int]:
    """The columns that, joined, name a student."""

    def holding(*kinds: Kind) -> list[int]:
        return [place for place in own if sheet.kinds[place] in kinds]

    words = [headings.words_of(each) for each in sheet.header]
    own = [place for place in places if not re.search(r"section|group|item", words[place])]
    addresses, ids = holding(Kind.ADDRESS)[:1], holding(Kind.ID)
    # Names come first, and where they take two columns the surname leads.
    names = [place for place in holding(Kind.NAME, Kind.LABEL) if place < 2][::-1]
    if len(names) == 2 and re.search("first|given", words[0]):
        names.reverse()
    by = {"name": names, "id": ids[:1], "account": addresses or ids[1:2]}
    return by.get(match_by) or addresses or ids[:1] or names
