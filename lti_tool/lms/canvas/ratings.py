"""A survey's rating and choice questions, and what a row of its report chose."""

import re
from collections.abc import Mapping

from lti_tool.core.documents.html import html_text
from lti_tool.lms.canvas.client import Record
from lti_tool.lms.canvas.questions import text_of
from lti_tool.lms.canvas.reports import Row
from lti_tool.lms.surveys import RatingQuestion

_LISTS = ("multiple_choice_question", "true_false_question", "multiple_answers_question")
_BETWEEN_PARTS = re.compile(r"(?<!\\),")


def questions_in(record: Record) -> dict[str, RatingQuestion]:
    """A grid of statements is made in Canvas as one question with a drop-down for each, and gives one for each."""
    key, kind, text, answers = str(record["id"]), record["question_type"], text_of(record), record.get("answers") or []
    if kind == "numerical_question":
        return {key: RatingQuestion(text)}
    if kind in _LISTS and answers:
        return {key: RatingQuestion(text, tuple(map(_label, answers)), several=kind == "multiple_answers_question")}
    blanks = dict.fromkeys(each["blank_id"] for each in answers) if kind == "multiple_dropdowns_question" else {}
    return {
        f"{key}.{blank}": RatingQuestion(
            _statement(text, blank), tuple(_label(each) for each in answers if each["blank_id"] == blank)
        )
        for blank in blanks
    }


def chosen(rated: Mapping[str, Mapping[str, RatingQuestion]], row: Row) -> dict[str, tuple[str, ...]]:
    """`rated` holds what `questions_in` gave for each question."""
    found = {}
    for key, asked in rated.items():
        cell = row.answers[key].text if key in row.answers else ""
        is_list = len(asked) > 1 or any(each.several for each in asked.values())
        parts = [_tidy(each.replace("\\,", ",")) for each in (_BETWEEN_PARTS.split(cell) if is_list else [cell])]
        # With a drop-down left out, nothing says which of them the other answers belong to.
        if len(asked) > 1 and len(parts) != len(asked):
            continue
        for place, (name, question) in enumerate(asked.items()):
            given = parts[place : place + 1] if len(asked) > 1 else parts
            if labels := tuple(each for each in given if each and (each in question.choices or not question.choices)):
                found[name] = labels
    return found


def _label(answer: Record) -> str:
    return _tidy(str(answer.get("text") or html_text(answer.get("html") or "")))


def _statement(text: str, blank: str) -> str:
    """The words on the drop-down's own line, or else on the line before it."""
    before, _, after = text.partition(f"[{blank}]")
    lines = re.split(r"\n|\[\w+\]", before)
    own = _tidy(lines[-1]) or _tidy(re.split(r"\n|\[\w+\]", after)[0])
    return own or next((_tidy(line) for line in reversed(lines) if line.strip()), blank)


def _tidy(text: str) -> str:
    return " ".join(text.split())
