"""A round, and what the last fit left for choosing its questions. All of it is stored."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from engines.practice.rounds import NEW_PRIORITY, Candidate, Estimate, Why
from lti_tool.features.practice.records import PageLink


class Mode(StrEnum):
    NOW = "now"
    CATEGORY = "category"
    CONCEPT = "concept"
    MISSED = "missed"
    REVISE = "revise"


@dataclass(frozen=True)
class Turn:
    """One question of a round."""

    asked: Candidate
    seed: int
    """It undoes the shuffle, so it never leaves the server."""
    fingerprint: str
    response: dict[str, list[str]] | None = None
    """None until it is answered, and empty if the student asked for the answer."""
    score: float = 0.0

    @property
    def right(self) -> bool:
        return self.score >= 1


@dataclass(frozen=True)
class RoundState:
    candidates: tuple[Candidate, ...]
    """Those that have not been asked."""
    estimate: Estimate
    target: float
    language: str
    turns: tuple[Turn, ...] = ()
    """Only the last can be unanswered."""


@dataclass(frozen=True)
class PoolTopic:
    name: str
    is_concept: bool
    categories: tuple[int, ...]
    """Those that hold its questions."""
    page: PageLink | None = None
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class PoolTopics:
    listed: tuple[PoolTopic, ...]
    """In course order."""


@dataclass(frozen=True)
class PoolQuestions:
    by_id: dict[int, tuple[float, tuple[str, ...]]]
    """Each one's easiness and topics."""

    @cached_property
    def as_new(self) -> dict[int, Candidate]:
        """For a student who has met none of them."""
        return {question: Candidate(question, Why.NEW, NEW_PRIORITY, *own) for question, own in self.by_id.items()}
