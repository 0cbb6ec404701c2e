"""Which column of a log, or of a quiz's export, holds what."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from engines.errors import UserError
from lti_tool.core.spreadsheets import (
    ColumnSpec,
    ColumnUse,
    Kind,
    Overrides,
    Sheet,
    Source,
    headings,
    quizzes,
    read_sheet,
)
from lti_tool.core.spreadsheets.cells import NUMBER, is_date
from lti_tool.core.spreadsheets.columns import heading_key
from lti_tool.core.spreadsheets.reading import require_columns
from lti_tool.features.practice import verdicts

STUDENT = ColumnSpec("student", "id", aliases=("student_id", "user", "user_id", "username", "用户", "学号"))
PROBLEM = ColumnSpec("problem", "id", aliases=("problem_id", "question", "question_id", "题号", "题目编号", "问题"))
_TIME = ColumnSpec("time", "time", aliases=("timestamp", "date", "submit_time", "submitted_at"))
_VERDICT = ColumnSpec("verdict", required=False, aliases=("result", "status", "结果", "状态"))
ATTEMPTS = (
    STUDENT,
    PROBLEM,
    _TIME,
    ColumnSpec("score", "number", required=False, low=0, percent_of="max_score"),
    ColumnSpec("max_score", "number", required=False, low=0),
    _VERDICT,
)
ABOUT_PROBLEMS = (
    ColumnSpec("title", required=False, aliases=("problem_title", "problem_name")),
    ColumnSpec("tags", required=False, aliases=("skill_name", "skill", "topic")),
)
_OF_THE_TRY = re.compile(r"submi|creat|start|answer|\b(?:in date|when|sent)\b|提交")
_COUNTS_TRIES = re.compile(r"(?:order|solution|submission|run|attempt)?id|(?:运行|提交)编号")
_RESOURCES = re.compile(r"memory|\bmem\b|cpu|内存")
# As in Moodle's "Q. 3 /1.00". The total's heading has no number before its maximum.
_MARKED_QUESTION = re.compile(r"(\D{0,12}\d[\w.]{0,5}) ?/ ?(\d+(?:[.,]\d+)?)")
_ROWS_COMPARED = 5_000


@dataclass(frozen=True)
class LogColumns:
    sheet: Sheet
    """With a row for each try."""
    positions: dict[str, int]
    uses: list[ColumnUse]
    notices: list[str] = field(default_factory=list)


def find_columns(source: Source, overrides: Overrides, match_by: str = "") -> LogColumns:
    """A quiz's export names each student in several ways, and `match_by` says which is wanted."""
    sheet = read_sheet(source, ATTEMPTS, overrides)
    chosen = sheet.chosen(overrides, [each.name for each in (*ATTEMPTS, *ABOUT_PROBLEMS)])
    found = sheet.positions([*ATTEMPTS, *ABOUT_PROBLEMS], chosen)
    if PROBLEM.name not in found and (questions := _quiz_questions(sheet, chosen)):
        return _from_quiz(sheet, questions, chosen, match_by)
    if PROBLEM.name not in found and sum(bool(re.fullmatch(r"(?i)response \d+", each)) for each in sheet.header):
        raise UserError(f"{sheet.name} has a quiz's responses, but no marks for them. Download its Grades report.")
    free = [place for place in range(len(sheet.header)) if place not in chosen]
    if _VERDICT.name not in chosen.values():
        _choose_result(sheet, free, found)
    reasons: dict[int, str] = {}
    notices: list[str] = []
    if _TIME.name not in chosen.values() and found.keys() >= {STUDENT.name, PROBLEM.name}:
        reasons, notices = _choose_time(sheet, free, found)
    required = ATTEMPTS if not notices else [each for each in ATTEMPTS if each is not _TIME]
    require_columns(sheet.name, sheet.header, len(sheet.above), required, found)
    uses = sheet.uses(chosen | {place: name for name, place in found.items()}, reasons)
    if _TIME.name not in found:
        found[_TIME.name] = sheet.add(pl.Series(sheet.rows).cast(pl.String))
    elif (clock := _clock_beside(sheet, free, found[_TIME.name])) is not None:
        uses = sheet.uses(chosen | {place: name for name, place in found.items()} | {clock: _TIME.name}, reasons)
        found[_TIME.name] = sheet.add(sheet.column(found[_TIME.name]) + " " + sheet.column(clock).fill_null(""))
    if _VERDICT.name in found and {"solutionid", "indate"} <= set(map(heading_key, sheet.header)):
        codes = {str(code): verdict for code, verdict in verdicts.NUMBERED.items()}
        found[_VERDICT.name] = sheet.add(sheet.column(found[_VERDICT.name]).replace(codes))
    return LogColumns(sheet, found, uses, notices)


