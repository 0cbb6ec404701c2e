"""Keeping answers anonymous: nothing that is stored may tell when a response arrived.

An answer's id is a keyed hash of its content, and while a survey is open its anonymous responses are stored only in
batches, or at a fixed hour.
"""

import hmac
import json
import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from engines.comments.records import MAX_CHARACTERS
from lti_tool.core.installation import permanent_key
from lti_tool.lms.surveys import Response

BATCH_SIZE = 5
RELEASE_HOURS = (6, 18)
"""In UTC. Responses that make no batch come in at the next of these if one is urgent, or else at Monday's first.

Twice a day leaves the other half of the promised day for noticing a response, even in a survey that has just opened.
"""


class KeyedAnswer(NamedTuple):
    """One answer, ready to be stored."""

    id: str
    response: str
    question: str
    text: str
    author: str | None


class StoredAnswerText(NamedTuple):
    """An answer that is stored already, and has no author or is about to lose its author."""

    response: str
    question: str
    text: str


def urgent_release_after(moment: datetime) -> datetime:
    midnight = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    releases = (midnight + timedelta(days=day, hours=hour) for day in (0, 1) for hour in RELEASE_HOURS)
    return next(each for each in releases if each > moment)


def weekly_release_from(release: datetime) -> datetime:
    """A fixed weekday, since a fixed delay would tell the day on which the first of them arrived."""
    monday = release.replace(hour=RELEASE_HOURS[0]) + timedelta(days=-release.weekday() % 7)
    return monday if monday >= release else monday + timedelta(weeks=1)


class KeyedHasher:
    """Keyed hashes for one survey. Things that are exactly alike are told apart by counting them."""

    def __init__(self, survey_id: int) -> None:
        self._secret = permanent_key(f"comments {survey_id}")
        self._seen: Counter[str] = Counter()

    def next(self, *content: object) -> str:
        serialised = json.dumps(content, sort_keys=True)
        self._seen[serialised] += 1
        return self._digest(f"{self._seen[serialised]} {serialised}")

    def of(self, *content: object) -> str:
        """Without counting."""
        return self._digest(json.dumps(content))

    def _digest(self, text: str) -> str:
        return hmac.digest(self._secret, text.encode(), "sha256")[:16].hex()


def clean_text(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\0", "").strip()
    return text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…"


def answers_to_store(
    survey_id: int, responses: Iterable[Response], stored: Sequence[StoredAnswerText] = (), in_batches: bool = False
) -> tuple[list[KeyedAnswer], int]:
    """The answers to store, in order of their keys, and how many responses must wait for a batch."""
    keys = KeyedHasher(survey_id)
    by_key = _by_key(keys, responses)
    new = _new_responses(by_key, stored) if in_batches else []
    # Those left over are drawn at random, so that they are not simply the latest.
    waiting = secrets.SystemRandom().sample(new, len(new) % BATCH_SIZE)
    entries = [
        KeyedAnswer(keys.next("answer", by_key[key].author, question, text), key, question, text, by_key[key].author)
        for key in sorted(by_key.keys() - waiting)
        for question, text in by_key[key].answers.items()
    ]
    return sorted(entries), len(waiting)


def not_yet_stored(survey_id: int, responses: Iterable[Response], stored: Sequence[StoredAnswerText]) -> list[Response]:
    by_key = _by_key(KeyedHasher(survey_id), responses)
    return [by_key[key] for key in _new_responses(by_key, stored)]


def _by_key(keys: KeyedHasher, responses: Iterable[Response]) -> dict[str, Response]:
    by_key = {}
    for response in responses:
        answers = {question: cleaned for question, text in response.answers.items() if (cleaned := clean_text(text))}
        if answers:
            by_key[keys.next("response", response.author, answers)] = Response(answers, response.author)
    return by_key


def _new_responses(by_key: dict[str, Response], stored: Sequence[StoredAnswerText]) -> list[str]:
    """The anonymous responses that say something which is not stored yet."""
    stored_keys = {each.response for each in stored}
    # Deleting a question changes the key of each response that answered it. Their other answers are still known.
    unclaimed = Counter((each.question, each.text) for each in stored if each.response not in by_key)
    unmatched = [key for key, response in by_key.items() if response.author is None and key not in stored_keys]
    new = []
    for key in sorted(unmatched, key=lambda key: -len(by_key[key].answers)):
        answers = by_key[key].answers.items()
        if all(unclaimed[answer] > 0 for answer in answers):
            unclaimed.subtract(answers)
        else:
            new.append(key)
    return new
