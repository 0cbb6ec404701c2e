"""The paragraphs in Word's and PowerPoint's XML.

The libraries' own lists of paragraphs miss text boxes, groups, tracked insertions and content controls.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from lxml import etree

from lti_tool.core.documents.fonts import is_monospaced
from lti_tool.core.documents.formulas import inline_symbols
from lti_tool.core.documents.marks import heading, term

NAMESPACES = {
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "p": "http://schemas.openxmlformats.org/presentationml/2006/main",
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
}


def _path(expression: str) -> Any:
    return etree.XPath(expression, namespaces=NAMESPACES)


# Text boxes are stored twice, moved text also at its old place, and hidden text is not shown.
_LEFT_OUT = _path(".//mc:Fallback | .//w:moveFrom | .//w:r[w:rPr/w:vanish[not(@w:val)]] | .//m:oMathPara")
_STYLE = _path("string(w:pPr/w:pStyle/@w:val | w:rPr/w:rStyle/@w:val)")
_IS_TITLE = _path(
    "boolean(w:pPr/w:outlineLvl[@w:val < 9] | ../../p:nvSpPr/p:nvPr/p:ph[@type='title' or @type='ctrTitle'])"
)
_IS_EMPHATIC = _path(
    "boolean(w:rPr/*[self::w:b or self::w:i][not(@w:val='0' or @w:val='false' or @w:val='off')]"
    " | a:rPr[@b='1' or @i='1'])"
)
_FONT = _path("string(w:rPr/w:rFonts/@w:ascii | a:rPr/a:latin/@typeface)")
_HEADING_STYLE = re.compile(r"heading \d|title$")
_NOT_PROSE_STYLE = re.compile(r"toc |\bcode\b|preformatted")
_CHARACTERS = {"br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}
# A Latin font does not apply to these.
_EAST_ASIAN = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]")


class Paragraph(NamedTuple):
    text: str
    is_monospaced: bool


def paragraphs(body: Any, styles: Mapping[str, str]) -> Iterator[Paragraph]:
    """`styles` gives each style's name, in lower case, by its id."""
    for node in _LEFT_OUT(body):
        node.clear()
    for formula in list(body.iter("{*}oMath")):
        symbols = inline_symbols("".join(each.text or "" for each in formula.iter("{*}t")))
        formula.clear()
        etree.SubElement(formula, "t").text = symbols
    held: dict[Any, list[Any]] = {}
    for node in body.iter("{*}t", *(f"{{*}}{tag}" for tag in _CHARACTERS)):
        held.setdefault(next(node.iterancestors("{*}p"), body), []).append(node)
    for paragraph, nodes in held.items():
        style, pieces, is_code = styles.get(_STYLE(paragraph), ""), [], True
        for node in nodes:
            run, text = node.getparent(), _CHARACTERS.get(etree.QName(node).localname) or node.text or ""
            is_emphatic = _IS_EMPHATIC(run) or styles.get(_STYLE(run), "").endswith(("strong", "emphasis"))
            pieces.append(term(text) if is_emphatic else text)
            is_code = is_code and (not text.strip() or (is_monospaced(_FONT(run)) and not _EAST_ASIAN.match(text)))
        if _HEADING_STYLE.match(style) or _IS_TITLE(paragraph):
            yield Paragraph(heading("".join(pieces)), False)
        elif not _NOT_PROSE_STYLE.search(style):
            yield Paragraph("".join(pieces), is_code)
