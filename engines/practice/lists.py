"""Makes each student's list: new problems at the right level, a weak prerequisite first, and wrong answers again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engines.practice.arrays import Flags, Floats, Ints, best_columns, logit, sigmoid
from engines.practice.catalogue import Catalogue
from engines.practice.history import History
from engines.practice.mastery import Knowledge, Prerequisites
from engines.practice.records import NOT_NOW_DAYS, Fit, Learner, Opinion, Suggestion, Topic, TopicKind, Why
from engines.practice.relevance import Relevance

# A chance this far from the target costs as much as being e times less relevant.
LEVEL_TOLERANCE = 0.06
_WEAK_TOPIC_BONUS = 0.5
_RIGHT_WITHIN = 0.1
_ANSWERS_TO_BE_SURE = 3
_NEXT_WITHIN = 30
_SHORTEST_LIST = 3
_FIRST_REVIEW, _REVIEW_EVERY = 2, 5
_REVIEW_AFTER_TRIES = 5
_LONGEST_WAIT_DAYS = 8
_DAY = 86_400
_LEAN_PER_REACTION, _MOST_LEAN, _LEAN_HALF_LIFE_DAYS = 0.5, 1.5, 14


@dataclass(frozen=True)
class Wishes:
    top: int
    target: float
    now: float | None
    """None if the log has no dates."""


class _Pick(NamedTuple):
    problem: int
    why: Why
    topic: Topic | None = None
    needed_for: Topic | None = None


class Lists:
    def __init__(self, history: History, catalogue: Catalogue, prerequisites: Prerequisites) -> None:
        self._history, self._catalogue, self._prerequisites = history, catalogue, prerequisites
        self._relevance = Relevance(history, catalogue)
        self._by_topic = catalogue.in_topic.T.tocsr()
        self._answered = np.bincount(history.answers.problem, minlength=len(catalogue))
        # A log of solved problems alone says nothing of levels, so relevance must decide.
        failure_rate = ((~history.right).sum() + 1) / (len(history.right) + 5)
        self._level_weight = min(1.0, float(failure_rate / 0.05) ** 2)

    def make(
        self, learners: Sequence[Learner], students: Ints, chance: Floats, knowledge: Knowledge, wishes: Wishes
    ) -> Iterator[tuple[Suggestion, ...]]:
        allowed, lean = self._allowed(learners), np.array([_lean(each) for each in learners], np.float32)[:, None]
        target = sigmoid(logit(np.full_like(lean, wishes.target)) - lean)
        suits = -self._level_weight * ((chance - target) / LEVEL_TOLERANCE) ** 2
        if lean.any():
            suits += (1 - self._level_weight) * 6 * lean * self._catalogue.difficulty
        suits[~allowed] = -np.inf

        owner, rows = self._history.answers_of(students)
        problem, solved = self._history.answers.problem[rows], self._history.answers.solved[rows]
        again = self._again(owner, rows, suits[owner, problem], wishes, len(students))
        suits[owner[solved], problem[solved]] = -np.inf
        worth = suits + self._relevance.log_odds(students)
        worth += (self._catalogue.in_topic @ knowledge.weak.T.astype(np.float32)).T.clip(max=1) * _WEAK_TOPIC_BONUS
        worth[owner, problem] = -np.inf

        for row, new in enumerate(best_columns(worth, wishes.top)):
            due, waiting, done = again[row]
            picks = _interleave([self._new(int(students[row]), row, each, knowledge) for each in new], due, waiting)
            if prerequisite := self._prerequisite(knowledge, row, suits[row], waiting):
                picks = [prerequisite, *(pick for pick in picks if pick.problem != prerequisite.problem)]
            picks += [_Pick(each, Why.REFRESH) for each in done[: max(0, _SHORTEST_LIST - len(picks))]]
            yield tuple(
                self._suggestion(pick, int(students[row]), float(chance[row, pick.problem]), wishes.target)
                for pick in picks[: wishes.top]
            )

    def _allowed(self, learners: Sequence[Learner]) -> Flags:
        index = self._catalogue.index
        allowed = np.ones((len(learners), len(index)), bool)
        masks: dict[frozenset[str], Flags] = {}
        for row, learner in enumerate(learners):
            if learner.allowed is not None:
                if learner.allowed not in masks:
                    masks[learner.allowed] = np.array([name in learner.allowed for name in index], bool)
                allowed[row] = masks[learner.allowed]
            for reaction in learner.reactions:
                days = NOT_NOW_DAYS if reaction.opinion == Opinion.NOT_NOW else 2 * _LEAN_HALF_LIFE_DAYS
                if reaction.problem in index and reaction.days_ago < days:
                    allowed[row, index[reaction.problem]] = False
        return allowed

    def _again(self, owner: Ints, rows: Ints, suits: Floats, wishes: Wishes, count: int) -> list[list[list[int]]]:
        """Each student's tried problems, best first: wrong and due to come back, wrong but too recent, and solved."""
        history, answers = self._history, self._history.answers
        latest = answers.latest[rows]
        tries_since = history.try_ends[answers.student[rows]] - 1 - latest
        if wishes.now is None:
            due = tries_since >= _REVIEW_AFTER_TRIES
        else:
            wait = np.minimum(2.0 ** np.minimum(answers.tries[rows] - 1, 10), _LONGEST_WAIT_DAYS) * _DAY
            due = wishes.now - history.tries.time[latest] >= wait
        kind = np.where(answers.solved[rows], 2, ~due)
        order = np.lexsort((np.log1p(tries_since) - suits, kind, owner))
        order = order[np.isfinite(suits[order])]
        ends = np.searchsorted(3 * owner[order] + kind[order], np.arange(3 * count + 1)).tolist()
        problems = answers.problem[rows[order]].tolist()
        return [[problems[ends[each] : ends[each + 1]] for each in range(3 * row, 3 * row + 3)] for row in range(count)]

    def _new(self, student: int, row: int, problem: int, knowledge: Knowledge) -> _Pick:
        if not self._history.answer_counts[student]:
            return _Pick(problem, Why.START)
        if topic := knowledge.weak_topic(row, problem):
            return _Pick(problem, Why.WEAK_TOPIC, topic)
        is_next = 0 < problem - self._relevance.signals.position[student] <= _NEXT_WITHIN
        return _Pick(problem, Why.NEXT if is_next else Why.RELATED)

    def _prerequisite(self, knowledge: Knowledge, row: int, suits: Floats, waiting: list[int]) -> _Pick | None:
        for concept, needed_for in knowledge.gaps(row) if self._prerequisites.column else ():
            column = self._prerequisites.column.get(concept)
            if column is None or needed_for is None:
                continue
            members = self._by_topic.indices[self._by_topic.indptr[column] : self._by_topic.indptr[column + 1]]
            if open_ones := [each for each in members.tolist() if suits[each] > -np.inf and each not in waiting]:
                topics = Topic(TopicKind.CONCEPT, concept), Topic(TopicKind.CONCEPT, needed_for)
                return _Pick(max(open_ones, key=suits.item), Why.PREREQUISITE, *topics)
        return None

    def _suggestion(self, pick: _Pick, student: int, chance: float, target: float) -> Suggestion:
        evidence = min(self._history.answer_counts[student], self._answered[pick.problem])
        if evidence < _ANSWERS_TO_BE_SURE or self._level_weight < 0.5:
            fit = Fit.UNKNOWN
        elif abs(chance - target) <= _RIGHT_WITHIN:
            fit = Fit.RIGHT
        else:
            fit = Fit.EASIER if chance > target else Fit.HARDER
        topic = pick.topic or next(iter(self._catalogue.problem_topics[pick.problem]), None)
        return Suggestion(self._catalogue.ids[pick.problem], round(chance, 4), pick.why, fit, topic, pick.needed_for)


def _interleave(new: list[_Pick], due: list[int], waiting: list[int]) -> list[_Pick]:
    picks = new.copy()
    for turn, problem in enumerate(due):
        picks.insert(_FIRST_REVIEW + turn * _REVIEW_EVERY, _Pick(problem, Why.REVIEW))
    return picks + [_Pick(problem, Why.REVIEW) for problem in waiting]


def _lean(learner: Learner) -> float:
    """How much harder than the target the student has asked for, in logits."""
    signs = {Opinion.TOO_EASY: 1, Opinion.TOO_HARD: -1, Opinion.NOT_NOW: 0}
    votes = sum(signs[each.opinion] * 0.5 ** (each.days_ago / _LEAN_HALF_LIFE_DAYS) for each in learner.reactions)
    return float(max(-_MOST_LEAN, min(_MOST_LEAN, _LEAN_PER_REACTION * votes)))
