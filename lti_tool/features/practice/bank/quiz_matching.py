"""Which of the quizzes' questions are hosted ones: by the LMS's key or, failing that, by their wording."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import select

from lti_tool.core.database import db
from lti_tool.features.practice.bank.models import HostedQuestion

# An export and an attempt space a text differently, and each marks a gap in its own way.
_LAYOUT = re.compile(r"\s+|_{2,}|…|\.{3}")
_COMPARED = 1000


class Identity(NamedTuple):
    problem: str
    keys: list[str]
    former_keys: list[str]
    wording: str


def wording_of(text: str) -> str:
    return _LAYOUT.sub("", text).casefold()[:_COMPARED]


def identities(course_id: int) -> list[Identity]:
    columns = HostedQuestion.problem, HostedQuestion.lms_keys, HostedQuestion.former_keys, HostedQuestion.text
    rows = db.execute(select(*columns).filter_by(course_id=course_id).order_by(HostedQuestion.id))
    return [Identity(problem, keys, former, wording_of(text)) for problem, keys, former, text in rows]


def same_questions(hosted: Sequence[Identity], quiz_texts: Mapping[str, str]) -> dict[str, str]:
    """The hosted problem for each quiz key whose results count for one. What is doubtful is left out."""
    by_key = {key: each.problem for each in reversed(hosted) for key in each.former_keys}
    by_key |= {key: each.problem for each in reversed(hosted) for key in each.keys}
    found = {key: by_key[key] for key in quiz_texts if key in by_key}
    # Where keys do match, the same wording under another key means other choices, and so another question.
    by_wording, keys_match = _by_wording(hosted), bool(found)
    for wording, keys in _keys_by_wording(quiz_texts).items():
        match by_wording.get(wording), keys:
            case [question], [key] if key not in found and not (keys_match and question.keys):
                found[key] = question.problem
    return found


def possible_copies(hosted: Sequence[Identity], quiz_texts: Mapping[str, str]) -> dict[str, set[str]]:
    """For each hosted problem, the quiz keys that it may give away. What is doubtful is included."""
    by_wording, quiz_keys = _by_wording(hosted), _keys_by_wording(quiz_texts)
    known = {key for each in hosted for key in each.keys}
    found = {}
    for each in hosted:
        keys = {key for key in (*each.keys, *each.former_keys) if key in quiz_texts}
        # A stem such as "Which is true?" says nothing, if the key tells which of its questions the quiz has.
        shared = len(by_wording.get(each.wording, ())) > 1
        found[each.problem] = keys | {key for key in quiz_keys.get(each.wording, ()) if not (shared and key in known)}
    return found


def _by_wording(hosted: Sequence[Identity]) -> dict[str, list[Identity]]:
    found = defaultdict(list)
    for each in hosted:
        found[each.wording].append(each)
    return found


def _keys_by_wording(quiz_texts: Mapping[str, str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for key, text in quiz_texts.items():
        if wording := wording_of(text):
            found[wording].append(key)
    return found
