"""A report as one Excel sheet. Counts and shares are numbers, and all else is text, which can't become a formula."""

import io
import math
from collections.abc import Sequence
from datetime import UTC, datetime

import xlsxwriter

from engines.messages import _, pgettext, worded
from lti_tool.features.comments.report.records import Report, Section
from lti_tool.features.comments.report.wording import quoted

_WIDTHS = (64, 18, 26, 18)
_LINE_HEIGHT = 15
_STYLES: dict[str, dict[str, object]] = {
    "title": {"bold": True, "font_size": 18},
    "section": {"bold": True, "font_size": 14, "font_color": "#1F4FBF", "bottom": 1, "bottom_color": "#1F4FBF"},
    "heading": {"bold": True},
    "text": {},
    "detail": {"font_color": "#566174"},
    "quote": {"italic": True, "indent": 1},
    "count": {"num_format": "#,##0"},
    "share": {"num_format": "0%"},
}


def xlsx_bytes(report: Report) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        sheet = _Sheet(book)
        sheet.line([report.title], "title")
        if report.subtitle:
            sheet.line([report.subtitle], "detail")
        for section in report.sections:
            _add_section(sheet, section)
    return file.getvalue()


class _Sheet:
    def __init__(self, book: xlsxwriter.Workbook) -> None:
        self.row, self._sheet = 0, book.add_worksheet(worded(_("Report")))
        common = {"text_wrap": True, "valign": "top"}
        self._styles = {name: book.add_format(common | style) for name, style in _STYLES.items()}
        for column, width in enumerate(_WIDTHS):
            self._sheet.set_column(column, column, width)
        self._sheet.hide_gridlines(2)
        self._sheet.fit_to_pages(1, 0)

    def line(self, texts: Sequence[str], style: str) -> None:
        """The last text spans the columns that are left."""
        texts, last = [worded(text) for text in texts], len(texts) - 1
        if last < len(_WIDTHS) - 1:
            self._sheet.merge_range(self.row, last, self.row, len(_WIDTHS) - 1, "", self._styles[style])
        for column, text in enumerate(texts):
            self._sheet.write_string(self.row, column, text, self._styles[style])
        # Excel does not fit a row to merged cells.
        widths = (*_WIDTHS[:last], sum(_WIDTHS[last:]))
        lines = max(map(_lines, texts, widths))
        self._sheet.set_row(self.row, lines * _LINE_HEIGHT * (1.7 if style in ("title", "section") else 1))
        self.row += 1

    def count(self, label: str, count: int, share: float, style: str) -> None:
        self._sheet.write_string(self.row, 0, worded(label), self._styles[style])
        self._sheet.write_number(self.row, 1, count, self._styles["count"])
        self._sheet.write_number(self.row, 2, share, self._styles["share"])
        ends = {"min_type": "num", "min_value": 0, "max_type": "num", "max_value": 1}
        bar = {"type": "data_bar", "bar_color": "#A9BCE8", "bar_solid": True, **ends}
        self._sheet.conditional_format(self.row, 2, self.row, 2, bar)
        self.row += 1


def _lines(text: str, width: int) -> int:
    """Wide scripts take three bytes a letter, and twice the room."""
    return sum(
        math.ceil((len(line) + len(line.encode(errors="replace"))) / 2 / width) or 1 for line in text.split("\n")
    )


def _add_section(sheet: _Sheet, section: Section) -> None:
    sheet.row += 1
    sheet.line([section.title], "section")
    for text in section.paragraphs:
        sheet.line([text], "text")
    for chart in section.charts:
        sheet.row += chart is not section.charts[0]
        sheet.line([chart.question], "heading")
        sheet.line([chart.sentence], "detail")
        for bar in chart.bars:
            sheet.count(bar.label, bar.count, bar.share, "text")
    if section.findings:
        sheet.line([_("Topic"), pgettext("survey", "Answers"), _("Share of the written answers")], "detail")
    for finding in section.findings:
        sheet.count(finding.title, finding.count, finding.share, "heading")
        if finding.points:
            sheet.line([finding.points], "detail")
        for quote in finding.approved:
            sheet.line([quoted(quote)], "quote")
    if section.table:
        sheet.line(section.table.head, "heading")
        for row in section.table.rows:
            sheet.line(row, "text")
    for text in section.notes:
        sheet.line([text], "detail")
