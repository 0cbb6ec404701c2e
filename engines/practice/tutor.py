"""A fitted course, which answers for any of its students. Long answers come a batch of students at a time."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from engines.errors import UserError
from engines.practice import alerts
from engines.practice.arrays import Floats, Ints, batches
from engines.practice.catalogue import Catalogue
from engines.practice.chances import Chances, Method, at_pairs
from engines.practice.history import History
from engines.practice.lists import Lists, Wishes
from engines.practice.mastery import Knowledge, Prerequisites
from engines.practice.records import TARGET, TARGET_RANGE, Course, Learner, ProblemReport, Standing, Suggestion
from engines.progress import Progress, silent


class Tutor:
    def __init__(self, course: Course, history: History, catalogue: Catalogue, method: Method) -> None:
        self._history, self._catalogue, self._dated = history, catalogue, course.dated
        self._students = {name: index for index, name in enumerate(course.students)}
        self._chances = Chances(method, history)
        self._prerequisites = Prerequisites(course.concepts, catalogue)

    def chances(self, students: Sequence[str], problems: Sequence[str]) -> Floats:
        """For each pair, the chance of full marks on the next try."""
        columns = np.array([self._catalogue.index[problem] for problem in problems], np.int64)
        rows = self._rows(students)
        return at_pairs(lambda batch: self._chances.tables(batch)[1], rows, columns, len(self._catalogue))

    def suggest(
        self,
        learners: Sequence[Learner],
        top: int = 10,
        target: float = TARGET,
        now: float | None = None,
        progress: Progress = silent,
    ) -> Iterator[tuple[Suggestion, ...]]:
        """A list for each learner, best first. `now`, in seconds since 1970, defaults to the time of the last try."""
        low, high = TARGET_RANGE
        if not low <= target <= high:
            raise UserError(f"The target chance of success must be from {low} to {high}, not {target}.")
        now = float(self._history.tries.time.max(initial=0)) if now is None else now
        wishes = Wishes(top, target, now if self._dated else None)
        students = self._rows([learner.student for learner in learners])
        for batch in batches(len(students), len(self._catalogue)):
            progress("Choosing problems", batch.start / len(students))
            if not len(self._catalogue):
                yield from (() for _ in learners[batch])
                continue
            knowledge, chance = self._knowledge(students[batch])
            yield from self._lists.make(learners[batch], students[batch], chance, knowledge, wishes)

    def standings(self, students: Sequence[str], progress: Progress = silent) -> Iterator[Standing]:
        rows = self._rows(students)
        for batch in batches(len(rows), len(self._catalogue)):
            progress("Measuring mastery", batch.start / len(rows))
            knowledge, _ = self._knowledge(rows[batch])
            for place, (name, row) in enumerate(zip(students[batch], rows[batch].tolist(), strict=True)):
                stuck = alerts.stuck(self._history, self._catalogue, row)
                yield Standing(name, knowledge.mastery(place), knowledge.readings(place), stuck)

    def problem_reports(self) -> list[ProblemReport]:
        """One for each problem, in course order."""
        return alerts.problem_reports(self._history, self._catalogue)

    @cached_property
    def _lists(self) -> Lists:
        return Lists(self._history, self._catalogue, self._prerequisites)

    def _knowledge(self, students: Ints) -> tuple[Knowledge, Floats]:
        first_try, next_try = self._chances.tables(students)
        return Knowledge(students, first_try, self._history, self._catalogue, self._prerequisites), next_try

    def _rows(self, students: Sequence[str]) -> Ints:
        """Anyone who is not on the roster gets the spare last row, which has no attempts."""
        return np.array([self._students.get(name, len(self._students)) for name in students], np.int64)
