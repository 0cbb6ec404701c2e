"""Each student's list: a weak prerequisite first, then new problems at the right level, with wrong answers to review.

    score = log relevance − w · ((chance − target) / 0.06)² + 0.5 · [the topic is weak]

ranks the new problems. w is 1, and falls to 0 as the log's share of failed tries falls from 5% to none. Reviews follow
spaced repetition: the wait doubles with each try.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from engines.common.arrays import Flags, Floats, Ints
from engines.practice.arrays import best_columns, clipped_logit
from engines.practice.catalogue import ProblemCatalogue
from engines.practice.history import History
from engines.practice.mastery import MasteryTable, PrerequisiteGraph
from engines.practice.records import (
    Opinion,
    RelativeDifficulty,
    Suggestion,
    SuggestionReason,
    SuggestionRequest,
    Topic,
    TopicKind,
)
from engines.practice.relevance import Relevance

# A chance this far from the target costs as much as being e times less relevant.
LEVEL_TOLERANCE = 0.06
_WEAK_TOPIC_BONUS = 0.5
_RIGHT_WITHIN = 0.1
_ANSWERS_TO_BE_SURE = 3
_NEXT_WITHIN = 30
_MIN_LIST_LENGTH = 3
_FIRST_REVIEW, _REVIEW_EVERY = 2, 5
_REVIEW_AFTER_TRIES = 5
_MAX_WAIT_DAYS = 8
_DAY = 86_400
_SHIFT_PER_REACTION, _MAX_SHIFT, _SHIFT_HALF_LIFE_DAYS = 0.5, 1.5, 14


@dataclass(frozen=True)
class ListOptions:
    top: int
    target: float
    now: float | None
    """None if the log has no dates."""


class _Candidate(NamedTuple):
    problem: int
    why: SuggestionReason
    topic: Topic | None = None
    needed_for: Topic | None = None


class Ranker:
    def __init__(self, history: History, catalogue: ProblemCatalogue, prerequisites: PrerequisiteGraph) -> None:
        self._history, self._catalogue, self._prerequisites = history, catalogue, prerequisites
        self._relevance = Relevance(history, catalogue)
        self._by_topic = catalogue.in_topic.T.tocsr()
        self._answered = np.bincount(history.answers.problem, minlength=len(catalogue))
        # A log of solved problems alone says nothing of levels, so relevance must decide.
        failure_rate = ((~history.right).sum() + 1) / (len(history.right) + 5)
        self._level_weight = min(1.0, float(failure_rate / 0.05) ** 2)

    def rank(
        self,
        requests: Sequence[SuggestionRequest],
        students: Ints,
        chance: Floats,
        mastery: MasteryTable,
        options: ListOptions,
    ) -> Iterator[tuple[Suggestion, ...]]:
        allowed, shift = (
            self._allowed(requests),
            np.array([_requested_shift(each) for each in requests], np.float32)[:, None],
        )
        target = expit(clipped_logit(np.full_like(shift, options.target)) - shift)
        suitability = -self._level_weight * ((chance - target) / LEVEL_TOLERANCE) ** 2
        if shift.any():
            suitability += (1 - self._level_weight) * 6 * shift * self._catalogue.difficulty
        suitability[~allowed] = -np.inf

        owner, rows = self._history.answers_of(students)
        problem, solved = self._history.answers.problem[rows], self._history.answers.solved[rows]
        tried = self._tried_by_state(owner, rows, suitability[owner, problem], options, len(students))
        suitability[owner[solved], problem[solved]] = -np.inf
        score = suitability + self._relevance.log_relevance(students)
        score += (self._catalogue.in_topic @ mastery.weak.T.astype(np.float32)).T.clip(max=1) * _WEAK_TOPIC_BONUS
        score[owner, problem] = -np.inf

        for row, new in enumerate(best_columns(score, options.top)):
            due, waiting, solved_ones = tried[row]
            candidates = _interleave(
                [self._new_candidate(int(students[row]), row, each, mastery) for each in new], due, waiting
            )
            if prerequisite := self._prerequisite_candidate(mastery, row, suitability[row], waiting):
                candidates = [
                    prerequisite,
                    *(candidate for candidate in candidates if candidate.problem != prerequisite.problem),
                ]
            candidates += [
                _Candidate(each, SuggestionReason.REFRESH)
                for each in solved_ones[: max(0, _MIN_LIST_LENGTH - len(candidates))]
            ]
            yield tuple(
                self._suggestion(candidate, int(students[row]), float(chance[row, candidate.problem]), options.target)
                for candidate in candidates[: options.top]
            )

    def _allowed(self, requests: Sequence[SuggestionRequest]) -> Flags:
        index = self._catalogue.index
        allowed = np.ones((len(requests), len(index)), bool)
        masks: dict[frozenset[str], Flags] = {}
        for row, request in enumerate(requests):
            if request.allowed is not None:
                if request.allowed not in masks:
                    masks[request.allowed] = np.array([name in request.allowed for name in index], bool)
                allowed[row] = masks[request.allowed]
            for reaction in request.reactions:
                if reaction.problem in index and reaction.hides_problem:
                    allowed[row, index[reaction.problem]] = False
        return allowed

    def _tried_by_state(
        self, owner: Ints, rows: Ints, suitability: Floats, options: ListOptions, count: int
    ) -> list[list[list[int]]]:
        """Each student's tried problems, best first: wrong and due to come back, wrong but too recent, and solved."""
        history, answers = self._history, self._history.answers
        latest = answers.latest[rows]
        tries_since = history.try_ends[answers.student[rows]] - 1 - latest
        if options.now is None:
            due = tries_since >= _REVIEW_AFTER_TRIES
        else:
            wait = np.minimum(2.0 ** np.minimum(answers.tries[rows] - 1, 10), _MAX_WAIT_DAYS) * _DAY
            due = options.now - history.tries.time[latest] >= wait
        kind = np.where(answers.solved[rows], 2, ~due)
        order = np.lexsort((np.log1p(tries_since) - suitability, kind, owner))
        order = order[np.isfinite(suitability[order])]
        ends = np.searchsorted(3 * owner[order] + kind[order], np.arange(3 * count + 1)).tolist()
        problems = answers.problem[rows[order]].tolist()
        return [[problems[ends[each] : ends[each + 1]] for each in range(3 * row, 3 * row + 3)] for row in range(count)]

    def _new_candidate(self, student: int, row: int, problem: int, mastery: MasteryTable) -> _Candidate:
        if not self._history.answer_counts[student]:
            return _Candidate(problem, SuggestionReason.START)
        if topic := mastery.weak_topic(row, problem):
            return _Candidate(problem, SuggestionReason.WEAK_TOPIC, topic)
        is_next = 0 < problem - self._relevance.signals.position[student] <= _NEXT_WITHIN
        return _Candidate(problem, SuggestionReason.NEXT if is_next else SuggestionReason.RELATED)

    def _prerequisite_candidate(
        self, mastery: MasteryTable, row: int, suitability: Floats, waiting: list[int]
    ) -> _Candidate | None:
        for concept, needed_for in mastery.weak_prerequisites(row) if self._prerequisites.column else ():
            column = self._prerequisites.column.get(concept)
            if column is None or needed_for is None:
                continue
            members = self._by_topic.indices[self._by_topic.indptr[column] : self._by_topic.indptr[column + 1]]
            if available := [each for each in members.tolist() if suitability[each] > -np.inf and each not in waiting]:
                topics = Topic(TopicKind.CONCEPT, concept), Topic(TopicKind.CONCEPT, needed_for)
                return _Candidate(max(available, key=suitability.item), SuggestionReason.PREREQUISITE, *topics)
        return None

    def _suggestion(self, candidate: _Candidate, student: int, chance: float, target: float) -> Suggestion:
        evidence = min(self._history.answer_counts[student], self._answered[candidate.problem])
        if evidence < _ANSWERS_TO_BE_SURE or self._level_weight < 0.5:
            difficulty = RelativeDifficulty.UNKNOWN
        elif abs(chance - target) <= _RIGHT_WITHIN:
            difficulty = RelativeDifficulty.RIGHT
        else:
            difficulty = RelativeDifficulty.EASIER if chance > target else RelativeDifficulty.HARDER
        topic = candidate.topic or next(iter(self._catalogue.problem_topics[candidate.problem]), None)
        return Suggestion(
            self._catalogue.ids[candidate.problem],
            round(chance, 4),
            candidate.why,
            difficulty,
            topic,
            candidate.needed_for,
        )


def _interleave(new: list[_Candidate], due: list[int], waiting: list[int]) -> list[_Candidate]:
    candidates = new.copy()
    for turn, problem in enumerate(due):
        candidates.insert(_FIRST_REVIEW + turn * _REVIEW_EVERY, _Candidate(problem, SuggestionReason.REVIEW))
    return candidates + [_Candidate(problem, SuggestionReason.REVIEW) for problem in waiting]


def _requested_shift(request: SuggestionRequest) -> float:
    """How much harder than the target the student has asked for, in logits."""
    signs = {Opinion.TOO_EASY: 1, Opinion.TOO_HARD: -1, Opinion.NOT_NOW: 0}
    votes = sum(signs[each.opinion] * 0.5 ** (each.days_ago / _SHIFT_HALF_LIFE_DAYS) for each in request.reactions)
    return float(max(-_MAX_SHIFT, min(_MAX_SHIFT, _SHIFT_PER_REACTION * votes)))
