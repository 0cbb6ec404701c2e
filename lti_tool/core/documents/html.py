"""HTML as the text that a reader sees. All HTML from outside is parsed through `read_html`, which bounds its cost."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from html import unescape
from typing import TypeVar

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from lti_tool.core.documents.errors import Cause, Unreadable
from lti_tool.core.documents.limited import within_limits
from lti_tool.core.documents.lines import tidy_lines

SECONDS, SECONDS_PER_MB = 1.0, 5.0
SPARE_SECONDS = 3.0
"""By how much the pieces of one file or job may together exceed what ordinary HTML of their size takes."""
_ORDINARY_SECONDS, _ORDINARY_SECONDS_PER_MB = 0.005, 1.0
_spare: ContextVar[float] = ContextVar("spare seconds", default=math.inf)
# A tag can at worst make the parser walk or copy all that came before it, so characters times tags bounds its work.
_HARMLESS_WORK, _HARMLESS_LENGTH = 50_000, 5000
_MODEST_WORK = 10_000_000
"""Still parsed once a shared limit is spent, so that one student's answers can't shut out everyone else's."""
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_Result = TypeVar("_Result")

_UNSEEN = "script, style, template, noscript, svg, annotation, rt, rp, [hidden]"
_BLOCKS = (
    "address, article, aside, blockquote, br, caption, dd, details, div, dl, dt, figcaption, figure, footer, "
    "h1, h2, h3, h4, h5, h6, header, hr, li, main, nav, ol, option, p, pre, section, summary, table, td, th, ul"
)
# Unlike a line feed, this is no mere space in the source.
BREAK = "\u2029"


def read_html(html: str, read: Callable[[LexborHTMLParser], _Result]) -> _Result:
    """What a module-level function finds in the parsed page. Raises `Unreadable` if that takes too much."""
    work = len(html) * html.count("<")
    if len(html) <= _HARMLESS_LENGTH and work <= _HARMLESS_WORK:
        return _parse(read, html)
    if _spare.get() <= 0 and work > _MODEST_WORK:
        raise Unreadable(Cause.TOO_LARGE)
    megabytes = len(html) / 2**20

    def charge(used: float) -> None:
        _spare.set(_spare.get() - max(0, used - _ORDINARY_SECONDS - _ORDINARY_SECONDS_PER_MB * megabytes))

    return within_limits(partial(_parse, read), html, SECONDS + SECONDS_PER_MB * megabytes, charge)


@contextmanager
def shared_limit() -> Iterator[None]:
    """Around many pieces of HTML, each of which could otherwise use up a limit of its own."""
    token = _spare.set(SPARE_SECONDS)
    try:
        yield
    finally:
        _spare.reset(token)


def html_text(html: str) -> str:
    """An answer or title as plain text, with a line for each block. It must still be escaped for a page.

    If it can't be parsed, its tags are simply dropped.
    """
    try:
        return read_html(html, visible_text)
    except Unreadable:
        return without_tags(html)


def without_tags(html: str) -> str:
    return "\n".join(tidy_lines([unescape(_TAG.sub(" ", html))]))


def html_links(html: str) -> list[str]:
    """The addresses that a page links to or embeds, in order. There are none if it can't be parsed."""
    try:
        return read_html(html, _links)
    except Unreadable:
        return []


def _links(page: LexborHTMLParser) -> list[str]:
    for node in reversed(page.css(_UNSEEN)):
        node.decompose(recursive=False)
    # Deleting a link's words in an editor can leave the link, which nobody sees.
    shown = (node for node in page.css("a, iframe, embed, object") if node.tag != "a" or _shows_anything(node))
    return [link for node in shown for name in ("href", "src", "data") if (link := node.attributes.get(name))]


def _shows_anything(node: LexborNode) -> bool:
    return bool(node.text().strip() or node.css_first("img"))


def _parse(read: Callable[[LexborHTMLParser], _Result], html: str) -> _Result:
    try:
        return read(LexborHTMLParser(html))
    except SelectolaxError:
        # Every text is valid HTML, so the parser has run out of memory.
        raise Unreadable(Cause.TOO_LARGE) from None


def visible_text(page: LexborHTMLParser) -> str:
    body = page.body
    if body is None:
        return ""
    for node in reversed(body.css(_UNSEEN)):
        node.decompose(recursive=False)
    for node in body.css("pre"):
        node.replace_with(BREAK + node.text().replace("\n", BREAK) + BREAK)
    for node in body.css(_BLOCKS):
        node.insert_before(BREAK)
        node.insert_after(BREAK)
    return "\n".join(tidy_lines(body.text().split(BREAK)))
