"""Moodle XML. Each question is parsed by itself, so a fault in one costs only that one."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html import unescape
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element as Element

from engines.questions.records import Answer, Control, Kind, Part, Units, Variant
from lti_tool.core.question_banks import formulas, limits, moodle_parts
from lti_tool.core.question_banks.building import Builder, Draft, Heading, name_from
from lti_tool.core.question_banks.moodle_parts import as_html, category_path, numerical, wildcard, with_answer_blank
from lti_tool.core.question_banks.parts import drop_down, matching, number, option, true_false, written
from lti_tool.core.question_banks.records import Bank, BrokenQuestion, Cause, Format, UnhostedKind
from lti_tool.core.question_banks.sanitising import from_base64, raw_gap

_MAX_TAGS = 100_000
_PIECE = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--(.*?)(?:-->|\Z)|(<question[\s>])|(</question\s*>)", re.DOTALL)
_UNITS_TYPED, _UNITS_CHOSEN, _NO_UNITS = "0", ("1", "2"), "3"


def read_moodle_xml(text: str) -> Bank:
    builder = Builder(Format.MOODLE_XML)
    category: tuple[str, ...] = ()
    for lms_id, source in _questions(text):
        try:
            node = _parsed(source)
        except BrokenQuestion as fault:
            found = re.search(r"<(?:name|category)>\s*<text>(?:<!\[CDATA\[)?(.{0,255}?)(?:\]\]>)?</text>", source)
            if found and found[0].startswith("<category"):
                category = category_path(unescape(found[1]))
            else:
                builder.add(Heading(unescape(found[1]) if found else "", category), partial(_fail, fault))
            continue
        if node.get("type") == "category":
            category = category_path(_text(node, "category/text"))
        elif _text(node, "hidden") not in ("1", "true"):
            name = _text(node, "name/text") or name_from(_text(node, "questiontext/text"))
            tags = tuple(_text(each, "text") for each in node.xpath("tags/tag | coursetags/tag"))
            question = _Question(node)
            builder.add(Heading(name, category, tags, _text(node, "idnumber"), lms_id), question.draft, question.file)
    return builder.bank


def _questions(text: str) -> Iterator[tuple[str, str]]:
    """Each one's source, with the id from the comment that Moodle writes before it."""
    start, lms_id, next_id = None, "", ""
    for piece in _PIECE.finditer(text):
        if piece[1] and (named := re.fullmatch(r"\s*question: *([1-9][0-9]*)\s*", piece[1])):
            next_id = named[1]
        elif piece[2] or piece[3]:
            if start is not None:
                yield lms_id, text[start : piece.end() if piece[3] else piece.start()]
            start = piece.start() if piece[2] else None
            if piece[2]:
                lms_id, next_id = next_id, ""
    if start is not None:
        yield lms_id, text[start:]


def _parsed(source: str) -> Element:
    if source.count("<") > _MAX_TAGS:
        raise BrokenQuestion(Cause.TOO_LARGE)
    try:
        return etree.fromstring(source, etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True))
    except etree.LxmlError as error:
        raise BrokenQuestion(Cause.MALFORMED, str(error).partition(", line")[0]) from None


def _fail(fault: BrokenQuestion) -> Draft:
    raise fault


def _text(node: Element, path: str, default: str = "") -> str:
    """People who write the XML themselves leave HTML unescaped in it."""
    found = node.find(path)
    if found is None:
        return default
    if len(found):
        return str(etree.tostring(found, encoding="unicode", with_tail=False).partition(">")[2].rpartition("<")[0])
    return str(found.text or "").strip()


def _flag(node: Element, path: str, default: bool) -> bool:
    return _text(node, path, str(default)).lower() not in ("false", "0", "")


def _fraction(answer: Element) -> float:
    if old := _text(answer, "fraction"):
        return number(old)
    return round(number(answer.get("fraction") or 0) / 100, 7)


