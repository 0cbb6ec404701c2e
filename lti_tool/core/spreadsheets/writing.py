"""Tables that open correctly in Excel, and in which no text can become a formula."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import polars as pl
from numpy.typing import NDArray

from engines.errors import UserError
from lti_tool.core.spreadsheets.formulas import escape_formulas
from lti_tool.core.spreadsheets.xlsx import workbook_bytes

Format = Literal["csv", "tsv", "xlsx"]
Columns = Mapping[str, Sequence[object] | NDArray[Any]]
"""Values by heading. None and NaN are written as blanks, and booleans as 1 and 0."""

MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv; charset=utf-8",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_CONVERTED = r"^(0[0-9]+|[0-9]{12,}|[0-9]+[eE][+-]?[0-9]+|[0-9]+\.[0-9]*0|[0-9]{1,2}[-/][0-9]{1,2})$"
_CELL_CHARACTERS = 32_767


def output_format(path: Path) -> Format:
    """The format that the name asks for. Call it before long work, to refuse a hopeless path early."""
    suffix = path.suffix.lower()
    if suffix in {".xls", ".ods", ".gz", ".zip", ".json", ".pdf"}:
        raise UserError(f"Cannot write {path.name}. End its name with .csv, .tsv or .xlsx.")
    if path.is_dir():
        raise UserError(f"Cannot write {path}: it is a folder. Name a file, such as {path / 'results.xlsx'}.")
    if not path.parent.is_dir():
        raise UserError(f"Cannot write {path}: there is no folder {path.parent}.")
    return "xlsx" if suffix == ".xlsx" else "tsv" if suffix == ".tsv" else "csv"


def write_table(path: Path, columns: Columns) -> None:
    data = table_bytes(columns, output_format(path))
    try:
        path.write_bytes(data)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None


def misread_by_excel(columns: Columns) -> str | None:
    """A text, such as the id 007, 1-2 or 1E5, that Excel would turn into another number or a date in a CSV file."""
    for cells in columns.values():
        if len(cells) and isinstance(cells[0], str):
            texts = pl.Series(cells, dtype=pl.String, strict=False)
            if len(found := texts.filter(texts.str.contains(_CONVERTED))):
                return str(found[0])
    return None


def table_bytes(columns: Columns, format: Format = "csv") -> bytes:
    frame = pl.DataFrame([pl.Series(name, cells, strict=False) for name, cells in columns.items()]).with_columns(
        pl.col(pl.Boolean).cast(pl.Int8), pl.col(pl.Float32, pl.Float64).fill_nan(None)
    )
    frame = pl.DataFrame([piece for column in frame for piece in _within_a_cell(column)])
    if format == "xlsx":
        return workbook_bytes(frame)
    frame.columns = pl.select(escape_formulas(pl.lit(pl.Series(frame.columns)))).to_series().to_list()
    file = io.BytesIO()
    # Without the byte-order mark, Excel takes UTF-8 for the local code page.
    frame.with_columns(escape_formulas(pl.col(pl.String)).replace("", None)).write_csv(
        file,
        include_bom=True,
        separator="\t" if format == "tsv" else ",",
        line_terminator="\r\n",
        datetime_format="%Y-%m-%d %H:%M:%S",
    )
    return file.getvalue()


def _within_a_cell(column: pl.Series) -> list[pl.Series]:
    """A text that is too long for Excel goes on in further columns."""
    # Excel counts an emoji twice, and a sign may gain an apostrophe.
    half = _CELL_CHARACTERS // 2
    if column.dtype != pl.String or not (column.str.len_bytes() > half).any():
        return [column]
    lengths = column.str.len_chars().fill_null(0)
    too_long = (lengths + column.str.count_matches(r"[=+\-@\x{10000}-\x{10ffff}]") > _CELL_CHARACTERS).fill_null(False)
    starts = range(half, max(lengths.filter(too_long), default=0), half)
    rest = (column.str.slice(start, half).set(~too_long, None) for start in starts)
    first = column.str.head(half).zip_with(too_long, column)
    return [first, *(piece.alias(f"{column.name} ({number})") for number, piece in enumerate(rest, 2))]