def _named(sheet: Sheet, free: list[int], *names: str) -> list[int]:
    """The columns with these headings, in the order of the names."""
    return [place for name in names for place in free if heading_key(sheet.header[place]) == heading_key(name)]


def _choose_result(sheet: Sheet, free: list[int], found: dict[str, int]) -> None:
    def known(place: int) -> float:
        sample = sheet.sample(place)
        return round(sum(bool(verdicts.outcome(each)) for each in sample) / (len(sample) or 1), 1)

    named = _named(sheet, free, _VERDICT.name, *_VERDICT.aliases)
    if not named and "score" not in found:
        if correct := _named(sheet, free, "correct", "is_correct"):
            found["score"] = correct[0]
            return
        named = [place for place in free if place not in found.values() and known(place) >= 0.8]
    if named:
        found[_VERDICT.name] = max(named, key=known)


def _choose_time(sheet: Sheet, free: list[int], found: dict[str, int]) -> tuple[dict[int, str], list[str]]:
    """Judges head a program's run time "time" too. Gives the reason for leaving that out, and any notice."""
    headed, words = found.get(_TIME.name), [headings.words_of(each) for each in sheet.header]
    if headed is not None and sheet.kinds[headed] is Kind.TIME:
        return {}, []
    times = [place for place in free if sheet.kinds[place] is Kind.TIME]
    likely = _named(sheet, times, *_TIME.aliases) or [place for place in times if _OF_THE_TRY.search(words[place])]
    reasons = {}
    if headed is not None:
        measured = sheet.kinds[headed] is Kind.DURATION and not _is_clock(sheet, headed)
        measured = words[headed] == _TIME.name and (measured or _is_run_time(sheet, found, words))
        if not measured and (not likely or _refines(sheet, found, likely[0])):
            return {}, []
        reasons[found.pop(_TIME.name)] = "holds run times" if measured else "does not give the order of the tries"
    if len(times) > 1 and not likely:
        raise UserError(
            f"{sheet.name}: the time of the try could be in column {' or '.join(map(sheet.label, times))}. "
            'Head the right one "timestamp".'
        )
    counters = [place for place in free if _COUNTS_TRIES.fullmatch(heading_key(sheet.header[place]))]
    counters = [place for place in counters if all(map(str.isdecimal, sheet.sample(place)))]
    if best := likely or times or counters:
        found[_TIME.name] = best[0]
    elif reasons:
        return reasons, [f"{sheet.name} has run times but no time of the try, so its rows are taken as oldest first."]
    return reasons, []


def _is_run_time(sheet: Sheet, found: Mapping[str, int], words: list[str]) -> bool:
    """Times that follow the rows give an order. Run times stand beside the memory, or peak at the time limit."""
    times = (
        sheet.cells.to_series(found[_TIME.name]).head(_ROWS_COMPARED).str.strip_chars().cast(pl.Float64, strict=False)
    )
    if any(map(_RESOURCES.search, words)):
        rising = len(times) > 9 and times.n_unique() > len(times) / 2
        return not (rising and (times.is_sorted() or times.is_sorted(descending=True)))
    if _VERDICT.name not in found or times.null_count() or times.is_sorted() or times.is_sorted(descending=True):
        return False
    results = sheet.cells.to_series(found[_VERDICT.name]).head(_ROWS_COMPARED).fill_null("")
    late = results.str.contains(r"(?i)^\s*(tle?\b|time.?limit)|超时|时间超限").to_numpy()
    return bool(2 < late.sum() < len(late) and times.to_numpy()[late].min() >= times.to_numpy()[~late].max())


def _refines(sheet: Sheet, found: Mapping[str, int], dates: int) -> bool:
    """Whether the numbers headed "time" put each student's tries in an order that the dates bear out."""
    places = {"student": found[STUDENT.name], "time": found[_TIME.name], "date": dates}
    rows = pl.DataFrame({name: sheet.cells.to_series(place).head(_ROWS_COMPARED) for name, place in places.items()})
    rows = rows.with_columns(pl.col("time").str.strip_chars().cast(pl.Float64, strict=False))
    if rows["time"].null_count() or rows.select("student", "time").is_duplicated().mean() > 0.5:  # type: ignore[operator]
        return False
    # Dates need not be read for this: in the right order, the rows of one date lie together.
    rows = rows.sort("student", "time", "date")
    together = rows.select(pl.struct("student", "date").rle_id().n_unique()).item() == rows.n_unique(
        ["student", "date"]
    )
    return bool(together) and not any(":" in each or each.isdecimal() for each in sheet.sample(dates))


