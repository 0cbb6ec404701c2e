"""A page of course material in HTML as marked text."""

from selectolax.lexbor import LexborHTMLParser

from lti_tool.core.documents.formulas import inline_symbols, inline_tex
from lti_tool.core.documents.html import BREAK, read_html, visible_text
from lti_tool.core.documents.marks import CLOSE, HEADING, OPEN, inline_code

_NOT_PROSE = (
    "nav, body > footer, [role=navigation], [role=contentinfo], address, textarea, button, del, s, "
    ".headerlink, .anchor-link, .screenreader-only, .admonition-title, "
    # Code and its output, as highlighters and exported notebooks write them.
    "pre, div.sourceCode, div.highlight, .code_cell, .jp-CodeCell, .cell-output, .cell_output, "
    "math[display=block], .katex-display, .math.display, div.math"
)
_FORMULAS = "math, .katex, mjx-container, img.equation_image"


def web_page_text(html: str) -> str:
    return read_html(html, _marked_text)


def _marked_text(page: LexborHTMLParser) -> str:
    # From the inside out, because a node that has been replaced takes its children with it.
    for node in reversed(page.css(_NOT_PROSE)):
        node.replace_with(BREAK if node.tag in ("pre", "div", "nav", "address") else "")
    for node in reversed(page.css(_FORMULAS)):
        source = node.css_first("annotation")
        tex = source.text() if source else node.attributes.get("data-equation-content")
        node.replace_with(inline_tex(tex) if tex else inline_symbols(node.text()))
    for node in reversed(page.css("code, tt, kbd, samp")):
        node.replace_with(BREAK if node.css_first("br") else inline_code(node.text()))
    for node in page.css("b, strong, i, em, dfn, dt"):
        node.insert_before(OPEN)
        node.insert_after(CLOSE)
    for node in page.css("h1, h2, h3, h4, h5, h6"):
        for line_break in node.css("br"):
            line_break.replace_with(" ")
        if node.first_child:
            node.first_child.insert_before(HEADING)
    return visible_text(page)
