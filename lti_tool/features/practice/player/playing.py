"""Playing a round. A question is checked against the bank when it is shown, and again when it is marked."""

import secrets
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

from sqlalchemy import Row, bindparam, select, update

from engines.practice import rounds, spacing
from engines.practice.spacing import Memory
from engines.questions.marking import MAX_TYPED, Invalid, Marked, Response, mark
from engines.questions.presenting import ImageUrl, Presented, present
from engines.questions.records import Question
from lti_tool.core.courses import Person
from lti_tool.core.database import db, now
from lti_tool.features.practice.bank.answers import record_answer
from lti_tool.features.practice.bank.models import HostedQuestion
from lti_tool.features.practice.models import PracticeCourse
from lti_tool.features.practice.player.cards import MEMORY, OFFERED, OWN_CARD, REPORTED, about, is_askable, store_memory
from lti_tool.features.practice.player.models import Card, Pool, Round
from lti_tool.features.practice.player.pool import visible_topics
from lti_tool.features.practice.player.records import Mode, PoolTopic, RoundState, Turn

# Built once, since every answer runs them and building a statement costs more than running it.
_ROUND = (
    select(Round.mode, Round.subject, Round.title, Round.length, Round.revision, Round.state)
    .add_columns(Pool.topics, PracticeCourse.closed_pages)
    .select_from(Round)
    .outerjoin(Pool, Pool.course_id == bindparam("course"))
    .outerjoin(PracticeCourse, PracticeCourse.course_id == bindparam("course"))
    .where(Round.id == bindparam("round"), Round.student_id == bindparam("student"))
)
_QUESTION = (
    select(HostedQuestion.content, HostedQuestion.fingerprint, REPORTED, *MEMORY)
    .outerjoin(Card, OWN_CARD)
    .where(HostedQuestion.id == bindparam("question"), OFFERED)
)
_STILL_ASKABLE = select(HostedQuestion.id).where(
    HostedQuestion.id.in_(bindparam("questions", expanding=True)), is_askable()
)
_SAVE = update(Round).where(Round.id == bindparam("round"), Round.revision == bindparam("was"))


class Overtaken(Exception):
    """Another request has changed the round meanwhile. Nothing was written, and the round must be loaded again."""


class Unmarked(StrEnum):
    """Why a response was not taken."""

    ANSWERED = "answered"
    """The question already has a different answer, which stands."""
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True)
class _Loaded:
    content: Question
    fingerprint: str
    reported: bool
    memory: Memory | None


@dataclass(frozen=True)
class Shown:
    """A turn, ready to draw. Only an answered one is marked."""

    number: int
    turn: Turn
    presented: Presented
    marked: Marked | None
    reported: bool
    topics: list[PoolTopic]


