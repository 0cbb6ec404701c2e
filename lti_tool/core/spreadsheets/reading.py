"""Finds the table in a file: its sheet, its separator and its header."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from engines.errors import UserError
from engines.messages import _, ngettext, sentences
from lti_tool.core.spreadsheets import delimited, header_rows, workbooks
from lti_tool.core.spreadsheets.columns import ColumnSpec, header_positions
from lti_tool.core.spreadsheets.header_rows import Rows, filled
from lti_tool.core.spreadsheets.sheet import Overrides, Sheet, tidy
from lti_tool.core.spreadsheets.sources import Source, unpacked
from lti_tool.core.spreadsheets.table import Table

_ZIP = b"PK\x03\x04"


def read_table(source: Source, columns: Sequence[ColumnSpec]) -> Table:
    """The declared columns of a CSV (also gzipped), TSV or XLSX file. Other columns and blank rows are skipped."""
    return Table(_read(source, columns, Overrides(), declared_only=True), columns)


def read_sheet(source: Source, columns: Sequence[ColumnSpec], overrides: Overrides) -> Sheet:
    """Every column of a file that may have the declared ones, or may be laid out in some other way."""
    return _read(source, columns, overrides, declared_only=False)


def read_grid(source: Source, encoding: str | None = None) -> Rows:
    """Every cell as trimmed text, for layouts that are no table. `grid[0]` is row 1.

    Rows are equally long. Of a workbook, this is the sheet with the most rows.
    """
    name, data = source.name, unpacked(source)
    if data.startswith(_ZIP):
        rows: Rows = max(workbooks.sheets(name, data).values(), key=len, default=[])
    else:
        text = _text(name, data, encoding)
        rows = list(delimited.rows(name, text, _separator(text, _tops(text))))
    cells = delimited.as_frame(rows, max(map(len, rows), default=0))
    columns = (tidy(column, escaped=not data.startswith(_ZIP)).fill_null("").to_list() for column in cells)
    return [list(row) for row in zip(*columns, strict=True)]


def _read(source: Source, columns: Sequence[ColumnSpec], overrides: Overrides, declared_only: bool) -> Sheet:
    name, data = source.name, unpacked(source)
    if is_workbook := data.startswith(_ZIP):
        sheets = workbooks.sheets(name, data)
        tops = {title: rows[: delimited.TOP_ROWS] for title, rows in sheets.items()}
    else:
        text = _text(name, data, overrides.encoding)
        tops = _tops(text)
    key, first = _declared_header(name, tops, columns)
    last, found = first, header_positions(tops[key][first], columns)
    required = {column.name for column in columns if column.required}
    if not declared_only and not (len(required) > 1 and found.keys() >= required):
        if not found.keys() >= required or _may_be_an_answer(tops[key], first, columns):
            used = [each for each in tops if any(map(filled, tops[each]))]
            key = max(used, key=lambda title: len(sheets[title])) if is_workbook else _separator(text, tops)
            first = header_rows.first_row(tops[key])
        last = header_rows.last_row(tops[key], first)
    if overrides.header:
        first, last = (row - 1 for row in overrides.header)
        if not 0 <= first <= last < len(tops[key]) or not filled(tops[key][first]):
            raise UserError(f"{name} has no header there. Give rows among its first {len(tops[key])}, such as 1-2.")
    top = tops[key]
    header = header_rows.merged(top[first : last + 1])
    if declared_only:
        require_columns(name, header, first + 1, columns, found)
    if is_workbook:
        if twins := [other for other, rows in tops.items() if other != key and top[first] in rows[:-1]]:
            raise UserError(
                _(
                    '{file} has this table on sheets "{sheet}" and "{other}". Keep it on one sheet.',
                    file=name,
                    sheet=key,
                    other=twins[0],
                )
            )
        cells = delimited.as_frame(sheets[key][last + 1 :], len(header))
    else:
        cells = delimited.cells(name, text, key, last, len(header))
    keep = _written_rows(cells, top[first : last + 1])
    rows = keep.arg_true().to_numpy().astype(np.int64) + last + 2
    return Sheet(name, header, cells if keep.all() else cells.filter(keep), rows, not is_workbook, top[: last + 1])


def require_columns(
    name: str,
    header: Sequence[str],
    row: int,
    columns: Sequence[ColumnSpec],
    found: Mapping[str, object],
) -> None:
    lacking = [column.name for column in columns if column.required and column.name not in found]
    if lacking or not found:
        names = lacking or [column.name for column in columns]
        seen = ", ".join(cell[:30] for cell in header[:12] if cell)
        missing = ngettext(
            "{file} has no column named {names}.",
            "{file} has no columns named {names}.",
            len(names),
            file=name,
            names=names,
        )
        advice = _("Row {row:d} has: {seen}. Add or rename columns in the header row.", row=row, seen=seen)
        raise UserError(sentences(missing, advice))


def _text(name: str, data: bytes, encoding: str | None) -> str:
    if encoding:
        try:
            data = data.decode(encoding).encode()
        except LookupError:
            raise UserError(f'There is no encoding "{encoding}". Try utf-8, windows-1252 or gb18030.') from None
        except UnicodeError:
            raise UserError(
                _("{file} is not in the encoding {encoding}. Try another.", file=name, encoding=encoding)
            ) from None
    return delimited.decoded(name, data)


def _tops(text: str) -> dict[str, Rows]:
    return {separator: delimited.top_rows(text, separator) for separator in delimited.SEPARATORS}


def _separator(text: str, tops: Mapping[str, Rows]) -> str:
    best = max(tops, key=lambda each: _regularity(tops[each]))
    start = text[:20_000].lstrip()
    # One column of sentences has commas too, but a space follows them, and its heading has none.
    is_punctuation = best not in start.partition("\n")[0] and start.count(f"{best} ") > 0.9 * start.count(best)
    fits_no_table = is_punctuation or not any(map(filled, tops[best]))
    return delimited.SEPARATORS[0] if fits_no_table else best


def _regularity(rows: Rows) -> tuple[float, int]:
    """The share of rows that have the commonest width above one, and that width."""
    widths = Counter(map(len, filter(None, rows)))
    return max(((count / widths.total(), width) for width, count in widths.items() if width > 1), default=(0, 0))


def _declared_header(name: str, tops: Mapping[str, Rows], columns: Sequence[ColumnSpec]) -> tuple[str, int]:
    """The sheet or separator, and the row, that name the most columns."""
    required = [column.name for column in columns if column.required]
    regular = {key: _regularity(rows)[0] for key, rows in tops.items()}

    def fit(candidate: tuple[str, int]) -> tuple[int, int, float, int]:
        header = tops[candidate[0]][candidate[1]]
        found = header_positions(header, columns)
        return len(found.keys() & required), len(found), 0 if found else regular[candidate[0]], filled(header)

    candidates = [(key, index) for key, rows in tops.items() for index, row in enumerate(rows) if filled(row)]
    if not candidates:
        raise UserError(
            _(
                "{file} is empty. It needs a header row with {names}.",
                file=name,
                names=", ".join(required) or _("column names"),
            )
        )
    return max(candidates, key=fit)


def _may_be_an_answer(rows: Rows, index: int, columns: Sequence[ColumnSpec]) -> bool:
    """Whether a row that has an expected heading, such as "Feedback", lies inside a table that began above it."""
    row = rows[index]
    if not header_rows.could_be_headings(row):
        return True
    if len(header_positions(row, columns)) > 1 or any(column.name in row for column in columns if column.required):
        return False
    above = [each for each in rows[:index] if filled(each)]
    if above and not filled(rows[index - 1]) and len(above) <= 3:
        return False
    if index and filled(rows[index - 1]) > 1 and not row[0].strip() and rows[index - 1][0].strip():
        return True
    if max(map(filled, rows)) == 1:
        return len(above) > 1 or any("?" in "".join(each) for each in above)
    return any(filled(each) >= max(2, filled(row)) for each in above)


def _written_rows(cells: pl.DataFrame, header: Rows) -> pl.Series:
    """All but blank rows and repeats of the header, which files that were joined end to end have in the middle."""
    # A table that was copied from a chat ends in a row of backticks.
    written, first = r"[^\s`]", cells.to_series(0).fill_null("")
    keep = first.str.contains(written) & ~first.is_in([row[0] for row in header if row])
    # The first column settles nearly every row of a long log.
    unsettled = (~keep).arg_true()
    check = pl.any_horizontal(pl.all().str.contains(written)).fill_null(False)
    for row in (each for each in header if len(each) > 1):
        check &= ~pl.all_horizontal(
            pl.nth(place).fill_null("") == cell for place, cell in enumerate(row[: cells.width])
        )
    return keep.scatter(unsettled, cells[unsettled].select(check).to_series()) if len(unsettled) else keep
