"""Numbers, flags and ids as people write them. Each function takes a column of tidy text."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from engines.messages import _
from lti_tool.core.spreadsheets.columns import BadCell, ColumnSpec

_NOTHING = ["-", "–", "—", "n/a", "na", "nan", "null", "none"]
_YES = ["true", "t", "yes", "y", "x", "✓", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "sim", "是"]
_NO = ["false", "f", "no", "n", "falsch", "nein", "faux", "non", "falso", "não", "否"]
_TOTAL = r"(?i)^((grand )?totals?|gesamt|summe|totaal|totale|итого|合计|总计|合計):?$"
# As in #DIV/0!, #NAME? and #N/A, and their translations.
_FAILED_FORMULA = r"^#([\p{Lu}/0¡¿_]{3,12}[!?]|N/[AD]|NV)$"
_POINT = r"^[+-]?(\d+|[1-9]\d{0,2}(,\d{3})+)?(\.\d*)?(e[+-]?\d+)?$"
_COMMA = r"^[+-]?(\d+|[1-9]\d{0,2}(\.\d{3})+)?(,\d+)?(e[+-]?\d+)?$"
_EITHER_MARK = _("could have a decimal mark or a thousands separator. Write it as 1234 or as 1.2340.")


def refuse(bad: pl.Series, problem: str) -> None:
    if bad.any():
        raise BadCell(bad.arg_true().to_list(), problem)


def check_formulas(cells: pl.Series) -> None:
    if cells.str.starts_with("#").any():
        refuse(
            cells.str.contains(_FAILED_FORMULA),
            _("is a formula that failed. Correct it in the spreadsheet, or clear it."),
        )


def check_ids(cells: pl.Series) -> None:
    if cells.tail(1).str.contains(_TOTAL).any() and cells.is_unique()[-1]:
        raise BadCell([len(cells) - 1], _("looks like a row of totals. Delete the row."))
    refuse(
        cells.str.contains(r"^\d[.,]\d+E\+\d\d$"),
        _("is a long id that a spreadsheet has rounded. Export the file again, and format that column as text."),
    )


def flags(cells: pl.Series) -> pl.Series:
    words = _plain(cells)
    worded = words.replace(_YES + _NO, ["1"] * len(_YES) + ["0"] * len(_NO))
    read = worded.str.replace(",", ".").cast(pl.Float64, strict=False)
    refuse(words.is_not_null() & ~read.is_in([0.0, 1.0]).fill_null(False), _("is neither yes nor no. Write 1 or 0."))
    return read


class NumberFormat(NamedTuple):
    """The decimal and thousands separators that a table's numbers are seen to use."""

    decimal: str = ""
    """Each of . and , that some cell uses where a thousands separator could not stand."""
    groups_with_points: bool = False


def number_format_of(columns: Iterable[pl.Series]) -> NumberFormat:
    cells = pl.concat([pl.Series(dtype=pl.String), *(each.drop_nulls().unique() for each in columns)])
    found = (mark for mark in ".," if cells.str.contains(rf"\d[{mark}](\d\d?|\d{{4,}}) ?%?$|^-?0[{mark}]\d").any())
    return NumberFormat("".join(found), bool(cells.str.contains(r"\d\.\d{3}[.,]\d").any()))


def numbers(
    cells: pl.Series, column: ColumnSpec, whole: pl.Series | float | None, number_format: NumberFormat
) -> pl.Series:
    """`whole` is what 100% stands for."""
    if column.words and (words := _plain(cells).str.strip_suffix(".")).is_in(column.words).any():
        refuse(
            ~words.is_in(column.words),
            _("is not one of {words}. Use those, or only numbers.", words=", ".join(column.words)),
        )
        return words.cast(pl.Enum(column.words)).to_physical().cast(pl.Float64)
    read = cells.cast(pl.Float64, strict=False)
    may_have_thousands = number_format.decimal == "," and cells.str.contains(".", literal=True).any()
    if read.null_count() > cells.null_count() or read.is_nan().any() or may_have_thousands:
        read = _written_numbers(_plain(cells), column, whole, number_format)
    refuse(read.is_infinite(), _("is not a finite number. Correct it."))
    if math.isfinite(column.high):
        problem = _(
            "is out of range. Write a number that is from {low:g} to {high:g}.", low=column.low, high=column.high
        )
    else:
        problem = _("is out of range. Write a number that is {low:g} or more.", low=column.low)
    refuse(~read.is_between(column.low, column.high), problem)
    return read


def check_shares(cells: pl.Series, read: pl.Series, wholes: pl.Series) -> None:
    """A spreadsheet's cell that has lost its format holds 0.8 for 80%."""
    if (of_percent := wholes.str.ends_with("%")).any():
        bare = of_percent & ~cells.str.ends_with("%") & read.is_between(0, 1, closed="right")
        refuse(bare.fill_null(False), _("could be a share or a percentage. Write it with a % sign, like its maximum."))


def _plain(cells: pl.Series) -> pl.Series:
    """In lower case and ordinary characters, with null for the usual ways to write "no value"."""
    words = cells.str.normalize("NFKC").str.to_lowercase().str.replace("−", "-")
    return words.set(words.is_in(_NOTHING).fill_null(False), None)


def _written_numbers(
    words: pl.Series, column: ColumnSpec, whole: pl.Series | float | None, number_format: NumberFormat
) -> pl.Series:
    percent = words.str.ends_with("%").fill_null(False)
    digits = words.str.strip_suffix("%").str.strip_chars().str.replace_all(r"[ '’](\d{3})", "$1")
    as_point = _read(digits, _POINT, thousands=",", decimal=".")
    as_comma = _read(digits, _COMMA, thousands=".", decimal=",")
    refuse(words.is_not_null() & as_point.is_null() & as_comma.is_null(), _("is not a number. Write one such as 0.5."))

    # 1,234 can be read both ways. The column's limit, its other cells or the other columns may show which is meant.
    unclear = (as_point != as_comma).fill_null(False)
    uses_point = (as_point.is_not_null() & as_comma.is_null()).any()
    uses_comma = (as_comma.is_not_null() & as_point.is_null()).any()
    if not uses_point and not uses_comma:
        uses_point, uses_comma = number_format.decimal == ".", number_format.decimal == ","
        if uses_comma and column.high >= 1000 and not number_format.groups_with_points:
            # Programs write 10.000 for ten, also beside a column that a person typed with commas.
            refuse(unclear & digits.str.contains(".", literal=True), _EITHER_MARK)
    if column.high < 1000:
        comma_meant = as_comma.abs() < as_point.abs()
    else:
        if uses_point == uses_comma:
            ambiguous = unclear if uses_comma else unclear & digits.str.contains(",")
            refuse(ambiguous, _EITHER_MARK)
        comma_meant = unclear & uses_comma
    read = as_comma.zip_with(as_point.is_null() | comma_meant.fill_null(False), as_point)

    if whole is None:
        refuse(percent, _("is a percentage, which this column cannot take. Write a plain number."))
        return read
    return (read * whole / 100).zip_with(percent, read)


def _read(digits: pl.Series, form: str, thousands: str, decimal: str) -> pl.Series:
    bare = digits.str.replace_all(thousands, "", literal=True).str.replace(decimal, ".", literal=True)
    return bare.cast(pl.Float64, strict=False).set(~digits.str.contains(form).fill_null(False), None)
