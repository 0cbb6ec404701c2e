"""How well students know each topic, and which weak prerequisites lie behind their failures.

`levels.py` has the formula. Its `expected` is the predictor's mean chance of a right first try in the topic.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from engines.common.arrays import Flags, Floats, Ints
from engines.practice.catalogue import ProblemCatalogue
from engines.practice.history import History
from engines.practice.levels import ANSWERS_TO_JUDGE, PRIOR_ANSWERS, STRONG_FROM, WEAK_BELOW, level_of
from engines.practice.records import Concept, ConceptToRead, Mastery, Topic, TopicKind

_PROVEN_FROM = 0.7
_PREREQUISITE_DEPTH = 3
_MAX_TO_READ = 5


class PrerequisiteGraph:
    def __init__(self, concepts: Sequence[Concept], catalogue: ProblemCatalogue) -> None:
        self.direct = {concept.name: concept.prerequisites for concept in concepts}
        self.is_concept = np.array([topic.kind == TopicKind.CONCEPT for topic in catalogue.topics], bool)
        self.column = {topic.name: column for column, topic in enumerate(catalogue.topics) if self.is_concept[column]}


class MasteryTable:
    """Some students' mastery of every topic. A `row` is an index into those students."""

    def __init__(
        self,
        students: Ints,
        first_try: Floats,
        history: History,
        catalogue: ProblemCatalogue,
        prerequisites: PrerequisiteGraph,
    ) -> None:
        self._topics, self._in_topic, self._graph = catalogue.topics, catalogue.in_topic, prerequisites
        owner, rows = history.answers_of(students)
        answers = history.answers

        def total(values: Floats | Flags) -> Floats:
            table = csr_array((values.astype(float), (owner, answers.problem[rows])), first_try.shape)
            sums: Floats = (table @ catalogue.in_topic).toarray()
            return sums

        self._tried, self._solved = total(np.ones(len(rows))), total(answers.solved[rows])
        expected = first_try @ catalogue.in_topic / catalogue.in_topic.sum(axis=0)
        self._share = (total(answers.credit[rows]) + PRIOR_ANSWERS * expected) / (self._tried + PRIOR_ANSWERS)
        self.weak: Flags = (self._tried >= ANSWERS_TO_JUDGE) & (self._share < WEAK_BELOW)
        unsolved = self._solved < self._tried
        self._unproven = (self._share < _PROVEN_FROM) & (unsolved | (self._tried == 0))
        self._unfinished = unsolved & (self._share < STRONG_FROM) & prerequisites.is_concept
        self._failing = self._unfinished & (self.weak | (2 * self._solved <= self._tried))

    def by_topic(self, row: int) -> tuple[Mastery, ...]:
        columns = np.flatnonzero(self._tried[row])
        figures = (table[row, columns].tolist() for table in (self._share, self._tried, self._solved))
        return tuple(
            Mastery(self._topics[column], round(share, 3), level_of(share, tried), int(tried), int(solved))
            for column, share, tried, solved in zip(columns.tolist(), *figures, strict=True)
        )

    def weak_prerequisites(self, row: int) -> list[ConceptToRead]:
        """The weak prerequisites of the concepts that the student is failing, the worst failure's first.

        The search stops at a prerequisite that the student knows. One that no problem tests comes after the others.
        """
        found: dict[str, str] = {}
        for failing in self._weakest(row, self._failing):
            frontier = [failing]
            for _ in range(_PREREQUISITE_DEPTH):
                needed = dict.fromkeys(name for each in frontier for name in self._graph.direct.get(each, ()))
                frontier = [name for name in needed if name != failing and self._may_be_weak(row, name)]
                for name in frontier:
                    found.setdefault(name, failing)
        return [
            ConceptToRead(*pair) for pair in sorted(found.items(), key=lambda pair: pair[0] not in self._graph.column)
        ]

    def to_read(self, row: int) -> tuple[ConceptToRead, ...]:
        gaps = self.weak_prerequisites(row)
        tested = [gap for gap in gaps if gap.concept in self._graph.column]
        own = [ConceptToRead(name, None) for name in self._weakest(row, self._unfinished)]
        by_concept: dict[str, ConceptToRead] = {}
        for each in (*tested[:2], *own, *gaps):
            by_concept.setdefault(each.concept, each)
        return tuple(by_concept.values())[:_MAX_TO_READ]

    def weak_topic(self, row: int, problem: int) -> Topic | None:
        """One of the problem's topics in which the student is weak."""
        columns = self._in_topic.indices[self._in_topic.indptr[problem] : self._in_topic.indptr[problem + 1]]
        return next((self._topics[column] for column in columns if self.weak[row, column]), None)

    def _may_be_weak(self, row: int, concept: str) -> bool:
        return concept not in self._graph.column or bool(self._unproven[row, self._graph.column[concept]])

    def _weakest(self, row: int, among: Flags) -> list[str]:
        columns = np.flatnonzero(among[row])
        ranked = columns[np.argsort(self._share[row, columns], kind="stable")]
        return [self._topics[column].name for column in ranked[:_MAX_TO_READ]]
