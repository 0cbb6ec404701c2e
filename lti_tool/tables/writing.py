"""Tables that open correctly in Excel, and in which no text can become a formula."""

import io
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import polars as pl
from numpy.typing import NDArray

from engines.errors import UserError
from lti_tool.tables.formulas import defused

Format = Literal["csv", "tsv", "xlsx"]
Columns = Mapping[str, Sequence[object] | NDArray[Any]]
"""Values by heading. None and NaN are written as blanks, and booleans as 1 and 0."""

MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv; charset=utf-8",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_SHEET_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767


def output_format(path: Path) -> Format:
    """The format that the name asks for. Call it before long work, to refuse a hopeless path early."""
    suffix = path.suffix.lower()
    if suffix in {".xls", ".ods", ".gz", ".zip", ".json", ".pdf"}:
        raise UserError(f"Cannot write {path.name}. End its name with .csv, .tsv or .xlsx.")
    if not path.parent.is_dir():
        raise UserError(f"Cannot write {path}: there is no folder {path.parent}.")
    return "xlsx" if suffix == ".xlsx" else "tsv" if suffix == ".tsv" else "csv"


def write_table(path: Path, columns: Columns) -> None:
    data = table_bytes(columns, output_format(path))
    try:
        path.write_bytes(data)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None


def table_bytes(columns: Columns, format: Format = "csv") -> bytes:
    frame = pl.DataFrame([pl.Series(name, cells, strict=False) for name, cells in columns.items()]).with_columns(
        pl.col(pl.Boolean).cast(pl.Int8), pl.col(pl.Float32, pl.Float64).fill_nan(None)
    )
    if format == "xlsx":
        return _workbook(frame)
    frame.columns = pl.select(defused(pl.lit(pl.Series(frame.columns)))).to_series().to_list()
    file = io.BytesIO()
    # Without the byte-order mark, Excel takes UTF-8 for the local code page.
    frame.with_columns(defused(pl.col(pl.String)).replace("", None)).write_csv(
        file,
        include_bom=True,
        separator="\t" if format == "tsv" else ",",
        line_terminator="\r\n",
        datetime_format="%Y-%m-%d %H:%M:%S",
    )
    return file.getvalue()


def _workbook(frame: pl.DataFrame) -> bytes:
    import xlsxwriter

    longest = max(
        (max(column.str.len_chars().fill_null(0), default=0) for column in frame.select(pl.col(pl.String))), default=0
    )
    if frame.height > _SHEET_ROWS or longest > _CELL_CHARACTERS:
        raise UserError("This table has more rows, or a longer text, than an Excel sheet can hold. Save it as CSV.")
    file = io.BytesIO()
    options = {"in_memory": True, "remove_timezone": True, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(file, options | {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        # A fixed date, so that the same table gives the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        for place, column in enumerate(frame):
            write = sheet.write_string if column.dtype == pl.String else sheet.write
            sheet.write_string(0, place, column.name, bold)
            for row, cell in enumerate(column, 1):
                if cell is not None:
                    write(row, place, cell)
            sheet.set_column(place, place, min(60, 2 + max(len(str(cell)) for cell in [column.name, *column[:200]])))
        sheet.freeze_panes(1, 0)
    return file.getvalue()
