"""An item of New Quizzes. Its source is not public, so this follows the API reference."""

import re
from dataclasses import replace
from decimal import Decimal

from engines.questions.records import Answer, Control, Grading, Kind, Part, Variant
from lti_tool.core.question_banks import canvas_parts
from lti_tool.core.question_banks.building import Draft
from lti_tool.core.question_banks.canvas_parts import from_plain
from lti_tool.core.question_banks.parts import drop_down, number, option, true_false
from lti_tool.lms.canvas.client import Record

_BLANK = re.compile(r"""<span[^<>]*\bid=["']blank_([\w-]+)["'][^<>]*>\s*</span>""")


def new_quiz_draft(entry: Record) -> Draft:
    data, key = entry.get("interaction_data") or {}, (entry.get("scoring_data") or {}).get("value")
    algorithm, stem = entry.get("scoring_algorithm"), entry["item_body"] or ""
    if stimulus := entry.get("stimulus"):
        stem = canvas_parts.stimulus(stimulus.get("instructions") or "", stimulus.get("body") or "") + stem

    def variant(stem: str, parts: list[Part]) -> Variant:
        feedback = ((entry.get("feedback") or {}).get(name) or "" for name in ("neutral", "correct", "incorrect"))
        return canvas_parts.variant(stem, parts, *feedback)

    match kind := entry["interaction_type_slug"]:
        case "choice":
            return Draft(Kind.SINGLE_CHOICE, (variant(stem, [canvas_parts.choice(_options(entry))]),))
        case "multi-answer":
            part = canvas_parts.ticks(_options(entry), algorithm == "AllOrNothing")
            return Draft(Kind.MULTIPLE_CHOICE, (variant(stem, [part]),))
        case "true-false":
            return Draft(
                Kind.TRUE_FALSE, (variant(stem, [true_false({"true": True, "false": False}[str(key).lower()])]),)
            )
        case "numeric":
            return Draft(Kind.NUMERICAL, (variant(stem, [canvas_parts.numbers(map(_number, key or []))]),))
        case "matching":
            options = [from_plain(each) for each in data["answers"]]
            pairs = ((from_plain(each["item_body"]), from_plain((key or {})[each["id"]])) for each in data["questions"])
            matching = variant(stem, [drop_down(options, right, label=left) for left, right in pairs])
            return Draft(Kind.MATCHING, (replace(matching, all_or_nothing=algorithm == "DeepEquals"),))
        case "ordering":
            ends = entry.get("properties") or {}
            label = " → ".join(from_plain(ends[name]) for name in ("top_label", "bottom_label") if ends.get(name))
            items = tuple(option(data["choices"][each]["item_body"]) for each in key or [])
            return Draft(
                Kind.ORDERING, (variant(stem, [Part(Control.ORDER, items, label, grading=Grading.ALL_OR_NOTHING)]),)
            )
        case "rich-fill-blank":
            rules = {each["id"]: each for each in key or []}
            blanks = {each["id"]: _blank(each, rules[each["id"]], data) for each in data["blanks"]}
            return Draft(Kind.GAPS, (variant(*canvas_parts.with_blanks(_BLANK.sub(r"[\1]", stem), blanks)),))
        case "formula":
            solutions, margin = (key or {})["generated_solutions"], _margin((key or {})["numeric"])
            rows = [({each["name"]: each["value"] for each in row["inputs"]}, row["output"]) for row in solutions]
            return canvas_parts.calculated(variant(stem, []), rows, margin)
    raise canvas_parts.unhosted(kind)


def _options(entry: Record) -> list[Answer]:
    scoring, feedback = entry["scoring_data"], entry.get("answer_feedback") or {}
    right = scoring["value"] if isinstance(scoring["value"], list) else [scoring["value"]]
    points = dict.fromkeys(right, 1.0)
    if (entry.get("properties") or {}).get("vary_points_by_answer") and scoring.get("values"):
        points = {each["value"]: number(each["points"] or 0) for each in scoring["values"]}
    most = max([0, *points.values()]) or 1
    choices = sorted(entry["interaction_data"]["choices"], key=lambda each: each.get("position") or 0)
    return [option(e["item_body"], points.get(e["id"], 0) / most, feedback.get(e["id"]) or "") for e in choices]


def _blank(blank: Record, rule: Record, data: Record) -> Part:
    scoring = rule["scoring_data"]
    if blank["answer_type"] == "dropdown":
        options = {each["id"]: from_plain(each["item_body"]) for each in blank["choices"]}
        return drop_down(options.values(), options[scoring["value"]])
    if blank["answer_type"] == "wordbank":
        return drop_down(
            (from_plain(each["item_body"]) for each in data["word_bank_choices"]), from_plain(scoring["value"])
        )
    accepted = scoring["value"] if isinstance(scoring["value"], list) else [scoring["value"]]
    example, edits = scoring.get("blank_text") or "", scoring.get("edit_distance")
    return canvas_parts.typed_by_rule(
        accepted, rule["scoring_algorithm"], example, edits, scoring.get("ignore_case", True)
    )


def _margin(rule: Record) -> str:
    return f"{rule.get('margin') or 0}{'%' if rule.get('margin_type') == 'percent' else ''}"


def _number(rule: Record) -> Answer:
    if rule["type"] == "withinARange":
        return canvas_parts.between(number(rule["start"]), number(rule["end"]))
    if rule["type"] != "preciseResponse":
        return canvas_parts.with_margin(rule["value"], _margin(rule))
    # Its exports give this as half a unit of the last digit to either side.
    first = 0 if rule.get("precision_type") == "decimals" else canvas_parts.decimal(rule["value"]).adjusted() + 1
    digits = min(max(int(number(rule["precision"])), 0), 30)
    return canvas_parts.with_margin(rule["value"], Decimal(5).scaleb(first - digits - 1))
