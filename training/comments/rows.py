"""A training row, and its targets for each column of the output layer."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engines.comments import heads
from engines.comments.heads import Questions
from engines.comments.records import OUTPUTS
from engines.comments.taxonomy import JUDGEMENTS, POINTS, TOPICS, Stance
from engines.text.adapter import Vectors

UNKNOWN = float("nan")

_HELD_OUT_ONE_IN = 10
_CERTAIN = 30.0


@dataclass(frozen=True)
class Question:
    text: str = ""
    asks: frozenset[str] = frozenset()
    topics: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Row:
    text: str
    source: str
    flags: Mapping[str, float]
    """A probability for those of OUTPUTS that its labels say something about."""
    points: Mapping[str, frozenset[Stance]] | None = None
    """The stances on each of POINTS that it makes, or None if its topics are unknown."""
    question: Question = Question()
    language: str = ""
    as_written: str = ""
    """Its text before it was varied, if its vector is to be distilled."""

    def flag(self, output: str) -> float:
        return self.flags.get(output, UNKNOWN)

    @property
    def is_held_out(self) -> bool:
        """A tenth of the rows is never trained on, and sets the thresholds. Copies of a text fall on one side."""
        return int.from_bytes(hashlib.sha256(letters(self.text).encode()).digest()) % _HELD_OUT_ONE_IN == 0


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())) or text


def answer_targets(row: Row) -> Vectors:
    targets = np.full(heads.COLUMNS, UNKNOWN, np.float32)
    targets[heads.FLAG] = [row.flag(output) for output in OUTPUTS]
    if row.points is None:
        return targets
    made = np.array([point in row.points for point in POINTS])
    per_topic = np.bincount(heads.TOPIC_OF_POINT, made)
    targets[heads.TOPIC] = per_topic > 0
    targets[heads.POINT][made] = 1 / per_topic[heads.TOPIC_OF_POINT[made]]
    stances = targets[heads.STANCE].reshape(len(TOPICS), -1)
    for point, taken in row.points.items():
        topic = TOPICS.index(point.split(".")[0])
        stances[topic] = np.fmax(stances[topic], [stance in taken for stance in JUDGEMENTS])
    return targets


def question_targets(question: Question) -> Vectors:
    targets = np.full(heads.COLUMNS, UNKNOWN, np.float32)
    targets[heads.ASK] = [kind in question.asks for kind in heads.ASKS]
    targets[heads.ASKS_TOPIC] = bool(question.topics)
    if question.topics:
        targets[heads.TOPIC] = [topic in question.topics for topic in TOPICS]
    return targets


def as_labelled(questions: Sequence[Question]) -> Questions:
    """What the model would make of these questions if it read them perfectly."""
    asks = [[kind in each.asks for kind in heads.ASKS] for each in questions]
    topics = [[_CERTAIN if topic in each.topics else heads.NO_TOPIC for topic in TOPICS] for each in questions]
    return Questions(np.array(asks, np.float32), np.array(topics, np.float32))
