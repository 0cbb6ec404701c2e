"""Word and PowerPoint files as text."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from lxml import etree

from lti_tool.core.documents.errors import Cause, Unreadable
from lti_tool.core.documents.lines import tidy_lines

MAX_XML_BYTES = 50 * 2**20
MAX_PARTS = 20_000
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, etree.LxmlError)
# The libraries meet a missing or misplaced part with these.
_MISSING_PART = (KeyError, ValueError, AttributeError, TypeError, NotImplementedError)
_NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
}
# Text boxes are stored twice, moved text also at its old place, and hidden text is not shown.
_UNSEEN = etree.XPath(".//mc:Fallback | .//w:moveFrom | .//w:r[w:rPr/w:vanish[not(@w:val)]]", namespaces=_NAMESPACES)
_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}


def docx_text(data: bytes) -> str:
    import docx
    from docx.opc.exceptions import OpcError

    return _text(data, lambda package: iter([docx.Document(package).element.body]), OpcError)


def pptx_text(data: bytes) -> str:
    from pptx.exc import PythonPptxError

    return _text(data, _slides, PythonPptxError)


def _slides(package: io.BytesIO) -> Iterator[Any]:
    import pptx

    for slide in pptx.Presentation(package).slides:
        if slide.element.get("show") not in ("0", "false"):
            yield slide.element
            if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
                yield notes.element


def _text(data: bytes, bodies: Callable[[io.BytesIO], Iterator[Any]], refusal: type[Exception]) -> str:
    if data.startswith(_COMPOUND_FILE):
        # Office keeps an encrypted file in the container of its older formats.
        raise Unreadable(Cause.ENCRYPTED if "EncryptedPackage".encode("utf-16-le") in data else Cause.UNSUPPORTED)
    pieces = []
    try:
        for body in bodies(_xml_only(data)):
            for unseen in _UNSEEN(body):
                unseen.clear()
            # The libraries' own lists of paragraphs miss text boxes, groups, tracked insertions and content controls.
            for node in body.iter("{*}t", *(f"{{*}}{tag}" for tag in _MARKS)):
                pieces.append(_MARKS.get(etree.QName(node).localname) or node.text or "")
    except (refusal, *_DAMAGE, *_MISSING_PART):
        raise Unreadable(Cause.CORRUPT) from None
    return "\n".join(tidy_lines("".join(pieces).splitlines()))


def _xml_only(data: bytes) -> io.BytesIO:
    """The package with its media emptied. No more than the limit is unpacked, whatever its index claims."""
    result, room = io.BytesIO(), MAX_XML_BYTES
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(result, "w") as copy:
        if len(source.infolist()) > MAX_PARTS:
            raise Unreadable(Cause.TOO_LARGE)
        for part in {part.filename: part for part in source.infolist()}.values():
            content = b""
            if part.flag_bits & 1:
                raise Unreadable(Cause.ENCRYPTED)
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise Unreadable(Cause.CORRUPT)
            if part.filename.lower().endswith((".xml", ".rels")):
                room -= part.file_size
                if room < 0:
                    raise Unreadable(Cause.TOO_LARGE)
                with source.open(part) as stream:
                    content = stream.read(part.file_size)
            copy.writestr(part.filename, content)
    return result
