"""Which responses may be stored, and under what keys. Both follow from what they say, never from when they came."""

import hmac
import json
import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engines.comments.records import MAX_CHARACTERS
from lti_tool.core.installation import permanent_key
from lti_tool.lms.surveys import Response

BATCH = 5


class Entry(NamedTuple):
    """One answer, ready to be stored."""

    id: str
    response: str
    question: str
    text: str
    author: str | None


class Known(NamedTuple):
    """An answer that is stored already, and is anonymous from now on."""

    response: str
    question: str
    text: str


class _Keys:
    """Keyed hashes for one survey. Things that are exactly alike are told apart by counting them."""

    def __init__(self, survey_id: int) -> None:
        self._secret = permanent_key(f"comments {survey_id}")
        self._seen: Counter[str] = Counter()

    def next(self, *content: object) -> str:
        said = json.dumps(content, sort_keys=True)
        self._seen[said] += 1
        return hmac.digest(self._secret, f"{self._seen[said]} {said}".encode(), "sha256")[:16].hex()


def tidy(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\0", "").strip()
    return text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…"


def admit(
    survey_id: int, responses: Iterable[Response], known: Sequence[Known] = (), in_batches: bool = False
) -> tuple[list[Entry], int]:
    """The answers to store, in order of their keys, and how many responses must wait for a batch."""
    keys, written = _Keys(survey_id), {}
    for response in responses:
        answers = {question: tidied for question, text in response.answers.items() if (tidied := tidy(text))}
        if answers:
            written[keys.next("response", response.author, answers)] = Response(answers, response.author)
    new = _new(written, known) if in_batches else []
    # Those left over are drawn by lot, so that they are not simply the latest.
    waiting = secrets.SystemRandom().sample(new, len(new) % BATCH)
    entries = [
        Entry(keys.next("answer", written[key].author, question, text), key, question, text, written[key].author)
        for key in sorted(written.keys() - waiting)
        for question, text in written[key].answers.items()
    ]
    return sorted(entries), len(waiting)


def _new(written: dict[str, Response], known: Sequence[Known]) -> list[str]:
    """The anonymous responses that say something which is not stored yet."""
    stored = {each.response for each in known}
    # Deleting a question changes the key of each response that answered it. Their other answers are still known.
    unclaimed = Counter((each.question, each.text) for each in known if each.response not in written)
    unmatched = [key for key, response in written.items() if response.author is None and key not in stored]
    new = []
    for key in sorted(unmatched, key=lambda key: -len(written[key].answers)):
        said = written[key].answers.items()
        if all(unclaimed[answer] > 0 for answer in said):
            unclaimed.subtract(said)
        else:
            new.append(key)
    return new
