"""What is known of the problems before anyone tries them."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from engines.practice.arrays import Floats, Ints, membership, scale_rows
from engines.practice.records import Problem, Topic, TopicKind


class ProblemCatalogue:
    def __init__(self, problems: Sequence[Problem], ties: Sequence[Sequence[str]] = ()) -> None:
        """`ties` names each problem's concepts."""
        self.ids = [problem.id for problem in problems]
        self.index = {name: row for row, name in enumerate(self.ids)}
        pairs = list(zip(problems, ties or [()] * len(problems), strict=True))
        self.activities = membership([[each.activity] if each.activity else [] for each in problems])[1]
        self.skills = _unit_rows(membership([[*map(str.casefold, (*each.tags, *tied))] for each, tied in pairs])[1])
        self.problem_topics = [_topics(*pair) for pair in pairs]
        self.topics, self.in_topic = membership(self.problem_topics)

        given = np.array([each.difficulty for each in problems], float)
        self.rated = np.isfinite(given)
        ordered = np.sort(given[self.rated])
        below = (np.searchsorted(ordered, given, "left") + np.searchsorted(ordered, given, "right")) / 2
        self.difficulty: Floats = np.where(self.rated, below / max(1, len(ordered)), 0.5)
        """The share of problems that the teacher rates easier, so that the scale does not matter."""

        counts: dict[str, int] = {}
        self.position_in_activity: Ints = np.zeros(len(problems), np.int64)
        for row, each in enumerate(problems):
            self.position_in_activity[row] = counts[each.activity] = counts.get(each.activity, -1) + bool(each.activity)
        self.position_in_activity = self.position_in_activity.clip(0)

    def __len__(self) -> int:
        return len(self.ids)


def _topics(problem: Problem, concepts: Sequence[str]) -> tuple[Topic, ...]:
    if concepts:
        return tuple(Topic(TopicKind.CONCEPT, name) for name in concepts)
    if problem.activity:
        return (Topic(TopicKind.ACTIVITY, problem.activity),)
    return tuple(Topic(TopicKind.TAG, tag) for tag in dict.fromkeys(problem.tags))


def _unit_rows(table: csr_array) -> csr_array:
    return scale_rows(table, np.maximum(table.sum(axis=1), 1) ** -0.5)
