"""Finds the table in a file: its sheet, its separator and its header."""

from collections import Counter
from collections.abc import Mapping, Sequence

from engines.errors import UserError
from lti_tool.core.spreadsheets import delimited, workbooks
from lti_tool.core.spreadsheets.columns import ColumnSpec, header_positions
from lti_tool.core.spreadsheets.sources import Source, unpacked
from lti_tool.core.spreadsheets.table import Table, tidy

Rows = list[list[str]]
_ZIP = b"PK\x03\x04"


class MissingColumn(UserError):
    """The file is a table, but not the one that was expected."""


def read_table(source: Source, columns: Sequence[ColumnSpec]) -> Table:
    """The declared columns of a CSV (also gzipped), TSV or XLSX file. Other columns and blank rows are skipped."""
    name, data = source.name, unpacked(source)
    if data.startswith(_ZIP):
        sheets = workbooks.sheets(name, data)
        tops = {title: rows[: delimited.TOP_ROWS] for title, rows in sheets.items()}
        title, row = _find_header(name, tops, columns)
        header = tops[title][row]
        if twins := [other for other, top in tops.items() if other != title and header in top[:-1]]:
            raise UserError(f'{name} has this table on sheets "{title}" and "{twins[0]}". Keep it on one sheet.')
        cells = delimited.as_frame(sheets[title][row + 1 :], len(header))
    else:
        text = delimited.decoded(name, data)
        tops = {separator: delimited.top_rows(text, separator) for separator in delimited.SEPARATORS}
        separator, row = _find_header(name, tops, columns)
        header = tops[separator][row]
        cells = delimited.cells(name, text, separator, row, len(header))
    return Table(name, header, cells, columns, first_row=row + 2, escaped=not data.startswith(_ZIP))


def read_grid(source: Source) -> Rows:
    """Every cell as trimmed text, for layouts whose columns are not known beforehand. `grid[0]` is row 1.

    Rows are equally long. Of a workbook, this is the sheet with the most rows.
    """
    name, data = source.name, unpacked(source)
    if data.startswith(_ZIP):
        rows: Rows = max(workbooks.sheets(name, data).values(), key=len, default=[])
    else:
        text = delimited.decoded(name, data)
        separator = max(delimited.SEPARATORS, key=lambda each: _regularity(delimited.top_rows(text, each)))
        rows = list(delimited.rows(name, text, separator))
    cells = delimited.as_frame(rows, max(map(len, rows), default=0))
    columns = (tidy(column, escaped=not data.startswith(_ZIP)).fill_null("").to_list() for column in cells)
    return [list(row) for row in zip(*columns, strict=True)]


def _regularity(rows: Rows) -> tuple[float, int]:
    """The share of rows that have the commonest width above one, and that width."""
    widths = Counter(map(len, filter(None, rows)))
    return max(((count / widths.total(), width) for width, count in widths.items() if width > 1), default=(0, 0))


def _find_header(name: str, tops: Mapping[str, Rows], columns: Sequence[ColumnSpec]) -> tuple[str, int]:
    """The sheet or separator, and the row, that name the most columns."""
    required = [column.name for column in columns if column.required]

    regular = {key: _regularity(rows)[0] for key, rows in tops.items()}

    def fit(candidate: tuple[str, int]) -> tuple[int, int, float, int]:
        header = tops[candidate[0]][candidate[1]]
        found = header_positions(header, columns)
        return (
            len(found.keys() & required),
            len(found),
            0 if found else regular[candidate[0]],
            sum(bool(cell.strip()) for cell in header),
        )

    filled = [(key, index) for key, rows in tops.items() for index, row in enumerate(rows) if "".join(row).strip()]
    if not filled:
        raise UserError(f"{name} is empty. It needs a header row with {', '.join(required) or 'column names'}.")
    key, index = max(filled, key=fit)
    header = tops[key][index]
    found = header_positions(header, columns)
    if not found or not found.keys() >= set(required):
        *others, last = [each for each in required if each not in found] or [column.name for column in columns]
        missing = f"columns named {', '.join(others)} and {last}" if others else f"column named {last}"
        seen = ", ".join(cell.strip()[:30] for cell in header[:12] if cell.strip())
        raise MissingColumn(
            f"{name} has no {missing}. Row {index + 1} has: {seen}. Add or rename columns in the header row."
        )
    return key, index
