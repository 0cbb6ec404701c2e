"""Which column of a log, or of a quiz's export, holds what."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from engines.messages import _
from lti_tool.core.spreadsheets import (
    ColumnSpec,
    ColumnUse,
    Kind,
    Overrides,
    Sheet,
    Source,
    UnclearColumns,
    headings,
    read_sheet,
    showing_columns,
)
from lti_tool.core.spreadsheets.cells import is_date, is_number
from lti_tool.core.spreadsheets.columns import heading_key
from lti_tool.core.spreadsheets.reading import require_columns
from lti_tool.features.practice import quiz_exports, verdicts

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
_NAMING = {
    name: re.compile(rf"(?:anon\w* |unique )?(?:{words})(?: ?(?:id|name|no|number|code|slug))?")
    for name, words in (
        (STUDENT.name, "student|user|learner|subject|participant|contestant|handle|author|who|e-?mail"),
        (PROBLEM.name, "problem|question|item|exercise|task|challenge"),
    )
}
_OF_THE_TRY = re.compile(r"submi|creat|spawn|queued|start|first|answer|\b(?:in date|when|sent)\b|提交")
_COUNTS_TRIES = re.compile(r"(?:order|solution|submission|run|attempt)?id|order|(?:运行|提交)编号")
_RESOURCES = re.compile(r"memory|\bmem\b|cpu|内存")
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
    sheet.anonymous, found = False, dict[str, int]()
    with showing_columns(lambda: sheet.uses({place: name for name, place in found.items()} | chosen)):
        if not sheet.positions([PROBLEM], chosen) and (quiz := quiz_exports.tries_in(sheet, chosen, match_by)):
            positions = {name: place for place, name in enumerate(quiz.tries.header)}
            return LogColumns(quiz.tries, positions, sheet.uses(chosen | quiz.roles), quiz.notices)
        found |= sheet.positions([*ATTEMPTS, *ABOUT_PROBLEMS], chosen)
        return _of_log(sheet, chosen, found)


def _of_log(sheet: Sheet, chosen: dict[int, str], found: dict[str, int]) -> LogColumns:
    free = [place for place in range(len(sheet.header)) if place not in chosen]
    _choose_names(sheet, free, found)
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


def _choose_names(sheet: Sheet, free: list[int], found: dict[str, int]) -> None:
    """A heading such as "Anon Student Id" is believed if it has no rival, and its cells repeat as names in a log do."""
    words = [headings.words_of(each) for each in sheet.header]
    for name, pattern in _NAMING.items():
        if name in found:
            continue
        fitting = [
            place
            for place in free
            if pattern.fullmatch(words[place]) and (place not in found.values() or place == found.get("title"))
            if sheet.kinds[place] not in (Kind.EMPTY, Kind.TIME, Kind.DURATION)
            if len(set(sample := sheet.sample(place))) < len(sample) or not 20 < len(sample) == len(sheet.rows)
        ]
        best = [place for place in fitting if headings.asks_id(words[place])] or fitting
        if len(best) == 1:
            found[name] = best[0]
            if found.get("title") == best[0]:
                del found["title"]
        elif best:
            uses = sheet.uses({place: role for role, place in found.items()})
            if name == STUDENT.name:
                problem = _(
                    "{file}: the student could be in column {labels}.", file=sheet.name, labels=sheet.either(best)
                )
            else:
                problem = _(
                    "{file}: the problem could be in column {labels}.", file=sheet.name, labels=sheet.either(best)
                )
            raise UnclearColumns(problem, uses, f"Say which with --column {name}=LETTER.")


def _choose_result(sheet: Sheet, free: list[int], found: dict[str, int]) -> None:
    def known(place: int) -> float:
        sample = sheet.sample(place)
        return round(sum(bool(verdicts.outcome(each)) for each in sample) / (len(sample) or 1), 1)

    named = _named(sheet, free, _VERDICT.name, *_VERDICT.aliases)
    if not named and "score" not in found:
        if correct := _named(sheet, free, "correct", "is_correct", "correctness"):
            found[_VERDICT.name if known(correct[0]) >= 0.8 else "score"] = correct[0]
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
    if headed is None and len(times) > 1:
        # A time that some tries lack, such as that of a step's start, gives no order.
        times = [place for place in times if not _has_gaps(sheet, place)] or times
    likely = _named(sheet, times, *_TIME.aliases) or [place for place in times if _OF_THE_TRY.search(words[place])]
    reasons: dict[int, str] = {}
    if headed is not None:
        measured = sheet.kinds[headed] is Kind.DURATION and not _is_clock(sheet, headed)
        measured = words[headed] == _TIME.name and (measured or _is_run_time(sheet, found, words))
        if not measured and (not likely or _refines(sheet, found, likely[0])):
            return {}, []
        reasons[found.pop(_TIME.name)] = _("holds run times") if measured else _("does not give the order of the tries")
    if len(times) > 1 and not likely:
        uses = sheet.uses({place: role for role, place in found.items()})
        problem = _(
            "{file}: the time of the try could be in column {labels}.", file=sheet.name, labels=sheet.either(times)
        )
        raise UnclearColumns(problem, uses, "Say which with --column time=LETTER.")
    counters = [place for place in free if _COUNTS_TRIES.fullmatch(heading_key(sheet.header[place]))]
    counters = [place for place in counters if all(map(str.isdecimal, sheet.sample(place)))]
    if best := likely or times or counters:
        found[_TIME.name] = best[0]
    elif reasons:
        return reasons, [
            _("{file} has run times but no time of the try, so its rows are taken as oldest first.", file=sheet.name)
        ]
    elif len(set(found.values())) == len(free):
        return {}, [_("{file} has no times, so its rows are taken as oldest first.", file=sheet.name)]
    return reasons, []


def _has_gaps(sheet: Sheet, place: int) -> bool:
    return not sheet.cells.to_series(place).head(_ROWS_COMPARED).fill_null("").str.contains(r"\d").all()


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
    # Where no student has two tries on one date, that shows nothing, and the dates give the order by themselves.
    tested = rows.select("student", "date").is_duplicated().any()
    return bool(together and tested) and not any(":" in each or is_number(each) for each in sheet.sample(dates))


def _is_clock(sheet: Sheet, place: int) -> bool:
    sample = sheet.sample(place)
    return bool(sample) and all(re.fullmatch(r"(?i)\d\d?:\d\d(:\d\d)?( ?[ap]m)?", each) for each in sample)


def _clock_beside(sheet: Sheet, free: list[int], dates: int) -> int | None:
    """The time of day, where it has a column of its own."""
    clocks = [place for place in _named(sheet, free, _TIME.name) if place != dates and _is_clock(sheet, place)]
    return clocks[0] if clocks and all(is_date(each) and ":" not in each for each in sheet.sample(dates)) else None
