"""A table as an Excel workbook. XlsxWriter lays out the sheet, but is too slow for the cells of a large class."""

import io
import re
from datetime import UTC, datetime
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl

from engines.errors import UserError
from engines.messages import _

_SHEET = "xl/worksheets/sheet1.xml"
_SHEET_ROWS = 1_048_575
_WIDEST = 60
_EXCEL_DAY_OF_1970, _MICROSECONDS_A_DAY = 25_569, 86_400e6
# XML can't hold most control characters, and would lose a carriage return (ECMA-376 part 1, 22.9.2.19).
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)
}


def workbook_bytes(frame: pl.DataFrame) -> bytes:
    from xlsxwriter.utility import xl_col_to_name

    if frame.height > _SHEET_ROWS:
        raise UserError(_("This table has more rows than an Excel sheet can hold. Save it as CSV."))
    empty, styles = _with_headings(frame)
    row, letters = (pl.int_range(pl.len()) + 2).cast(pl.String), list(map(xl_col_to_name, range(frame.width)))
    cells = [
        pl.concat_str(pl.lit(f'<c r="{letter}'), row, pl.lit(f'" s="{style}"'), _content(pl.nth(place), kind))
        for place, (letter, style, kind) in enumerate(zip(letters, styles, frame.dtypes, strict=True))
    ]
    rows = pl.concat_str(pl.lit('<row r="'), row, pl.lit('">'), *cells, pl.lit("</row>"), ignore_nulls=True)
    file = io.BytesIO()
    with ZipFile(empty) as source, ZipFile(file, "w") as filled:
        for part in source.infolist():
            data = source.read(part)
            if part.filename == _SHEET and frame.height:
                before, end, after = data.partition(b"</sheetData>")
                last = f'<dimension ref="A1:{letters[-1]}{frame.height + 1}"/>'
                before = re.sub(rb"<dimension [^>]*>", last.encode(), before)
                data = b"".join([before, frame.select(rows.str.join()).item().encode(), end, after])
            filled.writestr(part, data, ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()


def _with_headings(frame: pl.DataFrame) -> tuple[io.BytesIO, list[int]]:
    """The workbook without its rows, and the number of each column's style."""
    import xlsxwriter

    file, styles = io.BytesIO(), []
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        # A fixed date, so that the same table gives the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        # As text, an id keeps its zeros when the cell is edited. Without wrapping, line breaks are not shown.
        text, prose = book.add_format({"num_format": "@"}), book.add_format({"text_wrap": True})
        time = book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
        for position, column in enumerate(frame):
            width = 2 + max(len(str(cell)) for cell in [column.name, *column.head(200)])
            if column.dtype == pl.String:
                styles.append(prose if width > _WIDEST or column.str.contains("\n", literal=True).any() else text)
            else:
                styles.append(time if column.dtype.is_temporal() else None)
            sheet.set_column(position, position, min(_WIDEST, width), styles[-1])
            sheet.write_string(0, position, column.name, bold)
        sheet.freeze_panes(1, 0)
    return file, [each.xf_index if each else 0 for each in styles]


def _content(value: pl.Expr, kind: pl.DataType) -> pl.Expr:
    """What follows a cell's address and style. Null for a blank."""
    if kind.is_temporal():
        time = value.cast(pl.Datetime("us")) if kind == pl.Date else value.dt.replace_time_zone(None)
        return _content(time.dt.epoch("us") / _MICROSECONDS_A_DAY + _EXCEL_DAY_OF_1970, pl.Float64())
    if kind.is_numeric():
        return pl.format("><v>{}</v></c>", pl.when(value.cast(pl.Float64).is_finite()).then(value))
    text = value.cast(pl.String).replace("", None).str.replace_all("(_x[0-9a-fA-F]{4})", "_x005F${1}")
    return pl.format(' t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>', text.str.replace_many(_ESCAPES))
