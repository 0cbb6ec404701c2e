"""A question's identity and tries. Moodle gives neither as data, so both are read from its rendered HTML."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from lti_tool.core.documents.errors import Unreadable
from lti_tool.core.documents.html import read_html
from lti_tool.core.question_banks.moodle_keys import identify
from lti_tool.lms.quizzes import Question

MAX_CHARACTERS = 2000
_SOME_CREDIT = 0.5


class _Step(NamedTuple):
    action: str
    state: str
    mark: str


def read_question(reply: Mapping[str, Any]) -> Question | None:
    """None for a description, which asks nothing, and for a question that Moodle does not show or we can't parse."""
    try:
        return read_html(reply.get("html") or "", partial(_question, reply))
    except Unreadable:
        return None


def _question(reply: Mapping[str, Any], page: LexborHTMLParser) -> Question | None:
    formulation = page.css_first(".formulation")
    if formulation is None or reply["type"] == "description":
        return None
    text, key, former_key = identify(reply["type"], formulation)
    cells = ([cell.text(strip=True) for cell in row.css("td")] for row in page.css(".history tbody tr"))
    steps = [_Step(*row[2:5]) for row in cells if len(row) >= len(_Step._fields) + 2]
    by_certainty = page.css_first(".que.deferredcbm, .que.immediatecbm") is not None
    scores = _scores(reply, steps, by_certainty)
    slot, number = str(reply["slot"]), str(reply.get("questionnumber") or "")
    return Question(key, text[:MAX_CHARACTERS], slot, number, scores, "" if former_key == key else former_key)


def _scores(reply: Mapping[str, Any], steps: list[_Step], by_certainty: bool) -> tuple[float, ...]:
    maximum = reply.get("maxmark") or 0
    # A mark under certainty-based marking says more about confidence than about the answer.
    share = None if by_certainty else _share(reply.get("mark", ""), maximum)
    final = {"correct": 1.0, "incorrect": 0.0, "partiallycorrect": _partial(share)}.get(reply.get("stateclass", ""))
    checked = [
        place
        for place, step in enumerate(steps)
        if step.action.startswith("Submit:") and step.state not in ("Incomplete answer", "Requires grading")
    ]
    scores = [
        {"Correct": 1.0, "Partially correct": _partial(_share(step.mark, maximum))}.get(step.state, 0.0)
        for step in (steps[place] for place in checked)
    ]
    if final is not None:
        # Finishing grades the last response again. It is a new try only if the student changed it.
        changed = checked and any(step.action.startswith("Saved:") for step in steps[checked[-1] :])
        scores = [*(scores if changed else scores[:-1]), final]
        # In a course that forces another language the history can't be read, but a penalty shows an earlier miss.
        if not checked and final == 1 and share is not None and share < 0.95:
            scores.insert(0, 0.0)
    return tuple(scores[: scores.index(1.0) + 1] if 1.0 in scores else scores)


def _share(mark: str, maximum: float) -> float | None:
    number = re.fullmatch(r"(-?\d+)(?:\D(\d+))?", mark)
    if number is None or not maximum:
        return None
    # A mark is rounded for display, to no decimals in some quizzes, so the maximum is rounded alike.
    shown_maximum = round(maximum, len(number[2] or ""))
    return float(f"{number[1]}.{number[2] or 0}") / shown_maximum if shown_maximum else None


def _partial(share: float | None) -> float:
    return _SOME_CREDIT if share is None else round(min(max(share, 0.05), 0.95), 3)