def _is_clock(sheet: Sheet, place: int) -> bool:
    sample = sheet.sample(place)
    return bool(sample) and all(re.fullmatch(r"(?i)\d\d?:\d\d(:\d\d)?( ?[ap]m)?", each) for each in sample)


def _clock_beside(sheet: Sheet, free: list[int], dates: int) -> int | None:
    """The time of day, where it has a column of its own."""
    clocks = [place for place in _named(sheet, free, _TIME.name) if place != dates and _is_clock(sheet, place)]
    return clocks[0] if clocks and all(is_date(each) and ":" not in each for each in sheet.sample(dates)) else None


def _quiz_questions(sheet: Sheet, chosen: Mapping[int, str]) -> dict[int, quizzes.QuizQuestion]:
    """By the position of the points earned."""
    questions = {each.position + 1: each for each in quizzes.numbered_questions(sheet.header)} or {
        place: quizzes.QuizQuestion(place, match[1].strip(), "", match[2])
        for place, heading in enumerate(sheet.header)
        if (match := _MARKED_QUESTION.fullmatch(heading))
    }
    return {
        place: each
        for place, each in questions.items()
        if re.search("[1-9]", each.maximum) and place not in chosen and each.position not in chosen
    }


def _from_quiz(
    sheet: Sheet, questions: Mapping[int, quizzes.QuizQuestion], chosen: Mapping[int, str], match_by: str
) -> LogColumns:
    asked = {*questions, *(each.position for each in questions.values())}
    others = [place for place in range(len(sheet.header)) if place not in chosen and place not in asked]
    students = [place for place, role in chosen.items() if role == STUDENT.name] or _students(sheet, others, match_by)
    times = [place for place, role in chosen.items() if role == _TIME.name]
    times = times or [place for place in others if sheet.kinds[place] is Kind.TIME]
    if not len(sheet.rows):
        raise UserError(f"{sheet.name} has no attempts under its header.")
    if not students:
        raise UserError(f"{sheet.name} does not say who answered. Export a quiz that is not anonymous.")
    who = pl.select(pl.concat_str([sheet.column(place) for place in students], separator=" ", ignore_nulls=True))
    who_cells, when = who.to_series().replace("", None), pl.Series(sheet.rows).cast(pl.String)
    if times:
        # The end of an attempt if it has one. A row of averages has no time at all.
        dated = [
            (cells := sheet.column(place)).set(~cells.str.contains(r"\d").fill_null(False), None) for place in times
        ]
        when = pl.select(pl.coalesce(dated[::-1])).to_series()
    parts = []
    for place, question in questions.items():
        points, maximum = sheet.column(place), float(question.maximum.replace(",", "."))
        earned = points.str.replace(",", ".").cast(pl.Float64, strict=False)
        answered = sheet.column(question.position).is_not_null() | (earned > 0)
        # Words stand where a question waits for marking, and a dash where it was not answered.
        waiting = points.str.contains(r"\p{L}") & ~points.str.contains(f"^{NUMBER.pattern}$")
        part = pl.DataFrame({"row": sheet.rows, "student": who_cells, "time": when}).with_columns(
            problem=pl.lit(question.id),
            title=pl.lit(question.text),
            score=(earned / maximum).clip(0, 1).cast(pl.String),
            verdict=pl.when(waiting).then(pl.lit("pending")),
        )
        parts.append(part.filter((answered & earned.is_not_null() | waiting) & when.is_not_null()))
    tries = pl.concat(parts).sort("row", maintain_order=True)
    long = Sheet.of(sheet.name, tries.drop("row").to_dict(), tries["row"].to_numpy().astype(np.int64))
    roles = dict.fromkeys(students, STUDENT.name) | dict.fromkeys(times, _TIME.name)
    roles |= {each.position: "problem" for each in questions.values()} | dict.fromkeys(questions, "score")
    return LogColumns(long, {name: place for place, name in enumerate(long.header)}, sheet.uses({**chosen, **roles}))


def _students(sheet: Sheet, places: list[int], match_by: str) -> list[int]:
    """The columns that, joined, name a student."""

    def holding(*kinds: Kind) -> list[int]:
        return [place for place in own if sheet.kinds[place] in kinds]

    own = [place for place in places if not re.search(r"section|group", headings.words_of(sheet.header[place]))]
    addresses, ids = holding(Kind.ADDRESS)[:1], holding(Kind.ID)
    # Names come first, and where they take two columns the surname leads.
    names = [place for place in holding(Kind.NAME, Kind.LABEL) if place < 2][::-1]
    if len(names) == 2 and re.search("first|given", headings.words_of(sheet.header[0])):
        names.reverse()
    by = {"name": names, "id": ids[:1], "account": addresses or ids[1:2]}
    return by.get(match_by) or addresses or ids[:1] or names
