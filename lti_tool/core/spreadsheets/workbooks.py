"""XLSX workbooks as rows of text."""

import html
import io
import re
import zipfile
import zlib
from decimal import Decimal
from typing import Any
from xml.etree import ElementTree

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.spreadsheets.sources import check_bytes, check_shape

_FAR_CELL = re.compile(rb"""r\s*=\s*["'](?:[A-Za-z]{2,}\d|[A-Za-z]?\d{7})""")
_CELL_COLUMN = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)\d""")
_LATE_ROW = re.compile(rb"""\sr\s*=\s*["'][A-Za-z]*(\d{4,})""")
_UNWORKED = re.compile(rb'<c r="([A-Z]+)([1-9]\d{0,6})"(?![^<>]* t="str")[^<>]*><f>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>')
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_PERCENT = "%"
# Quoted or escaped text, padding, and conditions in brackets.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')


def sheets(name: str, data: bytes) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        _check_size(name, archive)
        book, styles, found = CalamineWorkbook.from_filelike(io.BytesIO(data)), _display_formats(archive), {}
        for title in (sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible):
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            xml = _sheet_xml(archive, title)
            _add_uncalculated_formulas(rows, xml)
            if styles:
                _apply_styles(rows, xml, styles)
            found[title] = [[cell if type(cell) is str else _text(cell) for cell in row] for row in rows]
        return found
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, KeyError, ElementTree.ParseError):
        raise UserError(_("{file} is a damaged or locked workbook. Save it again as XLSX or CSV.", file=name)) from None


def _check_size(name: str, archive: zipfile.ZipFile) -> None:
    if "xl/workbook.xml" not in archive.namelist():
        raise UserError(_("{file} is not an XLSX workbook. Save or download the table as XLSX or CSV.", file=name))
    check_bytes(name, sum(member.file_size for member in archive.infolist()))
    # A sheet is read as a full rectangle, so one cell in its far corner would take gigabytes.
    for content in filter(_FAR_CELL.search, map(archive.read, archive.infolist())):
        width = max(map(_column_number, set(_CELL_COLUMN.findall(content))), default=0)
        check_shape(name, max((int(row[:12]) for row in set(_LATE_ROW.findall(content))), default=0), width)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[:8].upper()[::-1]))


def _display_formats(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """The number formats that change what a cell says, by style: 0.75 is shown as 75%, and 7 as 007."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    root = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    styles = {}
    for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        number = style.get("numFmtId", "")
        code = codes.get(number, _BUILT_IN_FORMATS.get(number, "")).partition(";")[0]
        if _PERCENT in _LITERAL.sub("", code):
            styles[b"%d" % index] = _PERCENT
        elif re.fullmatch("0{2,40}", code):
            styles[b"%d" % index] = code
    return styles


def _sheet_xml(archive: zipfile.ZipFile, title: str) -> bytes:
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{part}")) for part in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    sheet = {each.get("name"): each for each in book.iterfind("{*}sheets/{*}sheet")}[title]
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    target = targets[next((value for key, value in sheet.items() if key.endswith("}id")), "")]
    return archive.read("xl/" + target.removeprefix("/").removeprefix("xl/"))


def _add_uncalculated_formulas(rows: list[list[Any]], xml: bytes) -> None:
    """A formula with no saved value is read as its text. Moodle 4.5 writes an answer that starts with = as one."""
    for letters, number, formula in _UNWORKED.findall(xml) if b"</f>" in xml else ():
        rows += ([] for _row in range(len(rows), int(number)))
        row, width = rows[int(number) - 1], _column_number(letters)
        row += [""] * (width - len(row))
        row[width - 1] = "=" + html.unescape(formula.decode(errors="replace"))


def _apply_styles(rows: list[list[Any]], xml: bytes, styles: dict[bytes, str]) -> None:
    """The library gives values alone, so each cell's style is looked up in the sheet's XML."""
    styled = rb'<(?:\w+:)?c(?=[^<>]*\ss="(%b)")[^<>]*\sr="([A-Z]+)(\d{1,7})"' % b"|".join(styles)
    for style, letters, number in re.findall(styled, xml):
        row, position = rows[int(number) - 1 : int(number)], _column_number(letters) - 1
        if row and position < len(row[0]) and type(value := row[0][position]) in (int, float):
            code = styles[style]
            row[0][position] = _text(100 * value) + code if code == _PERCENT else _text(value).zfill(len(code))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # As Excel shows it: 15 digits, and an id typed as 17 is not "17.0".
        text = f"{cell:.15g}"
        return format(Decimal(text), "f") if "e" in text else text
    # An error cell holds its text, such as "#DIV/0!", as its value.
    return str(getattr(cell, "value", cell))
