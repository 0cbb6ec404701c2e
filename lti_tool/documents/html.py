"""HTML as the text that a reader sees."""

from selectolax.lexbor import LexborHTMLParser

from lti_tool.documents.lines import tidy_lines

_UNSEEN = "script, style, template, noscript, svg, annotation, rt, rp, [hidden]"
_BLOCKS = (
    "address, article, aside, blockquote, br, caption, dd, details, div, dl, dt, figcaption, figure, footer, "
    "h1, h2, h3, h4, h5, h6, header, hr, li, main, nav, ol, option, p, pre, section, summary, table, td, th, ul"
)
# Unlike a line feed, this is no mere space in the source.
_BREAK = "\u2029"


def html_text(html: str) -> str:
    """Plain text, with a line for each block. It must still be escaped before it goes into a page."""
    body = LexborHTMLParser(html).body
    if body is None:
        return ""
    for node in reversed(body.css(_UNSEEN)):
        node.decompose(recursive=False)
    for node in body.css("pre"):
        node.replace_with(_BREAK + node.text().replace("\n", _BREAK) + _BREAK)
    for node in body.css(_BLOCKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    return "\n".join(tidy_lines(body.text().split(_BREAK)))
