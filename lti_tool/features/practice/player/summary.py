"""How a round went, and what it improved."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, select

from engines.practice.levels import Gain
from engines.practice.records import MasteryLevel
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.practice.bank.excerpts import excerpt_with_maths
from lti_tool.features.practice.bank.models import HostedQuestion
from lti_tool.features.practice.player.cards import OFFERED, REPORTED, about
from lti_tool.features.practice.player.playing import PlayedRound
from lti_tool.features.practice.player.progress import moved
from lti_tool.features.practice.records import PageLink, TopicProgress

_ASKED = select(HostedQuestion.id, HostedQuestion.content, REPORTED).where(
    HostedQuestion.id.in_(bindparam("questions", expanding=True)), OFFERED
)


@dataclass(frozen=True)
class TopicChange:
    before: TopicProgress
    after: TopicProgress
    asked: int
    right: int
    page: PageLink | None

    @property
    def rise(self) -> float:
        return self.after.share - self.before.share

    @property
    def was_judged(self) -> bool:
        return self.before.level != MasteryLevel.TOO_EARLY


@dataclass(frozen=True)
class Summary:
    new: int
    """Right answers to questions that the student had never tried."""
    put_right: int
    remembered: int
    coming_back: int
    """Those that were missed, less the reported and the withdrawn."""
    topics: list[TopicChange]
    """The most improved first."""
    texts: dict[int, str]
    """Of the round's questions that are still on offer."""


def summarise(student: Person, played: PlayedRound, progress: Sequence[TopicProgress]) -> Summary:
    """The progress before the round is worked out from that after it, so both rest on the same released results."""
    turns, after = played.answered, {each.topic: each for each in progress}
    in_topics = [
        (topic, turn) for turn in turns for topic in turn.asked.topics if topic in after.keys() & played.topics
    ]
    undone = (
        (topic, Gain.of(turn.asked.solved_before, turn.right, turn.score).reversed()) for topic, turn in in_topics
    )
    before = moved(progress, undone, played.topics)
    right = Counter(topic for topic, turn in in_topics if turn.right)
    changes = [
        TopicChange(before[topic], after[topic], count, right[topic], played.topics[topic].page)
        for topic, count in Counter(topic for topic, _ in in_topics).items()
    ]
    solved = Counter(turn.asked.solved_before for turn in turns if turn.right)
    offered = db.execute(_ASKED, {**about(student), "questions": [turn.asked.question for turn in turns]}).all()
    texts: dict[int, str] = {question: excerpt_with_maths(content) for question, content, _ in offered}
    askable = {question for question, _, reported in offered if not reported}
    coming_back = sum(not turn.right and turn.asked.question in askable for turn in turns)
    changes.sort(key=lambda each: -each.rise)
    return Summary(solved[None], solved[False], solved[True], coming_back, changes, texts)
