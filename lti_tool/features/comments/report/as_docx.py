"""A report as a Word document. Its charts are tables with shaded bars, which can be edited and read aloud."""

import io
import re

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Cm, Pt, RGBColor
from docx.table import Table as WordTable
from docx.text.paragraph import Paragraph

from engines.messages import worded
from lti_tool.core.languages import reader_language
from lti_tool.core.wording import formatted
from lti_tool.features.comments.report.records import Chart, Finding, Report, Table
from lti_tool.features.comments.report.wording import percent, quoted

_INK, _QUIET, _ACCENT, _PALE, _LINE = "18212F", "566174", "1F4FBF", "A9BCE8", "DDE2EA"
_WIDTH = 17.0
_CHART_WIDTHS = (6.0, 8.0, 1.5, 1.5)
_CELL_MARGINS = 0.4
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Points of type, and of space before and after; colour; whether it is bold.
_STYLES = {
    "Normal": (10.5, 0, 5, _INK, False),
    "Title": (22, 0, 4, _INK, True),
    "Subtitle": (11, 0, 8, _QUIET, False),
    "Heading 1": (14, 16, 5, _ACCENT, True),
    "Heading 2": (11, 10, 1, _INK, True),
    "Quote": (10, 1, 3, _INK, False),
    "Detail": (9.5, 0, 3, _QUIET, False),
    "Note": (9, 6, 0, _QUIET, False),
    "Cell": (9.5, 1, 1, _INK, False),
}


def docx_bytes(report: Report) -> bytes:
    document = _blank(report)
    _write(document.add_paragraph(style="Title"), report.title)
    if report.subtitle:
        _write(document.add_paragraph(style="Subtitle"), report.subtitle)
    for section in report.sections:
        _write(document.add_paragraph(style="Heading 1"), section.title)
        for text in section.paragraphs:
            _write(document.add_paragraph(), text)
        for chart in section.charts:
            _add_chart(document, chart)
        for finding in section.findings:
            _add_finding(document, finding)
        if section.table:
            _add_table(document, section.table)
        for text in section.notes:
            _write(document.add_paragraph(style="Note"), text)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _blank(report: Report) -> Document:
    document = docx.Document()
    about, page = document.core_properties, document.sections[0]
    about.title, about.author, about.comments = _NOT_XML.sub(" ", report.title)[:250], "", ""
    for language in document.styles.element.xpath("w:docDefaults//w:lang"):
        language.set(qn("w:val"), reader_language().tag)
        language.set(qn("w:eastAsia"), "zh-CN")
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    for name, (size, before, after, colour, bold) in _STYLES.items():
        if name not in document.styles:
            document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Normal"]
        font, spacing = document.styles[name].font, document.styles[name].paragraph_format
        font.name, font.size, font.bold, font.italic = "Calibri", Pt(size), bold, name == "Quote"
        font.color.rgb = RGBColor.from_string(colour)
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.0
    document.styles["Quote"].paragraph_format.left_indent = Cm(0.6)
    document.styles["Heading 2"].paragraph_format.tab_stops.add_tab_stop(Cm(_WIDTH), WD_TAB_ALIGNMENT.RIGHT)
    footer = page.footer.paragraphs[0]
    footer.style, footer.alignment = "Note", WD_ALIGN_PARAGRAPH.CENTER
    footer.paragraph_format.element.append(_element("fldSimple", instr="PAGE"))
    return document


def _element(name: str, *children: BaseOxmlElement, **attributes: str) -> BaseOxmlElement:
    element = OxmlElement(f"w:{name}", {qn(f"w:{key}"): value for key, value in attributes.items()})
    element.extend(children)
    return element


def _write(paragraph: Paragraph, text: str, bold: bool = False, with_next: bool = False) -> None:
    paragraph.add_run(_NOT_XML.sub(" ", worded(text))).bold = bold or None
    paragraph.paragraph_format.keep_with_next = with_next or None


def _grid(document: Document, rows: int, widths: tuple[float, ...]) -> tuple[WordTable, list[list[Paragraph]]]:
    table = document.add_table(rows, len(widths))
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Cm(width)
    paragraphs, style = [], document.styles["Cell"].style_id
    for row in table.rows:
        row._tr.get_or_add_trPr().append(_element("cantSplit"))
        for cell, width in zip(row.cells, widths, strict=True):
            cell.width = Cm(width)
            # By its id: looking a style up by its name takes milliseconds.
            cell.paragraphs[0]._p.style = style
        paragraphs.append([cell.paragraphs[0] for cell in row.cells])
    return table, paragraphs


def _add_chart(document: Document, chart: Chart) -> None:
    _write(document.add_paragraph(style="Heading 2"), chart.question)
    _write(document.add_paragraph(style="Detail"), chart.sentence, with_next=bool(chart.bars))
    if not chart.bars:
        return
    _, rows = _grid(document, len(chart.bars), _CHART_WIDTHS)
    for bar, (label, drawn, count, share) in zip(chart.bars, rows, strict=True):
        if bar.count:
            fill = _element("shd", val="clear", color="auto", fill=_ACCENT if bar.strong else _PALE)
            drawn._p.get_or_add_pPr().append(fill)
            drawn.paragraph_format.right_indent = Cm((_CHART_WIDTHS[1] - _CELL_MARGINS) * (1 - max(bar.share, 0.01)))
        for paragraph, text in (
            (label, bar.label),
            (drawn, ""),
            (count, formatted(bar.count)),
            (share, percent(bar.share)),
        ):
            _write(paragraph, text, with_next=bar is not chart.bars[-1])
        count.alignment = share.alignment = WD_ALIGN_PARAGRAPH.RIGHT


def _add_finding(document: Document, finding: Finding) -> None:
    heading = document.add_paragraph(style="Heading 2")
    _write(heading, finding.title)
    heading.add_run(f"\t{finding.count_in_words}").bold = False
    if finding.points:
        _write(document.add_paragraph(style="Detail"), finding.points, with_next=bool(finding.approved))
    for quote in finding.approved:
        _write(document.add_paragraph(style="Quote"), quoted(quote))


def _add_table(document: Document, table: Table) -> None:
    widths = (7.0, 10.0) if len(table.head) == 2 else (7.6, 3.1, 3.1, 3.2)
    drawn, rows = _grid(document, len(table.rows) + 1, widths)
    lines = (_element(edge, val="single", sz="4", color=_LINE) for edge in ("bottom", "insideH"))
    drawn._tbl.tblPr.find(qn("w:tblLayout")).addprevious(_element("tblBorders", *lines))
    drawn.rows[0]._tr.get_or_add_trPr().append(_element("tblHeader"))
    for place, (texts, paragraphs) in enumerate(zip((table.head, *table.rows), rows, strict=True)):
        for column, (text, paragraph) in enumerate(zip(texts, paragraphs, strict=True), 1):
            stands_out = place == 0 or (place <= table.strong_rows and column == len(texts))
            _write(paragraph, text, bold=stands_out, with_next=place == 0)
