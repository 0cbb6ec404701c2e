"""Picking out the free-text answers in an LMS's export, which does not say what kind of question a column holds."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass

from lti_tool.features.comments.lms_exports import MOODLE_DATE, NUMBER, LmsExport

_MOST_CHOICES = 8
_REPEATED_SHARE = 0.8
_MOST_WORDS_OF_A_DATE, _MOST_WORDS_OF_A_FILE = 8, 5
# Moodle 5 puts a line break between ticked boxes, Moodle 4 three spaces, and Canvas a bare comma.
_BETWEEN_CHOICES = re.compile(r"\n| {3}|(?<!\\),(?=\S)")
_ASKS_WHO = re.compile(
    r"(?i)(\(.*?\) )?\W*((what is|what's|please|enter|give|write|your|full|first|last|student|user|tutorial|lab) )*"
    r"((sur|user)?name|e-?mail( address)?|id( number)?|student number|groups?|section|您?你?的?(姓名|学号|班级|邮箱))"
    r"\W*(\([^?？]{1,25}\)\W*)?"
)
_ADDRESS_OR_FILE = re.compile(r"[^\s@]+@[^\s@]+|.{1,200}\.(?i:pdf|docx?|pptx?|xlsx?|png|jpe?g|zip|txt)")


@dataclass(frozen=True)
class ExportResponse:
    key: str
    """Made from the answers alone."""
    answers: list[str]
    ratings: list[str]


@dataclass(frozen=True)
class FreeText:
    questions: list[str]
    responses: list[ExportResponse]
    """In an order that depends only on what they say."""
    left_out: list[tuple[str, str]]
    """Each question that was left out, and the rest of a sentence that says why."""


def free_text_answers(export: LmsExport) -> FreeText:
    counts = [Counter(filter(None, column)) for column in zip(*export.responses, strict=True)]
    asked = [place for place, count in enumerate(counts) if count]
    private = [place for place in asked if _identifies(export.questions[place], counts[place])]
    numeric = [place for place in asked if place not in private and all(map(NUMBER.fullmatch, counts[place]))]
    choices = {place: _choices(counts[place]) for place in asked if place not in private + numeric}
    listed = [place for place, count in choices.items() if _is_multiple_choice(count)]
    if len(listed) == len(choices):
        listed = []
    # An answer that nobody else gave, to this question or one like it, may be the one that matters.
    everywhere = Counter(
        choice for row in export.responses for choice in {each for place in listed for each in _split(row[place])}
    )
    kept = {
        place: {
            answer
            for answer in counts[place]
            if place not in listed or any(everywhere[choice] == 1 for choice in _split(answer))
        }
        for place in choices
    }
    places, rated = [place for place in choices if kept[place]], sorted(numeric + listed)

    responses = []
    identical: Counter[str] = Counter()
    for row in export.responses:
        answers = [row[place] if row[place] in kept[place] else "" for place in places]
        ratings = [row[place] for place in rated]
        digest = hashlib.blake2b(repr((answers, ratings)).encode(), digest_size=6).hexdigest()
        identical[digest] += 1
        responses.append(ExportResponse(f"{digest}-{identical[digest]}", answers, ratings))
    responses.sort(key=lambda response: response.key)

    causes = dict.fromkeys(rated, "was left out: it is answered with a number or from a list.")
    causes |= {
        place: "was left out, but for its unique answers: it seems to be answered from a list."
        for place in listed
        if kept[place]
    }
    causes |= dict.fromkeys(private, "was left out: it could tell who answered.")
    left_out = [(export.questions[place], causes[place]) for place in sorted(causes)]
    return FreeText([export.questions[place] for place in places], responses, left_out)


def _identifies(question: str, answers: Counter[str]) -> bool:
    """Whether the column could tell who answered. Only short answers count, as a sentence can end in a time too."""

    def all_are(form: re.Pattern[str], words: int) -> bool:
        return all(len(each) < 250 and len(each.split()) <= words and form.fullmatch(each) for each in answers)

    return (
        bool(_ASKS_WHO.fullmatch(question[:200]))
        or all_are(MOODLE_DATE, _MOST_WORDS_OF_A_DATE)
        or all_are(_ADDRESS_OR_FILE, _MOST_WORDS_OF_A_FILE)
    )


def _split(answer: str) -> set[str]:
    return set(filter(None, _BETWEEN_CHOICES.split(answer)))


def _choices(answers: Counter[str]) -> Counter[str]:
    choices: Counter[str] = Counter()
    for answer, count in answers.items():
        choices.update(dict.fromkeys(_split(answer), count))
    return choices


def _is_multiple_choice(choices: Counter[str]) -> bool:
    repeated = sum(count for count in choices.values() if count > 1)
    return 0 < len(choices) <= _MOST_CHOICES and repeated >= _REPEATED_SHARE * choices.total()
