"""The tries in each student's own order, and what became of each problem that they tried."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from engines.common.arrays import Flags, Floats, Ints
from engines.practice.arrays import positions_in_run, starts_run
from engines.practice.records import Tries

# Marks that were added up from parts can fall a rounding error short.
FULL_MARKS = 0.9999


@dataclass(frozen=True)
class AnswerTable:
    """A row for each problem that a student has tried, by student and then in the order in which they were begun."""

    student: Ints
    problem: Ints
    time: Floats
    right: Flags
    """On the first try."""
    tries: Ints
    tries_to_solve: Ints
    """0 if it was never solved."""
    solved: Flags
    """On the latest try."""
    latest: Ints
    """The row of the latest try."""
    credit: Floats
    """The mean score, with each try counting twice as much as the one before."""

    def __len__(self) -> int:
        return len(self.student)


class History:
    def __init__(self, tries: Tries, students: int, problems: int) -> None:
        self.shape = students, problems
        self.tries = tries = tries.where(np.lexsort((tries.time, tries.student)))
        self.right: Flags = tries.score >= FULL_MARKS
        self.try_ends: Ints = np.cumsum(np.bincount(tries.student, minlength=students))

        by_pair = np.argsort(tries.student * problems + tries.problem, kind="stable")
        starts = starts_run(tries.student[by_pair], tries.problem[by_pair])
        first = np.sort(by_pair[starts])
        self.earlier_tries, self.answer_of = np.empty_like(by_pair), np.empty_like(by_pair)
        self.earlier_tries[by_pair] = positions_in_run(starts)
        self.answer_of[by_pair] = np.searchsorted(first, by_pair[starts])[np.cumsum(starts) - 1]
        self.follows_success = np.zeros(len(tries), bool)
        self.follows_success[by_pair[1:]] = self.right[by_pair[:-1]] & ~starts[1:]
        self.answers = self._answers(first)
        self.answer_counts: Ints = np.bincount(self.answers.student, minlength=students)
        self._answer_ends = np.cumsum(self.answer_counts)

    def _answers(self, first: Ints) -> AnswerTable:
        tries, answer, count = self.tries, self.answer_of, len(first)
        total = np.bincount(answer, minlength=count)
        later_tries = total[answer] - 1 - self.earlier_tries
        latest = np.empty(count, np.int64)
        latest[answer[later_tries == 0]] = np.flatnonzero(later_tries == 0)
        to_solve = total + 1
        np.minimum.at(to_solve, answer[self.right], self.earlier_tries[self.right] + 1)
        weight = 0.5 ** np.minimum(later_tries, 50)
        return AnswerTable(
            student=tries.student[first],
            problem=tries.problem[first],
            time=tries.time[first],
            right=self.right[first],
            tries=total,
            tries_to_solve=to_solve * (to_solve <= total),
            solved=self.right[latest],
            latest=latest,
            credit=np.bincount(answer, weight * tries.score, count) / np.bincount(answer, weight, count),
        )

    def answers_since(self) -> Ints:
        """For each answer, how many other problems its student has begun since."""
        return self._answer_ends[self.answers.student] - 1 - np.arange(len(self.answers))

    def answers_of(self, students: Ints) -> tuple[Ints, Ints]:
        """These students' answers: each one's index in `students`, and its row."""
        counts = self.answer_counts[students]
        owner = np.repeat(np.arange(len(students)), counts)
        return owner, (self._answer_ends[students] - counts)[owner] + positions_in_run(starts_run(owner))

    def table(self, values: Floats | Flags) -> csr_array:
        """A value for each answer, as a table of students by problems."""
        cells = values.astype(np.float32), self.answers.problem.copy(), np.r_[0, self._answer_ends]
        return csr_array(cells, self.shape)