class _Question:
    def __init__(self, node: Element) -> None:
        self._node = node
        self._answers: list[Element] = node.findall("answer")
        self._format = "".join(node.xpath("questiontext/@format")[:1]) or "html"
        self._files: dict[str, str] = {}
        self._fields: dict[Element, int] = {}

    def draft(self) -> Draft:
        kind = self._node.get("type") or ""
        kind = {"matching": "match", "cloze": "multianswer"}.get(kind, kind)
        readers: dict[str, Callable[[], tuple[Kind, list[Variant]]]] = {
            "multichoice": self._choice,
            "truefalse": self._true_false,
            "shortanswer": self._short_answer,
            "numerical": self._numerical,
            "match": self._matching,
            "multianswer": self._cloze,
            "ordering": self._ordering,
            **dict.fromkeys(("gapselect", "ddwtos"), self._gaps),
            **dict.fromkeys(("calculated", "calculatedsimple", "calculatedmulti"), self._calculated),
        }
        if kind not in readers:
            raise UnhostedKind(kind or "unknown")
        ours, variants = readers[kind]()
        return Draft(ours, tuple(variants), kind)

    def file(self, address: str) -> bytes | None:
        encoded = self._files.get(unquote(address.partition("?")[0]))
        return None if encoded is None else from_base64(encoded)

    def _folder(self, field: Element) -> str:
        """Each field has files of its own, and two may both be image.png. So each field gets a folder."""
        return f"@@PLUGINFILE@@/{self._fields.setdefault(field, len(self._fields))}"

    def _html(self, field: Element | None, text: str | None = None) -> str:
        if field is None:
            return ""
        folder = self._folder(field)
        for file in field.iterfind("file"):
            self._files[f"{folder}{file.get('path') or '/'}{file.get('name')}"] = file.text or ""
        text = _text(field, "text") if text is None else text
        return as_html(text.replace("@@PLUGINFILE@@", folder), field.get("format") or self._format)

    def _variant(self, *parts: Part, stem: str | None = None) -> Variant:
        node = self._node
        stem = self._html(node.find("questiontext"), stem)
        if old_image := _text(node, "image_base64"):
            stem += f' <img src="data:;base64,{old_image}">'
        names = "generalfeedback", "correctfeedback", "partiallycorrectfeedback", "incorrectfeedback"
        general, right, partly, wrong = (self._html(node.find(name)) for name in names)
        return Variant(stem, parts, general, right, partly, wrong)

    def _feedback(self, answer: Element) -> str:
        return self._html(answer.find("feedback"))

    def _choice_part(self) -> Part:
        control = Control.RADIO if _flag(self._node, "single", True) else Control.CHECKBOXES
        options = (option(self._html(each), _fraction(each), self._feedback(each)) for each in self._answers)
        return Part(control, tuple(options), shuffle=_flag(self._node, "shuffleanswers", False))

    def _choice(self) -> tuple[Kind, list[Variant]]:
        part = self._choice_part()
        return Kind.SINGLE_CHOICE if part.control is Control.RADIO else Kind.MULTIPLE_CHOICE, [self._variant(part)]

    def _true_false(self) -> tuple[Kind, list[Variant]]:
        """Where they are not named true and false, the first is true."""
        sides = {
            {"true": True, "false": False}.get(_text(each, "text").lower(), at == 0): each
            for at, each in enumerate(self._answers)
        }
        right = [side for side, each in sides.items() if _fraction(each) == 1]
        if len(right) != 1:
            raise BrokenQuestion(Cause.NO_RIGHT_ANSWER)
        if_true, if_false = (self._feedback(sides[side]) if side in sides else "" for side in (True, False))
        return Kind.TRUE_FALSE, [self._variant(true_false(right[0], if_true, if_false))]

    def _short_answer(self) -> tuple[Kind, list[Variant]]:
        answers = (wildcard(_text(each, "text"), _fraction(each), self._feedback(each)) for each in self._answers)
        part = Part(Control.TEXT, tuple(answers), case_sensitive=_flag(self._node, "usecase", False))
        return Kind.SHORT_ANSWER, [with_answer_blank(self._variant(part))]

    def _numerical(self) -> tuple[Kind, list[Variant]]:
        answers = (
            numerical(_text(each, "text"), _text(each, "tolerance"), _fraction(each), self._feedback(each))
            for each in self._answers
        )
        part = Part(Control.NUMBER, tuple(answers), units=self._units())
        return Kind.NUMERICAL, [with_answer_blank(self._variant(part))]

    def _units(self) -> Units | None:
        node, multipliers = self._node, dict[str, float]()
        for unit in node.iterfind("units/unit"):
            if (name := _text(unit, "unit_name")) and (multiplier := number(_text(unit, "multiplier") or 1)):
                multipliers.setdefault(name, multiplier)
        shown = _text(node, "showunits") or (_UNITS_TYPED if multipliers else _NO_UNITS)
        if shown == _NO_UNITS:
            return None
        grading = _text(node, "unitgradingtype")
        penalty = number(_text(node, "unitpenalty") or 0.1) if grading in ("1", "2") and multipliers else 0.0
        chosen, before = shown in _UNITS_CHOSEN and bool(multipliers), _flag(node, "unitsleft", False)
        return Units(
            tuple(multipliers.items()), not chosen, chosen, before and bool(multipliers), penalty, grading == "2"
        )

    def _matching(self) -> tuple[Kind, list[Variant]]:
        rows = self._node.findall("subquestion")
        if len(rows) > limits.MAX_ANSWERS:
            raise BrokenQuestion(Cause.TOO_LARGE)
        pairs = [(self._html(each), as_html(_text(each, "answer/text"), "moodle")) for each in rows]
        variant = self._variant(*matching(pairs))
        return Kind.MATCHING, [replace(variant, shuffle_parts=_flag(self._node, "shuffleanswers", True))]

    def _gaps(self) -> tuple[Kind, list[Variant]]:
        nodes = self._node.xpath("selectoption | dragbox")
        choices = [(as_html(_text(each, "text"), "moodle"), _text(each, "group", "1")) for each in nodes]
        shuffle, parts = _flag(self._node, "shuffleanswers", True), list[Part]()

        def take(found: re.Match[str]) -> str:
            if not 1 <= int(found[1]) <= len(choices):
                raise BrokenQuestion(Cause.BAD_GAP, found[0])
            if len(parts) > limits.MAX_PARTS:
                raise BrokenQuestion(Cause.TOO_LARGE)
            right, group = choices[int(found[1]) - 1]
            parts.append(drop_down((text for text, each in choices if each == group), right, shuffle))
            return raw_gap(len(parts) - 1)

        stem = re.sub(r"\[\[([0-9]{1,6})\]\]", take, _text(self._node, "questiontext/text"))
        return Kind.GAPS, [self._variant(*parts, stem=stem)]

    def _cloze(self) -> tuple[Kind, list[Variant]]:
        stem, parts = moodle_parts.cloze(_text(self._node, "questiontext/text"))
        field = self._node.find("questiontext")

        def with_files(answer: Answer) -> Answer:
            folder = self._folder(field)
            html, feedback = (each.replace("@@PLUGINFILE@@", folder) for each in (answer.html, answer.feedback))
            return replace(answer, html=html, feedback=feedback)

        parts = tuple(replace(each, answers=tuple(map(with_files, each.answers))) for each in parts)
        return Kind.CLOZE, [self._variant(*parts, stem=stem)]

    def _ordering(self) -> tuple[Kind, list[Variant]]:
        node = self._node
        selection = _text(node, "selecttype") or _text(node, "logical")
        count = int(number(_text(node, "selectcount") or _text(node, "studentsee") or 6))
        part = moodle_parts.ordering(map(self._html, self._answers), selection, count, _text(node, "gradingtype"))
        return Kind.ORDERING, [self._variant(part)]

    def _calculated(self) -> tuple[Kind, list[Variant]]:
        """A variant for each stored row. A row for which a formula fails, as by dividing by zero, is passed over."""
        columns = {
            _text(each, "name/text"): [_text(item, "value") for item in each.iterfind("dataset_items/dataset_item")]
            for each in self._node.iterfind("dataset_definitions/dataset_definition")
        }
        rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=False)][:100]
        if not rows:
            raise BrokenQuestion(Cause.NO_DATASET)
        variants: list[Variant] = []
        for row in rows:
            with suppress(BrokenQuestion):
                variants.append(self._with_values(row))
            if len(variants) == limits.MAX_ROWS:
                break
        return Kind.CALCULATED, variants or [self._with_values(rows[0])]

    def _with_values(self, row: Mapping[str, str]) -> Variant:
        for value in row.values():
            number(value)
        is_choice = self._node.get("type") == "calculatedmulti"
        answers = tuple(self._calculated_answer(each, row, is_choice) for each in self._answers)
        part = self._choice_part() if is_choice else Part(Control.NUMBER, (), units=self._units())
        stem = formulas.filled_in(_text(self._node, "questiontext/text"), row)
        variant = self._variant(replace(part, answers=answers), stem=stem)
        variant = replace(variant, feedback=formulas.filled_in(variant.feedback, row))
        return variant if is_choice else with_answer_blank(variant)

    def _calculated_answer(self, answer: Element, row: Mapping[str, str], is_choice: bool) -> Answer:
        length = int(number(_text(answer, "correctanswerlength") or 2))
        show = partial(formulas.rounded, length=length, significant=_text(answer, "correctanswerformat") == "2")
        formula, fraction = _text(answer, "text"), _fraction(answer)
        feedback = formulas.filled_in(self._feedback(answer), row, show)
        if is_choice:
            return option(self._html(answer, formulas.filled_in(formula, row, show)), fraction, feedback)
        if formula in ("*", ""):
            return numerical(formula, "", fraction, feedback)
        value = formulas.calculate(formula, row)
        tolerance, kind = number(_text(answer, "tolerance") or 0), int(number(_text(answer, "tolerancetype") or 1))
        low, high = moodle_parts.tolerance_interval(value, tolerance, kind)
        # Moodle can show as right an answer that is rounded too much to be accepted.
        text = next(each for each in (show(value), written(value), repr(value)) if low <= float(each) <= high)
        return Answer(text, fraction, feedback, interval=(low, high))
