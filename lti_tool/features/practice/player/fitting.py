"""The hosted questions' share of a fit. Only workers import this."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from engines.practice.engine import Recommender
from engines.practice.history import FULL_MARKS
from engines.practice.records import Course, Suggestion, SuggestionRequest
from engines.practice.rounds import logit
from lti_tool.features.practice.records import WidgetContent

_PICKS = 12
_NEWCOMER = ""
"""Not on the roster, and so a student of whom nothing is known."""


class HostedFit:
    def __init__(self, recommender: Recommender, course: Course, offered: Mapping[str, int]) -> None:
        """`course` holds only released results. `offered` has the id of each hosted problem's question."""
        self._recommender, self._offered = recommender, offered
        chances = recommender.p_success([_NEWCOMER] * len(offered), list(offered)).tolist() if offered else []
        topics = recommender.problem_topics()
        self.questions = {
            question: (round(logit(chance), 2), topics[problem])
            for (problem, question), chance in zip(offered.items(), chances, strict=True)
        }
        """Each one's easiness and topics."""
        self._solved = defaultdict[str, dict[int, bool]](dict)
        hosted = np.array([each.id in offered for each in course.problems], bool)
        tries = course.tries.where(hosted[course.tries.problem])
        tries = tries.where(np.argsort(tries.time, kind="stable"))
        for student, problem, score in zip(
            tries.student.tolist(), tries.problem.tolist(), tries.score.tolist(), strict=True
        ):
            self._solved[course.students[student]][offered[course.problems[problem].id]] = score >= FULL_MARKS

    def picks(self, requests: Sequence[SuggestionRequest], target: float, now: float) -> Iterable[Sequence[Suggestion]]:
        if not self._offered:
            return [()] * len(requests)
        allowed = frozenset(self._offered)
        return self._recommender.suggest(
            [SuggestionRequest(each.student, allowed) for each in requests], _PICKS, target, now
        )

    def added_to(self, content: WidgetContent, student: str, picks: Sequence[Suggestion]) -> WidgetContent:
        chances, solved = {self._offered[each.problem]: each.p_success for each in picks}, self._solved[student]
        leads = [logit(chance) - self.questions[each][0] for each, chance in chances.items() if each not in solved]
        return replace(
            content,
            picks=tuple(chances),
            ability=round(fmean(leads or [0]), 2),
            solved=tuple(each for each in solved if solved[each]),
            missed=tuple(each for each in solved if not solved[each]),
        )
