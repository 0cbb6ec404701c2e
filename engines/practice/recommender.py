"""Suggestions, chances and reports for any student of a fitted course, computed a batch of students at a time."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from engines.common.arrays import Floats, Ints
from engines.errors import UserError
from engines.messages import _
from engines.practice import alerts
from engines.practice.arrays import batches
from engines.practice.catalogue import ProblemCatalogue
from engines.practice.history import History
from engines.practice.mastery import MasteryTable, PrerequisiteGraph
from engines.practice.predictor import Predictor, values_at_pairs
from engines.practice.ranking import ListOptions, Ranker
from engines.practice.records import (
    TARGET,
    TARGET_RANGE,
    Course,
    ProblemReport,
    StudentReport,
    Suggestion,
    SuggestionRequest,
    Tie,
    Topic,
)
from engines.practice.retries import RetryModel
from engines.progress import Progress, silent


class Recommender:
    def __init__(self, course: Course, history: History, catalogue: ProblemCatalogue, predictor: Predictor) -> None:
        self._history, self._catalogue, self._dated = history, catalogue, course.dated
        self._students = {name: index for index, name in enumerate(course.students)}
        self._retries = RetryModel(predictor, history)
        self._prerequisites = PrerequisiteGraph(course.concepts, catalogue)

    def p_success(self, students: Sequence[str], problems: Sequence[str]) -> Floats:
        """For each pair, the chance of full marks on the next try."""
        columns = np.array([self._catalogue.index[problem] for problem in problems], np.int64)
        rows = self._rows(students)
        return values_at_pairs(lambda batch: self._retries.predict(batch)[1], rows, columns, len(self._catalogue))

    def suggest(
        self,
        requests: Sequence[SuggestionRequest],
        top: int = 10,
        target: float = TARGET,
        now: float | None = None,
        progress: Progress = silent,
    ) -> Iterator[tuple[Suggestion, ...]]:
        """A list for each request, best first. `now`, in seconds since 1970, defaults to the time of the last try."""
        low, high = TARGET_RANGE
        if not low <= target <= high:
            raise UserError(f"The target chance of success must be from {low} to {high}, not {target}.")
        now = float(self._history.tries.time.max(initial=0)) if now is None else now
        options = ListOptions(top, target, now if self._dated else None)
        students = self._rows([request.student for request in requests])
        for batch in batches(len(students), len(self._catalogue)):
            progress(_("Choosing problems"), batch.start / len(students))
            if not len(self._catalogue):
                yield from (() for _unused in requests[batch])
                continue
            mastery, chance = self._mastery(students[batch])
            yield from self._ranker.rank(requests[batch], students[batch], chance, mastery, options)

    def student_reports(self, students: Sequence[str], progress: Progress = silent) -> Iterator[StudentReport]:
        rows = self._rows(students)
        for batch in batches(len(rows), len(self._catalogue)):
            progress(_("Measuring mastery"), batch.start / len(rows))
            mastery, _unused = self._mastery(rows[batch])
            for index, (name, row) in enumerate(zip(students[batch], rows[batch].tolist(), strict=True)):
                stuck = alerts.stuck(self._history, self._catalogue, row)
                yield StudentReport(name, mastery.by_topic(index), mastery.to_read(index), stuck)

    def problem_reports(self) -> list[ProblemReport]:
        """One for each problem, in course order."""
        return alerts.problem_reports(self._history, self._catalogue)

    def problem_topics(self) -> dict[str, tuple[Topic, ...]]:
        return dict(zip(self._catalogue.ids, self._catalogue.problem_topics, strict=True))

    def problem_ties(self) -> Sequence[Sequence[Tie]]:
        """In course order."""
        return self._catalogue.ties

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self._history, self._catalogue, self._prerequisites)

    def _mastery(self, students: Ints) -> tuple[MasteryTable, Floats]:
        first_try, next_try = self._retries.predict(students)
        return MasteryTable(students, first_try, self._history, self._catalogue, self._prerequisites), next_try

    def _rows(self, students: Sequence[str]) -> Ints:
        """Anyone who is not on the roster gets the spare last row, which has no attempts."""
        return np.array([self._students.get(name, len(self._students)) for name in students], np.int64)
