"""A file's name and bytes as prose, with a line for each heading or paragraph. `marks` says how those are marked."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath

from lti_tool.core.decoding import decode
from lti_tool.core.documents.captions import captions_text
from lti_tool.core.documents.errors import Cause, Unreadable
from lti_tool.core.documents.html import shared_limit
from lti_tool.core.documents.limited import within_limits
from lti_tool.core.documents.lines import unwrapped
from lti_tool.core.documents.markdown import markdown_html, notebook_html, r_markdown_html
from lti_tool.core.documents.office import docx_text, pptx_text
from lti_tool.core.documents.pdf import MAX_SECONDS, pdf_text
from lti_tool.core.documents.prose import prose
from lti_tool.core.documents.restructured import restructured_text
from lti_tool.core.documents.web_page import web_page_text

READER_VERSION = 2
"""Raise it when a file would give other text than before, and stored material is read again."""
MAX_BYTES = 100 * 2**20
MAX_TEXT = 10 * 2**20
"""Bytes of a file that is all text, and characters of the text that any file gives."""
SECONDS, SECONDS_PER_MB = 5.0, 60.0
_HARMLESS_LENGTH = 5000


def is_readable(name: str) -> bool:
    """Whether files with this name's ending can be read."""
    return _ending(name) in _READERS


# A limit of its own, since a refusal is stored until the document changes and must not depend on the others.
@shared_limit()
def document_text(name: str, data: bytes) -> str:
    """Raises `Unreadable`, with the cause, for a file that gives no text."""
    if not is_readable(name):
        raise Unreadable(Cause.UNSUPPORTED, name)
    if len(data) > MAX_BYTES:
        raise Unreadable(Cause.TOO_LARGE, name)
    try:
        text = _READERS[_ending(name)](data) if data else ""
        if len(text) > MAX_TEXT:
            raise Unreadable(Cause.TOO_LARGE)
        text = prose(text) if len(text) <= _HARMLESS_LENGTH else _limited(prose, text)
    except Unreadable as error:
        raise Unreadable(error.cause, name) from None
    if not text:
        raise Unreadable(Cause.EMPTY, name)
    return text


def _ending(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _limited(convert: Callable[[str], str], source: str) -> str:
    return within_limits(convert, source, min(MAX_SECONDS, SECONDS + SECONDS_PER_MB * len(source) / 2**20))


def _decoded(data: bytes, is_html: bool = False, max_bytes: int | None = None) -> str:
    if len(data) > (max_bytes or MAX_TEXT):
        raise Unreadable(Cause.TOO_LARGE)
    text = decode(data, is_html)
    if text.rstrip("\0").count("\0") > 1 + len(text) / 1000:
        raise Unreadable(Cause.CORRUPT)
    return text.replace("\0", "")


def _plain(data: bytes) -> str:
    return unwrapped(_decoded(data))


def _html(data: bytes) -> str:
    return web_page_text(_decoded(data, is_html=True))


def _converted(convert: Callable[[str], str], data: bytes) -> str:
    return _limited(convert, _decoded(data))


def _through_html(convert: Callable[[str], str], data: bytes) -> str:
    return web_page_text(_converted(convert, data))


def _notebook(data: bytes) -> str:
    # Its outputs hold pictures.
    return web_page_text(_limited(notebook_html, _decoded(data, max_bytes=MAX_BYTES)))


def _latex(data: bytes) -> str:
    from lti_tool.core.documents.latex import latex_text

    return _converted(latex_text, data)


_READERS: dict[str, Callable[[bytes], str]] = {
    ".pdf": pdf_text,
    ".docx": docx_text,
    ".pptx": pptx_text,
    ".txt": _plain,
    ".ipynb": _notebook,
    ".tex": _latex,
    ".rst": partial(_converted, restructured_text),
    **dict.fromkeys((".html", ".htm", ".xhtml"), _html),
    **dict.fromkeys((".md", ".markdown"), partial(_through_html, markdown_html)),
    **dict.fromkeys((".rmd", ".qmd"), partial(_through_html, r_markdown_html)),
    **dict.fromkeys((".srt", ".vtt"), partial(_converted, captions_text)),
}
