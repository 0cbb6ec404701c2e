"""Word and PowerPoint files as marked text."""

import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from lxml import etree

from lti_tool.core.documents.errors import Cause, Unreadable
from lti_tool.core.documents.fonts import MOSTLY_MONOSPACED
from lti_tool.core.documents.marks import HEADING
from lti_tool.core.documents.office_paragraphs import NAMESPACES, Paragraph, paragraphs

MAX_XML_BYTES = 50 * 2**20
MAX_PARTS = 20_000
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, etree.LxmlError)
# The libraries meet a missing or misplaced part with these.
_MISSING_PART = (KeyError, ValueError, AttributeError, TypeError, NotImplementedError)
_FURNITURE = etree.XPath(
    ".//p:sp[p:nvSpPr/p:nvPr/p:ph[@type='ftr' or @type='hdr' or @type='dt' or @type='sldNum']]", namespaces=NAMESPACES
)


def docx_text(data: bytes) -> str:
    import docx
    from docx.opc.exceptions import OpcError

    with _package(data, OpcError) as package:
        document = docx.Document(package)
        # A style's id depends on Word's language, and its name does not.
        styles = {style.styleId: (style.name_val or "").lower() for style in document.styles.element.style_lst}
        return _without_code(list(paragraphs(document.element, styles)))


def pptx_text(data: bytes) -> str:
    import pptx
    from pptx.exc import PythonPptxError

    with _package(data, PythonPptxError) as package:
        shown = (each for each in pptx.Presentation(package).slides if each.element.get("show") not in ("0", "false"))
        slides = [list(_slide_paragraphs(slide)) for slide in shown]
    # A footer is often an ordinary text box, copied to every slide.
    counts = Counter(text for slide in slides for text in {each.text for each in slide if HEADING not in each.text})
    return _without_code([each for slide in slides for each in slide if counts[each.text] < max(4, 0.8 * len(slides))])


def _slide_paragraphs(slide: Any) -> Iterator[Paragraph]:
    for shape in _FURNITURE(slide.element):
        shape.clear()
    yield from sorted(paragraphs(slide.element, {}), key=lambda each: HEADING not in each.text)
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
        yield from paragraphs(notes.element, {})


def _without_code(found: Sequence[Paragraph]) -> str:
    monospaced = sum(len(each.text) for each in found if each.is_monospaced)
    is_typed = monospaced > MOSTLY_MONOSPACED * sum(len(each.text) for each in found)
    return "\n".join(each.text for each in found if is_typed or not each.is_monospaced)


@contextmanager
def _package(data: bytes, refusal: type[Exception]) -> Iterator[io.BytesIO]:
    if data.startswith(_COMPOUND_FILE):
        # Office keeps an encrypted file in the container of its older formats.
        raise Unreadable(Cause.ENCRYPTED if "EncryptedPackage".encode("utf-16-le") in data else Cause.UNSUPPORTED)
    try:
        yield _xml_only(data)
    except (refusal, *_DAMAGE, *_MISSING_PART):
        raise Unreadable(Cause.CORRUPT) from None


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
