"""An export's distinct questions, each with the categories and quizzes that hold it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from engines.questions.records import Question
from lti_tool.core.question_banks.records import Bank

# What an LMS calls the category of questions that nobody has sorted, in Moodle's commonest languages and in Canvas.
_UNSORTED = re.compile(
    r"(?:default for|default per|standard für|por defecto en|défaut pour|padrão para|standaard voor"
    r"|по умолчанию для) (.+)|(.+?) ?のデフォルト|top|(?:unfiled|imported) questions",
    re.IGNORECASE,
)


class Export(NamedTuple):
    unsorted: str
    """The category for its questions that have none."""
    bank: Bank


class Place(NamedTuple):
    """What makes a category the same in the next export."""

    path: tuple[str, ...]
    is_quiz: bool = False


@dataclass
class Exported:
    question: Question
    places: list[Place] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)


def is_topic(place: Place, exports: Iterable[Export]) -> bool:
    is_file = any(place.path == (name,) and not all(each.category for each in bank.questions) for name, bank in exports)
    return not (place.is_quiz or is_file or _UNSORTED.fullmatch(place.path[-1]))


def owner_of(category: str) -> str:
    """The quiz, bank or course that a default category is named after. Empty for any other."""
    found = _UNSORTED.fullmatch(category)
    return (found[1] or found[2] or "") if found else ""


def distinct_questions(exports: Iterable[Export]) -> dict[str, Exported]:
    """By fingerprint."""
    found: dict[str, Exported] = {}
    titles = Counter[str]()
    for unsorted, bank in exports:
        quizzes = defaultdict(list)
        for quiz in bank.quizzes:
            # Opening one of two namesakes must not open the other.
            titles[quiz.title] += 1
            title = quiz.title if titles[quiz.title] == 1 else f"{quiz.title} ({titles[quiz.title]})"
            for fingerprint in quiz.fingerprints:
                quizzes[fingerprint].append((quiz.title, Place((title,), is_quiz=True)))
        for question in bank.questions:
            fingerprint = question.fingerprint
            each, in_quizzes = found.setdefault(fingerprint, Exported(question)), quizzes[fingerprint]
            only_in_quiz = any(question.category in ((), (title,)) for title, _ in in_quizzes)
            own = [] if only_in_quiz else [Place(question.category or (unsorted,))]
            each.places = list(dict.fromkeys([*each.places, *own, *(place for _, place in in_quizzes)]))
            each.keys = list(dict.fromkeys([*each.keys, *question.attempt_keys]))
            each.tags = list(dict.fromkeys([*each.tags, *question.tags]))
    return found
