"""When a question should come back: the scheduler of the fsrs library, with its default weights."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from fsrs import Card, Rating, Scheduler, State

from engines.practice.levels import LATEST_TRY_WEIGHT
from engines.practice.rounds import Why

READY_FROM = 0.8
"""The chance of recall, on the day that a student revises for, from which a question counts as ready."""
_RETRY_AFTER = (timedelta(minutes=10),)
_RESTED = timedelta(hours=12)
_SCHEDULER = Scheduler(learning_steps=_RETRY_AFTER, relearning_steps=_RETRY_AFTER, enable_fuzzing=False)


@dataclass(frozen=True, slots=True)
class Memory:
    """One student's hold on one question."""

    state: int
    stability: float
    difficulty: float
    reviewed_at: datetime
    due_at: datetime
    missed: bool
    """On the latest try."""
    credit: float

    def recall(self, at: datetime) -> float:
        return 0.0 if self.missed else _SCHEDULER.get_card_retrievability(_card(self), at)


def review(memory: Memory | None, score: float, right: bool, at: datetime) -> Memory:
    """Anything short of full marks counts as forgotten."""
    card, _ = _SCHEDULER.review_card(_card(memory), Rating.Good if right else Rating.Again, at)
    credit = memory.credit + LATEST_TRY_WEIGHT * (score - memory.credit) if memory else score
    return Memory(card.state.value, card.stability or 0.0, card.difficulty or 0.0, at, card.due, not right, credit)


def urgency(memory: Memory, at: datetime, exam: datetime | None = None) -> tuple[Why, float]:
    """On the scale of `rounds.choose`, where a new question has 1. With an exam, what matters is recall on that day."""
    if memory.missed:
        return Why.MISSED, 2.5 if memory.due_at <= at else 0.5
    recall = memory.recall(max(exam or at, at))
    # Answering twice in one sitting adds little, however far off the exam is.
    unready = exam and recall < READY_FROM and at - memory.reviewed_at >= _RESTED
    if unready or memory.due_at <= at:
        return Why.FADING, 1.3 + 3 * (1 - recall)
    return Why.KNOWN, 1 - recall + min((at - memory.reviewed_at) / _RESTED, 1)


def _card(memory: Memory | None) -> Card:
    # Without an id, a card sleeps for a millisecond to make one.
    if memory is None:
        return Card(card_id=0)
    state = State(memory.state)
    step = None if state == State.Review else 0
    return Card(0, state, step, memory.stability, memory.difficulty, memory.due_at, memory.reviewed_at)
