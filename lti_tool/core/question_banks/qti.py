"""A Canvas quiz or course export: a zip of QTI files, with the images beside them."""

import io
import re
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element as Element

from engines.messages import _
from lti_tool.core.question_banks import limits
from lti_tool.core.question_banks.building import Builder, Heading
from lti_tool.core.question_banks.canvas_parts import question_name, stimulus
from lti_tool.core.question_banks.qti_items import Item, metadata, stem_of
from lti_tool.core.question_banks.records import UNLISTED_BANK, Bank, Broken, Cause, Format, QuizUse
from lti_tool.core.question_banks.sanitising import Files, no_files

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
_DAMAGED = _("The zip file is damaged. Export it again.")


@dataclass(frozen=True)
class _Holder:
    """A bank or a quiz."""

    node: Element
    title: str
    is_quiz: bool
    graded: bool


class Package:
    def __init__(self, content: bytes) -> None:
        # Counted by their signatures, since listing millions of entries is itself slow.
        if content.count(b"PK\x01\x02") > limits.MAX_FILES:
            raise limits.too_much(_("{number} files", number=limits.MAX_FILES))
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        except _DAMAGE:
            raise limits.Refused(_DAMAGED) from None
        entries = self._zip.infolist()
        if any(each.flag_bits & 1 for each in entries):
            raise limits.Refused(_("The zip file is encrypted. Upload a copy with no password."))
        # Other methods can't be stopped partway through a bomb.
        if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in entries):
            raise limits.Refused(_("The zip file is compressed in an unusual way. Upload it as it was exported."))
        self._entries = {
            _normal(each.filename): each for each in entries if not each.is_dir() and "__MACOSX" not in each.filename
        }
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in self._entries:
            self._by_name[path.rpartition("/")[2]].append(path)

    def documents(self, *suffixes: str) -> Iterator[tuple[str, bytes]]:
        names = [name for name in self._entries if name.lower().endswith(suffixes) and "web_resources/" not in name]
        if sum(self._entries[name].file_size for name in names) > limits.MAX_TEXT_BYTES:
            raise limits.too_much_text()
        return ((name, self._read(name, limits.MAX_TEXT_BYTES)) for name in names)

    def file(self, address: str) -> bytes | None:
        """Exports differ in the folder that they keep files under, so an address need only end a path."""
        if re.match("(?:https?:)?//", address):
            return None
        path = _normal(unquote(re.sub(r"^.*?FILEBASE(?:\$|%24)", "", address.partition("?")[0]))).lstrip("./")
        for wanted in (path, path.replace("+", " "), unquote(path)):
            found = [e for e in self._by_name.get(wanted.rpartition("/")[2], ()) if f"/{e}".endswith(f"/{wanted}")]
            if found:
                return self._read(min(found, key=len), limits.MAX_IMAGE_BYTES + 1)
        return None

    def _read(self, name: str, most: int) -> bytes:
        try:
            with self._zip.open(self._entries[name]) as file:
                return file.read(min(most, self._entries[name].file_size + 1))
        except _DAMAGE:
            raise limits.Refused(_DAMAGED) from None


def read_qti(documents: dict[str, bytes], files: Files = no_files) -> Bank:
    if sum(each.count(b"<") for each in documents.values()) > limits.MAX_XML_TAGS:
        raise limits.too_much(_("{number} XML tags", number=limits.MAX_XML_TAGS))
    builder = Builder(Format.QTI)
    holders = _holders(documents, builder.bank)
    held: dict[str, list[str]] = defaultdict(list)
    for holder in holders:
        items = {each.get("ident"): each for each in holder.node.iter("item")}
        for item in holder.node.iter("item"):
            passage = items.get(metadata(item, "parent_stimulus_item_ident") or "-")
            beside = "" if passage is None else stimulus(passage.get("instructions", ""), stem_of(passage))
            name = question_name(item.get("title", ""), stem_of(item))
            heading = Heading(name, (holder.title,), lms_id=_id(item))
            if question := builder.add(heading, Item(item, beside).draft, files):
                held[holder.node.get("ident")].append(question.fingerprint)
                held[item.get("ident")].append(question.fingerprint)
    for quiz in (each for each in holders if each.is_quiz):
        drawn = quiz.node.xpath("@ident | .//sourcebank_ref/text() | .//@item_ref | .//itemref/@linkrefid")
        fingerprints = dict.fromkeys(each for name in drawn for each in held.get(name, ()))
        builder.add_quiz(QuizUse(quiz.title, quiz.graded, tuple(fingerprints)))
        if absent := set(quiz.node.xpath(".//sourcebank_ref/text()")) - {each.node.get("ident") for each in holders}:
            builder.bank.left_out[UNLISTED_BANK] += len(absent)
    return builder.bank


def _holders(documents: dict[str, bytes], bank: Bank) -> list[_Holder]:
    """A course export has each quiz twice, and the copy outside non_cc_assessments lacks questions."""
    settings, found = {}, {}
    for name, content in sorted(documents.items(), key=lambda each: "non_cc_assessments" in each[0]):
        is_settings = name.endswith("assessment_meta.xml")
        if not is_settings and b"questestinterop" not in content[:2000]:
            continue
        if (root := _parsed(content)) is None:
            bank.broken.append(Broken(PurePosixPath(name).name, (), Cause.MALFORMED))
        elif is_settings:
            settings[root.get("identifier")] = root
        else:
            for node in root.xpath("assessment | objectbank | self::*[item or section]"):
                ident = node.get("ident", name)
                if ident not in found or node.find(".//item") is not None or node.find(".//selection") is not None:
                    found[ident] = node
    holders = []
    for ident, node in found.items():
        kind = settings[ident].findtext("quiz_type", "") if ident in settings else ""
        title = metadata(node, "bank_title") or node.get("title", "")
        if "survey" not in kind:
            holders.append(_Holder(node, title, node.tag == "assessment", kind != "practice_quiz"))
    return sorted(holders, key=lambda each: (each.is_quiz, each.title))


def _parsed(content: bytes) -> Element | None:
    limits.refuse_entities(content[:100_000].decode(errors="replace"))
    try:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        root = etree.fromstring(content.lstrip(), parser)
    except etree.LxmlError:
        return None
    for node in root.iter(etree.Element):
        node.tag = node.tag.rpartition("}")[2]
    return root


def _id(item: Element) -> str:
    """A quiz holds copies of a bank's questions."""
    return metadata(item, "assessment_question_identifierref") or str(item.get("ident", ""))


def _normal(path: str) -> str:
    return unicodedata.normalize("NFC", path.replace("\\", "/"))
