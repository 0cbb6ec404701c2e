"""One item of a Canvas export. Its type comes from Canvas's own metadata, since the scoring conditions mislead."""

import math
from dataclasses import replace

from lxml.etree import _Element as Element

from engines.questions.records import Answer, Control, Grading, Kind, Part, Variant
from lti_tool.core.question_banks import canvas_parts
from lti_tool.core.question_banks.building import Draft
from lti_tool.core.question_banks.parts import drop_down, number, option
from lti_tool.core.question_banks.records import BrokenQuestion, Cause

# A Common Cartridge from elsewhere names only these.
_PROFILES = {
    "multiple_choice": "multiple_choice_question",
    "multiple_response": "multiple_answers_question",
    "true_false": "true_false_question",
    "fib": "short_answer_question",
}


def metadata(node: Element, label: str) -> str:
    path = "(. | itemmetadata)/qtimetadata/qtimetadatafield[fieldlabel=$label]/fieldentry"
    return "".join(each.text or "" for each in node.xpath(path, label=label)[:1]).strip()


def material(node: Element | None, path: str = "material/mattext") -> str:
    found = () if node is None else node.iterfind(path)
    return "".join(_html(each) for each in found)


def stem_of(item: Element) -> str:
    return material(item.find("presentation"))


def _html(text: Element) -> str:
    content = "".join(text.itertext())
    return content if text.get("texttype") == "text/html" else canvas_parts.from_plain(content)


def _plain(node: Element) -> str:
    return str(node.findtext("material/mattext") or "").strip()