class PlayedRound:
    def __init__(self, student: Person, number: int, row: Row[*tuple[Any, ...]], image_url: ImageUrl) -> None:
        self.id, self.mode, self.subject, self.title = number, Mode(row.mode), row.subject, row.title
        self.length: int = row.length
        self.state: RoundState = row.state
        self.topics = visible_topics(row.topics, row.closed_pages)
        self._student, self._revision, self._image_url = student, row.revision, image_url
        self._loaded: dict[int, _Loaded | None] = {}

    @classmethod
    def load(cls, student: Person, number: int, image_url: ImageUrl) -> Self | None:
        row = db.connection().execute(_ROUND, {**about(student), "round": number}).first()
        return cls(student, number, row, image_url) if row else None

    @property
    def answered(self) -> list[Turn]:
        return [each for each in self.state.turns if each.response is not None]

    @property
    def finished(self) -> bool:
        return len(self.answered) >= self.length

    def turn(self, number: int) -> Turn | None:
        """They are numbered from 1."""
        return self.state.turns[number - 1] if 0 < number <= len(self.state.turns) else None

    def keep_asking(self) -> None:
        """See that an unfinished round has a question that can be asked, in place of one that no longer can."""
        waiting = self.turn(len(self.answered) + 1)
        if not self.finished and not (waiting and self._askable(waiting)):
            self.state = replace(self.state, turns=tuple(self.answered))
            self._draw()
            self._save()

    def answer(self, number: int, question: int | None, response: Response) -> Invalid | Unmarked | None:
        """An empty response asks for the answer. Sending the same one again changes nothing."""
        turn = self.turn(number)
        if turn is None or turn.asked.question != question:
            return Unmarked.WITHDRAWN
        loaded = self._unchanged(turn)
        if loaded is None:
            return Unmarked.WITHDRAWN if turn.response is None else None
        kept = self._kept(response, loaded, turn)
        if turn.response is not None:
            return None if turn.response == kept else Unmarked.ANSWERED
        marked = mark(loaded.content, turn.seed, response, language=self.state.language, final=not response)
        if isinstance(marked, Invalid):
            return marked
        turns = (*self.answered, replace(turn, response=kept, score=marked.score))
        self.state = replace(self.state, turns=turns, estimate=self.state.estimate.after(turn.asked, marked.score))
        self._draw()
        memory = spacing.review(loaded.memory, marked.score, marked.right, now())
        self._save()
        record_answer(self._student.id, turn.asked.question, marked.summary if response else "", marked.score)
        store_memory(self._student.id, turn.asked.question, memory, turn.asked.topics)
        return None

    def shown(self, number: int) -> Shown | None:
        """None once the question has been closed or changed, since its key may no longer be for students."""
        turn = self.turn(number)
        if turn is None or (loaded := self._unchanged(turn)) is None:
            return None
        url, language, marked = self._image_url, self.state.language, None
        if turn.response is not None:
            result = mark(loaded.content, turn.seed, turn.response, image_url=url, language=language, final=True)
            marked = result if isinstance(result, Marked) else None
        topics = [self.topics[each] for each in turn.asked.topics if marked and each in self.topics]
        presented = present(loaded.content, turn.seed, image_url=url, language=language)
        return Shown(number, turn, presented, marked, loaded.reported, topics)

    def _kept(self, response: Response, loaded: _Loaded, turn: Turn) -> dict[str, list[str]]:
        """Only what the question's own fields can send is stored."""
        fields = present(loaded.content, turn.seed, language=self.state.language).all_fields
        kept = {}
        for field in (*fields, *(each.unit for each in fields if each.unit)):
            ids, values = {each.id for each in field.options}, [each.strip() for each in response.get(field.name, ())]
            own = (
                [each for each in dict.fromkeys(values) if each in ids]
                if ids
                else [each[:MAX_TYPED] for each in values[:1]]
            )
            if own:
                kept[field.name] = own
        return kept

    def _draw(self) -> None:
        """Add the next turn, unless the round is over. It ends early if its candidates have been withdrawn."""
        state, answered = self.state, self.answered
        candidates, results = state.candidates, [rounds.Result(each.asked, each.right) for each in answered]
        needs, turns = {name: each.needs for name, each in self.topics.items()}, state.turns
        while candidates and len(turns) == len(answered) < self.length:
            chosen = rounds.choose(candidates, results, state.estimate, needs, state.target)
            candidates = tuple(each for each in candidates if each.question != chosen.question)
            if (loaded := self._load(chosen.question)) and not loaded.reported:
                turns = (*turns, Turn(chosen, secrets.randbits(48), loaded.fingerprint))
            else:
                wanted = {**about(self._student), "questions": [each.question for each in candidates]}
                left = set(db.connection().scalars(_STILL_ASKABLE, wanted))
                candidates = tuple(each for each in candidates if each.question in left)
        self.length = min(self.length, len(turns) + len(candidates))
        self.state = replace(state, turns=turns, candidates=() if self.finished else candidates)

    def _save(self) -> None:
        values = {"state": self.state, "answered": len(self.answered), "length": self.length}
        key = {"round": self.id, "was": self._revision, "revision": self._revision + 1}
        if not db.connection().execute(_SAVE, {**key, **values}).rowcount:
            raise Overtaken
        self._revision += 1

    def _askable(self, turn: Turn) -> bool:
        loaded = self._unchanged(turn)
        return loaded is not None and not loaded.reported

    def _unchanged(self, turn: Turn) -> _Loaded | None:
        loaded = self._load(turn.asked.question)
        return loaded if loaded and loaded.fingerprint == turn.fingerprint else None

    def _load(self, question: int) -> _Loaded | None:
        if question not in self._loaded:
            self._loaded[question] = None
            if row := db.connection().execute(_QUESTION, {**about(self._student), "question": question}).first():
                content, fingerprint, reported, *card = row
                memory = None if card[0] is None else Memory(*card)
                self._loaded[question] = _Loaded(content, fingerprint, bool(reported), memory)
        return self._loaded[question]
