"""XLSX workbooks as rows of text."""

import io
import re
import zipfile
import zlib
from decimal import Decimal

from engines.errors import UserError
from lti_tool.tables.sources import check_bytes, check_shape

_CELL_COLUMN = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)\d""")
_LATE_ROW = re.compile(rb"""\sr\s*=\s*["'][A-Za-z]*(\d{4,})""")


def sheets(name: str, data: bytes) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_size(name, zipfile.ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            sheet.name: [
                [_text(cell) for cell in row]
                for row in book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False)
            ]
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise UserError(f"{name} is a damaged or locked workbook. Save it again as XLSX or CSV.") from None


def _check_size(name: str, archive: zipfile.ZipFile) -> None:
    if "xl/workbook.xml" not in archive.namelist():
        raise UserError(f"{name} is not an XLSX workbook. Save the table as XLSX or CSV.")
    check_bytes(name, sum(member.file_size for member in archive.infolist()))
    # A sheet is read as a full rectangle, so one cell in its far corner would take gigabytes.
    for member in archive.infolist():
        content = archive.read(member)
        width = max(map(_column_number, set(_CELL_COLUMN.findall(content))), default=0)
        check_shape(name, max((int(row[:12]) for row in set(_LATE_ROW.findall(content))), default=0), width)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[:8].upper()[::-1]))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # As Excel shows it: 15 digits, and an id typed as 17 is not "17.0".
        return format(Decimal(f"{cell:.15g}"), "f")
    return str(cell)
