"""Dates in local spellings. A date with no time zone is taken as UTC, so every machine reads it alike."""

import re
from datetime import date

import polars as pl

from engines.messages import _
from lti_tool.core.spreadsheets.values import refuse

_CLOCK = (
    r"(?i)(?<before>上午|下午|오전|오후)?\s*T?(?<hour>\d{1,2}):(?<minute>[0-5]\d)(?::(?<second>[0-6]\d(?:[.,]\d+)?))?"
    r"\s*(?<after>[ap]\.?m\b\.?)?\s*(?:Z\b|UTC|GMT)?\s*(?:(?<sign>[+-])(?<zone_hour>\d\d?):?(?<zone_minute>\d\d)?\b)?"
)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)[.日일]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_NUMBER = r"^[+-]?(\d{1,3}([., ]\d{3})+|\d+)([.,]\d+)?([eE][+-]?\d+)?$"
_EPOCH = date(1970, 1, 1)
_SERIAL_1970, _SERIAL_2000, _SERIAL_2100 = 25_569, 36_526, 73_051
_NOT_A_DATE = _("is not a date. Write every time in the column like 2025-01-31 14:30, or every one as a number.")


def are_dates(cells: pl.Series) -> bool:
    """Whether the column starts with something other than a number."""
    first = cells.drop_nulls().head(1).str.normalize("NFKC")
    return bool((first.str.contains(r"\d\D+\d+\D+\d|\p{L}{3}") & ~first.str.contains(_NUMBER)).any())


def seconds(cells: pl.Series) -> pl.Series:
    """Seconds since 1970."""
    iso = cells.str.replace("T", " ", literal=True).str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False, cache=False)
    if iso.null_count() == cells.null_count() and cells.str.contains(r"^\d{4}").all():
        return iso.dt.epoch("us") / 1e6
    cells = cells.str.normalize("NFKC")
    # A log has few distinct days, so only the clock is read for every row.
    days = cells.str.replace(_CLOCK, " ").str.strip_chars(" ,")
    return _day_numbers(days) * 86_400.0 + _clock_seconds(cells)


def from_serials(numbers: pl.Series) -> pl.Series | None:
    """Seconds since 1970, if these are a spreadsheet's days and times of day since 2000. Whole numbers may be ranks."""
    if numbers.is_between(_SERIAL_2000, _SERIAL_2100).all() and (numbers % 1 > 0).any():
        return ((numbers - _SERIAL_1970) * 86_400).round(3)
    return None


def _clock_seconds(cells: pl.Series) -> pl.Series:
    clock = cells.str.extract_groups(_CLOCK).struct.unnest()

    def part(name: str) -> pl.Series:
        return clock[name].str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)

    hour, half = part("hour"), clock["after"].fill_null(clock["before"])
    refuse(hour > 24, _NOT_A_DATE)
    hour = (hour % 12 + 12 * half.str.contains("(?i)p|下|후").cast(pl.Float64)).fill_null(hour)
    ahead = (part("zone_hour") * 60 + part("zone_minute")) * (1 - 2 * (clock["sign"] == "-").fill_null(False).cast(int))
    return (hour * 60 + part("minute") - ahead) * 60 + part("second")


def _day_numbers(days: pl.Series) -> pl.Series:
    day_first: dict[str, int | None] = {}
    month_first: dict[str, int | None] = {}
    for text in days.drop_nulls().unique(maintain_order=True):
        day_first[text], month_first[text] = _day_first_and_month_first(text)
        if day_first[text] is None and month_first[text] is None:
            refuse(days == text, _NOT_A_DATE)
    one, other = (days.replace_strict(each, return_dtype=pl.Float64) for each in (day_first, month_first))
    if None not in day_first.values() and None not in month_first.values():
        refuse(one != other, _("could have the day or the month first. Write dates year first, like 2025-01-31."))
    if None not in day_first.values():
        return one
    refuse(
        days.is_not_null() & other.is_null(),
        _("has the day first, but other rows have the month first. Use one order."),
    )
    return other


def _day_first_and_month_first(text: str) -> tuple[int | None, int | None]:
    """Days since 1970 if the day is written first, and if the month is."""
    if match := _YEAR_FIRST.fullmatch(text):
        day = _day(*map(int, match.groups()))
    elif match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4]) + 2000 * (len(match[4]) == 2)
        day = _day(year, second, first)
        # Nobody who writes dots puts the month first.
        if match[2] != ".":
            return day, _day(year, first, second)
    else:
        day = _named_day(text)
    return day, day


def _day(year: int, month: int, day: int) -> int | None:
    try:
        return (date(year, month, day) - _EPOCH).days
    except ValueError:
        return None


def _named_day(text: str) -> int | None:
    """A date whose month is a word, in any language."""
    if len(text) > 60 or not re.search(r"[^\W\d]", text):
        return None
    import dateparser

    read = dateparser.parse(text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
    return _day(read.year, read.month, read.day) if read else None
