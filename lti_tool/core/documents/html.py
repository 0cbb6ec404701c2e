"""HTML as the text that a reader sees."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from lti_tool.core.documents.lines import tidy_lines

_UNSEEN = "script, style, template, noscript, svg, annotation, rt, rp, [hidden]"
_BLOCKS = (
    "address, article, aside, blockquote, br, caption, dd, details, div, dl, dt, figcaption, figure, footer, "
    "h1, h2, h3, h4, h5, h6, header, hr, li, main, nav, ol, option, p, pre, section, summary, table, td, th, ul"
)
# Unlike a line feed, this is no mere space in the source.
_BREAK = "\u2029"
_DEEPEST = 2000
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:br|col|dd|dt|hr|img|input|li|option|p|script|source|style|td|th|tr|wbr)\b)([a-z][\w:-]*)",
    re.IGNORECASE,
)


def html_text(html: str) -> str:
    """Plain text, with a line for each block. It must still be escaped before it goes into a page."""
    body = LexborHTMLParser(_shallow(html)).body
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


def _shallow(html: str) -> str:
    """Parsing takes the square of the depth, so elements that are absurdly deep become line breaks."""
    if html.count("<") <= _DEEPEST:
        return html
    still_open: Counter[str] = Counter()
    depth = 0

    def limited(tag: re.Match[str]) -> str:
        nonlocal depth
        name = tag[2].lower()
        if not tag[1] and depth >= _DEEPEST:
            return "<br"
        change = -min(1, still_open[name]) if tag[1] else 1
        still_open[name] += change
        depth += change
        return tag[0]

    return _NESTING_TAG.sub(limited, html)
