"""A Classic question, as the API gives it to a teacher."""

import math
from collections import defaultdict
from decimal import Decimal

from engines.questions.records import Answer, Control, Kind, Part, Variant
from lti_tool.core.question_banks import canvas_parts
from lti_tool.core.question_banks.building import Draft
from lti_tool.core.question_banks.canvas_parts import from_plain
from lti_tool.core.question_banks.parts import drop_down, number, option
from lti_tool.lms.canvas.client import Record


def classic_draft(question: Record) -> Draft:
    answers: list[Record] = question.get("answers") or []
    stem = question.get("question_text") or ""

    def variant(stem: str, parts: list[Part]) -> Variant:
        feedback = (_html(question, f"{name}_comments") for name in ("neutral", "correct", "incorrect"))
        return canvas_parts.variant(stem, parts, *feedback)

    match kind := question["question_type"]:
        case "multiple_choice_question":
            return Draft(Kind.SINGLE_CHOICE, (variant(stem, [canvas_parts.choice(_options(answers))]),))
        case "true_false_question":
            return Draft(Kind.TRUE_FALSE, (variant(stem, [Part(Control.RADIO, _options(answers))]),))
        case "multiple_answers_question":
            return Draft(Kind.MULTIPLE_CHOICE, (variant(stem, [canvas_parts.ticks(_options(answers))]),))
        case "short_answer_question":
            return Draft(Kind.SHORT_ANSWER, (variant(stem, [_typed(answers)]),))
        case "numerical_question":
            return Draft(Kind.NUMERICAL, (variant(stem, [canvas_parts.numbers(map(_number, answers))]),))
        case "matching_question":
            return Draft(Kind.MATCHING, (variant(stem, _matching(answers, question.get("matches") or [])),))
        case "fill_in_multiple_blanks_question" | "multiple_dropdowns_question":
            by_blank = defaultdict(list)
            for answer in answers:
                by_blank[answer["blank_id"]].append(answer)
            read = (
                _typed if kind.startswith("fill") else lambda each: Part(Control.SELECT, _options(each), shuffle=True)
            )
            blanks = {name: read(each) for name, each in by_blank.items()}
            return Draft(Kind.GAPS, (variant(*canvas_parts.with_blanks(stem, blanks)),))
        case "calculated_question":
            rows = [({each["name"]: each["value"] for each in row["variables"]}, row["answer"]) for row in answers]
            return canvas_parts.calculated(variant(stem, []), rows, question.get("answer_tolerance"))
    raise canvas_parts.unhosted(kind)


def _html(record: Record, name: str) -> str:
    return str(record.get(f"{name}_html") or from_plain(record.get(name)))


def _options(answers: list[Record]) -> tuple[Answer, ...]:
    return tuple(
        option(
            each.get("html") or from_plain(each.get("text")),
            number(each.get("weight") or 0) > 0,
            _html(each, "comments"),
        )
        for each in answers
    )


def _typed(answers: list[Record]) -> Part:
    return canvas_parts.typed((str(each.get("text") or ""), _html(each, "comments")) for each in answers)


def _matching(answers: list[Record], matches: list[Record]) -> list[Part]:
    options = {str(each["match_id"]): from_plain(each["text"]) for each in matches}
    return [
        drop_down(options.values(), options[str(each["match_id"])], True, _html(each, "left"), _html(each, "comments"))
        for each in answers
    ]


def _number(answer: Record) -> Answer:
    feedback = _html(answer, "comments")
    if answer.get("numerical_answer_type") == "range_answer":
        return canvas_parts.between(number(answer["start"]), number(answer["end"]), None, feedback)
    if answer.get("numerical_answer_type") != "precision_answer":
        return canvas_parts.with_margin(answer.get("exact") or 0, answer.get("margin"), feedback)
    # Canvas cuts both numbers off after that many significant digits, without rounding.
    value = canvas_parts.decimal(answer["approximate"])
    step = Decimal(1).scaleb(value.adjusted() + 1 - min(max(int(number(answer["precision"])), 1), 15)).copy_sign(value)
    near = value // step * step
    far = math.nextafter(float(near + step), 0) if value else 0.0
    return canvas_parts.between(float(near), far, float(value), feedback)
