"""A file's name and bytes as plain text, with a line for each heading or paragraph."""

import codecs
import re
from collections.abc import Callable
from pathlib import PurePosixPath

from bs4 import UnicodeDammit

from lti_tool.core.documents.errors import Cause, Unreadable
from lti_tool.core.documents.html import page_text
from lti_tool.core.documents.lines import unwrapped
from lti_tool.core.documents.office import docx_text, pptx_text
from lti_tool.core.documents.pdf import pdf_text

MAX_BYTES = 100 * 2**20
MAX_TEXT = 10 * 2**20
"""Bytes of a Markdown, HTML or text file, and characters of the text that any file gives."""

_FRONT_MATTER = re.compile(r"\A--- *\n\w+:.*?\n--- *\n", re.DOTALL)


def is_readable(name: str) -> bool:
    """Whether files with this name's ending can be read."""
    return _ending(name) in _READERS


def document_text(name: str, data: bytes) -> str:
    """Raises `Unreadable`, with the cause, for a file that gives no text."""
    if not is_readable(name):
        raise Unreadable(Cause.UNSUPPORTED, name)
    if len(data) > MAX_BYTES:
        raise Unreadable(Cause.TOO_LARGE, name)
    try:
        text = _READERS[_ending(name)](data) if data not in (b"", codecs.BOM_UTF8) else ""
    except Unreadable as error:
        raise Unreadable(error.cause, name) from None
    if not text or len(text) > MAX_TEXT:
        raise Unreadable(Cause.TOO_LARGE if text else Cause.EMPTY, name)
    return text


def _ending(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _decoded(data: bytes, is_html: bool = False) -> str:
    if len(data) > MAX_TEXT:
        raise Unreadable(Cause.TOO_LARGE)
    text = UnicodeDammit(data, user_encodings=["utf-8"], is_html=is_html).unicode_markup or ""
    if text.rstrip("\0").count("\0") > 1 + len(text) / 1000:
        raise Unreadable(Cause.CORRUPT)
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def _plain(data: bytes) -> str:
    return unwrapped(_decoded(data))


def _html(data: bytes) -> str:
    return page_text(_decoded(data, is_html=True))


def _markdown(data: bytes) -> str:
    from markdown_it import MarkdownIt

    return page_text(MarkdownIt().enable("table").render(_FRONT_MATTER.sub("", _decoded(data))))


_READERS: dict[str, Callable[[bytes], str]] = {
    ".pdf": pdf_text,
    ".docx": docx_text,
    ".pptx": pptx_text,
    ".md": _markdown,
    ".markdown": _markdown,
    ".html": _html,
    ".htm": _html,
    ".xhtml": _html,
    ".txt": _plain,
}
