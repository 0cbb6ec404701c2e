"""What is known of the problems before anyone tries them."""

from collections import Counter
from collections.abc import Container, Sequence

import numpy as np
from scipy.sparse import csr_array

from engines.common.arrays import Floats, Ints, ranks
from engines.practice.arrays import membership, scale_rows
from engines.practice.records import Concept, Problem, Tie, Topic, TopicKind


class ProblemCatalogue:
    def __init__(
        self, problems: Sequence[Problem], ties: Sequence[Sequence[Tie]] = (), concepts: Sequence[Concept] = ()
    ) -> None:
        self.ids = [problem.id for problem in problems]
        self.index = {name: row for row, name in enumerate(self.ids)}
        self.ties = ties or [()] * len(problems)
        pairs = [(each, [tie.concept for tie in own]) for each, own in zip(problems, self.ties, strict=True)]
        self.activities = membership([[each.activity] if each.activity else [] for each in problems])[1]
        self.skills = _unit_rows(membership([[*map(str.casefold, (*each.tags, *tied))] for each, tied in pairs])[1])
        mapped = {each.name for each in concepts}
        tags = {tag for each in problems for tag in each.tags} - mapped
        self.problem_topics = [_topics(*pair, tags) for pair in pairs]
        self.topics, self.in_topic = membership(self.problem_topics)

        given = np.array([each.difficulty for each in problems], float)
        self.rated = np.isfinite(given)
        self.difficulty: Floats = np.full(len(problems), 0.5)
        """The share of problems that the teacher rates easier, so that the scale does not matter."""
        self.difficulty[self.rated] = ranks(given[self.rated])

        earlier: Counter[str] = Counter()
        self.position_in_activity: Ints = np.zeros(len(problems), np.int64)
        for row, each in enumerate(problems):
            if each.activity:
                self.position_in_activity[row] = earlier[each.activity]
                earlier[each.activity] += 1

    def __len__(self) -> int:
        return len(self.ids)


def _topics(problem: Problem, tied: Sequence[str], tags: Container[str]) -> tuple[Topic, ...]:
    if not tied and problem.activity:
        return (Topic(TopicKind.ACTIVITY, problem.activity),)
    return tuple(Topic(TopicKind.TAG if name in tags else TopicKind.CONCEPT, name) for name in tied)


def _unit_rows(table: csr_array) -> csr_array:
    return scale_rows(table, np.maximum(table.sum(axis=1), 1) ** -0.5)
