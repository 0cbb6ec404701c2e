"""Reads an uploaded bank, finding its format from its contents."""

import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from engines.errors import UserError
from engines.messages import _, sentences
from lti_tool.core.decoding import decode
from lti_tool.core.documents.errors import Unreadable
from lti_tool.core.documents.limited import within_limits
from lti_tool.core.question_banks import aiken, gift, limits
from lti_tool.core.question_banks.limits import MAX_BYTES, Refused
from lti_tool.core.question_banks.moodle_xml import read_moodle_xml
from lti_tool.core.question_banks.qti import Package, read_qti
from lti_tool.core.question_banks.records import Bank

_Source = TypeVar("_Source")
_FORMATS = _("Export the questions as Moodle XML, GIFT, Aiken or a Canvas QTI package.")
_ROOT = re.compile(
    r"(?:\s|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<(?:\w+:)?(quiz|question|questestinterop)\b", re.DOTALL
)
# XML forbids these, and text pasted from a word processor has them.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufdd0-\ufdef\ufeff\ufffe\uffff]")


def read_bank(content: bytes, file_name: str = _("The file")) -> Bank:
    """Raises `UserError` if nothing can be made of the file. It can take half a minute, so it belongs in a job."""
    try:
        if len(content) > MAX_BYTES:
            raise Refused(_("It is over {size} MB. Export fewer questions at a time.", size=MAX_BYTES // limits.MB))
        return read_apart(_read, content)
    except Refused as refusal:
        raise UserError(sentences(_("{name} was not imported.", name=file_name), str(refusal))) from None


def read_apart(read: Callable[[_Source], Bank], source: _Source) -> Bank:
    """Runs a module-level reader in a process with limits on its time and memory."""
    try:
        result = within_limits(partial(_or_refusal, read), source, limits.MAX_SECONDS)
    except Unreadable:
        raise Refused(_("Reading it takes too much time or memory. Export fewer questions at a time.")) from None
    if isinstance(result, str):
        raise Refused(result)
    return result


def _or_refusal(read: Callable[[_Source], Bank], source: _Source) -> Bank | str:
    try:
        return read(source)
    except Refused as refusal:
        return str(refusal)


def _read(content: bytes) -> Bank:
    bank = _from_zip(Package(content)) if content.startswith(b"PK\x03\x04") else _from_text(content)
    if not (bank.questions or bank.broken or bank.left_out):
        raise Refused(sentences(_("It holds no questions."), _FORMATS))
    return bank


def _from_zip(package: Package) -> Bank:
    documents = dict(package.documents(".xml", ".qti", ".gift", ".txt"))
    if any(b"questestinterop" in each[:2000] for each in documents.values()):
        return read_qti(documents, package.file)
    if len(documents) != 1:
        raise Refused(sentences(_("It is a zip file, but holds no Canvas quiz or bank."), _FORMATS))
    return _from_text(documents.popitem()[1])


def _from_text(content: bytes) -> Bank:
    if len(content) > limits.MAX_TEXT_BYTES:
        raise limits.too_much_text()
    if content.startswith((b"%PDF", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise Refused(sentences(_("It is a document or a backup, and not an export of questions."), _FORMATS))
    text = _CONTROLS.sub("", decode(content))
    if not text.strip():
        raise Refused(_("It is empty."))
    limits.refuse_entities(text)
    if root := _ROOT.match(text):
        if root[1] == "questestinterop":
            return read_qti({"": text[text.rindex("<", 0, root.end()) :].encode()})
        return read_moodle_xml(text)
    if not re.match(r"\s*<(?:\?xml|!DOCTYPE|html)", text, re.IGNORECASE):
        keys, braces = (sum(1 for _unused in each.finditer(text, 0, limits.MB)) for each in (aiken.KEY, gift.ANSWERS))
        if keys and keys >= braces:
            return aiken.read_aiken(text)
        if braces or re.search(r"^\s?(?:::|\$CATEGORY:)", text, re.MULTILINE):
            return gift.read_gift(text)
    raise Refused(sentences(_("It is not in a format that CourseLens reads."), _FORMATS))