class Item:
    def __init__(self, node: Element, stimulus: str) -> None:
        self._node = node
        self._stem = stimulus + stem_of(node)
        self._feedback = {each.get("ident"): material(each, ".//mattext") for each in node.iterfind("itemfeedback")}
        self._responses: list[Element] = node.findall("presentation/response_lid")
        self._scoring: list[Element] = node.xpath("resprocessing/respcondition[setvar > 0]")

    def draft(self) -> Draft:
        profile = "".join(metadata(self._node, "cc_profile").split(".")[1:2])
        kind = metadata(self._node, "question_type") or _PROFILES.get(profile, profile)
        algorithm = metadata(self._node, "scoring_algorithm")
        match kind:
            case "multiple_choice_question":
                return self._one(Kind.SINGLE_CHOICE, canvas_parts.choice(self._options()))
            case "true_false_question":
                return self._one(Kind.TRUE_FALSE, Part(Control.RADIO, self._options()))
            case "multiple_answers_question":
                part = canvas_parts.ticks(self._options(), algorithm == "AllOrNothing")
                return self._one(Kind.MULTIPLE_CHOICE, part)
            case "short_answer_question":
                return self._one(Kind.SHORT_ANSWER, self._short_answer())
            case "numerical_question":
                return self._one(Kind.NUMERICAL, canvas_parts.numbers(map(self._number, self._scoring)))
            case "matching_question":
                variant = self._variant(self._stem, [self._match(each) for each in self._responses])
                return Draft(Kind.MATCHING, (replace(variant, all_or_nothing=algorithm == "DeepEquals"),))
            case "multiple_dropdowns_question" | "fill_in_multiple_blanks_question":
                return self._blanks(kind == "multiple_dropdowns_question")
            case "ordering_question":
                return self._one(Kind.ORDERING, self._ordering())
            case "calculated_question":
                return self._calculated()
        raise canvas_parts.unhosted(kind)

    def _one(self, kind: Kind, part: Part) -> Draft:
        return Draft(kind, (self._variant(self._stem, [part]),))

    def _variant(self, stem: str, parts: list[Part]) -> Variant:
        feedback = (self._feedback.get(name, "") for name in ("general_fb", "correct_fb", "general_incorrect_fb"))
        return canvas_parts.variant(stem, parts, *feedback)

    def _right(self, response: Element | None = None) -> list[str]:
        return [
            (each.text or "").strip()
            for condition in self._scoring
            for each in condition.xpath(".//varequal[not(ancestor::not)]")
            if response is None or each.get("respident") == response.get("ident")
        ]

    def _options(self, response: Element | None = None) -> tuple[Answer, ...]:
        right = self._right(response)
        return tuple(
            option(material(each), each.get("ident") in right, self._feedback.get(f"{each.get('ident')}_fb", ""))
            for each in (self._node if response is None else response).iter("response_label")
        )

    def _feedback_of(self, condition: Element) -> str:
        names = set(condition.xpath("displayfeedback/@linkrefid")) - {"correct_fb"}
        return "".join(self._feedback.get(name, "") for name in sorted(names))

    def _short_answer(self) -> Part:
        conditions = self._node.xpath("resprocessing/respcondition[not(setvar)]")
        feedback = {(each.findtext(".//varequal") or "").strip(): self._feedback_of(each) for each in conditions}
        return canvas_parts.typed((text, feedback.get(text, "")) for text in self._right())

    def _number(self, condition: Element) -> Answer:
        exact, low, high, above = (condition.findtext(f".//var{each}") for each in ("equal", "gte", "lte", "gt"))
        feedback = self._feedback_of(condition)
        if not (high and (low or above)):
            return canvas_parts.with_margin(exact or "", 0, feedback)
        lowest = number(low) if low else math.nextafter(number(above), math.inf)
        value = number(exact) if exact else None
        inside = value is not None and lowest <= value <= number(high)
        return canvas_parts.between(lowest, number(high), value if inside else None, feedback)

    def _match(self, response: Element) -> Part:
        options = self._options(response)
        right = next((each.html for each in options if each.fraction), "")
        if_wrong = self._feedback.get(f"{response.get('ident', '').removeprefix('response_')}_fb", "")
        return drop_down((each.html for each in options), right, label=material(response), if_wrong=if_wrong)

    def _blanks(self, are_lists: bool) -> Draft:
        blanks = {}
        for response in self._responses:
            name, labels = response.get("ident", "").removeprefix("response_"), list(response.iter("response_label"))
            rule = dict(labels[0].attrib) if labels else {}
            if are_lists or rule.get("answer_type") in ("dropdown", "wordbank"):
                # An editor lists the right option first.
                part = Part(Control.SELECT, self._options(response), shuffle=True)
            elif "scoring_algorithm" in rule:
                edits, ignore_case = rule.get("levenshtein_distance"), rule.get("ignore_case") != "false"
                accepted = [_plain(each) for each in labels]
                part = canvas_parts.typed_by_rule(
                    accepted, rule["scoring_algorithm"], _plain(response), edits, ignore_case
                )
            else:
                # The conditions name only the first of a blank's accepted answers.
                part = canvas_parts.typed((_plain(e), self._feedback.get(f"{e.get('ident')}_fb", "")) for e in labels)
            blanks[name if f"[{name}]" in self._stem else _plain(response)] = part
        return Draft(Kind.GAPS, (self._variant(*canvas_parts.with_blanks(self._stem, blanks)),))

    def _ordering(self) -> Part:
        items = {each.get("ident"): material(each) for each in self._node.iter("response_label")}
        if sorted(self._right()) != sorted(map(str, items)):
            raise BrokenQuestion(Cause.NO_RIGHT_ANSWER)
        ends = [material(each, "mattext") for each in self._node.iterfind(".//render_extension/material")]
        answers = tuple(option(items[each]) for each in self._right())
        return Part(Control.ORDER, answers, " → ".join(filter(None, ends)), grading=Grading.ALL_OR_NOTHING)

    def _calculated(self) -> Draft:
        rows = [
            ({each.get("name"): each.text for each in row.iterfind("var")}, row.findtext("answer"))
            for row in self._node.iterfind(".//var_sets/var_set")
        ]
        tolerance = self._node.find(".//answer_tolerance")
        margin = "" if tolerance is None else (tolerance.text or "").strip()
        if margin and tolerance.get("margin_type") == "percent":
            margin = f"{margin.removesuffix('%')}%"
        return canvas_parts.calculated(self._variant(self._stem, []), rows, margin)
