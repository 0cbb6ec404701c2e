"""From any method's chance of a right first try to the chance of full marks on the next try."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from engines.practice.arrays import Flags, Floats, Ints, batches, sigmoid
from engines.practice.history import History
from engines.practice.logistic import Group, fit_effects

# Added to the logit after a failure, for each doubling of failures, and after a success, until retries say otherwise.
_USUAL_GAINS = np.array([0.3, -0.2, 1.5])
_STUDENTS_TO_LEARN_FROM = 1000


class Method(Protocol):
    def logits(self, students: Ints) -> Floats:
        """Of a right first try, as a table of these students by every problem."""


@dataclass(frozen=True)
class Blend:
    first: Method
    second: Method
    share_of_second: float

    def logits(self, students: Ints) -> Floats:
        share = self.share_of_second
        return (1 - share) * self.first.logits(students) + share * self.second.logits(students)


def at_pairs(table: Callable[[Ints], Floats], students: Ints, problems: Ints, problem_count: int) -> Floats:
    """Single cells of a table of students by problems that is too large to hold at once."""
    order = np.argsort(students, kind="stable")
    distinct, place = np.unique(students[order], return_inverse=True)
    values = np.empty(len(students))
    for batch in batches(len(distinct), problem_count):
        rows = slice(*np.searchsorted(place, [batch.start, batch.stop]))
        values[order[rows]] = table(distinct[batch])[place[rows] - batch.start, problems[order[rows]]]
    return values


class Chances:
    def __init__(self, method: Method, history: History) -> None:
        self._method, self._history = method, history
        tries = history.tries
        rows = np.flatnonzero(history.earlier_tries > 0)
        rows = rows[np.isin(tries.student[rows], np.unique(tries.student[rows])[:_STUDENTS_TO_LEARN_FROM])]
        states = _states(history.follows_success[rows], history.earlier_tries[rows])
        expected = at_pairs(method.logits, tries.student[rows], tries.problem[rows], history.shape[1])
        group = Group(csr_array(states), 0.5, adapts=False)
        (learned,) = fit_effects(
            [group], history.right[rows] * 1.0, np.ones(len(rows)), expected + states @ _USUAL_GAINS
        )
        self._gains = _states(history.answers.solved, history.answers.tries) @ (_USUAL_GAINS + learned.mean)

    def tables(self, students: Ints) -> tuple[Floats, Floats]:
        """For every problem: the chance if it were new to the student, and the chance on their next try."""
        logits = self._method.logits(students)
        first = sigmoid(logits)
        owner, rows = self._history.answers_of(students)
        cells = owner, self._history.answers.problem[rows]
        next_try = first.copy()
        next_try[cells] = sigmoid(logits[cells] + self._gains[rows])
        return first, next_try


def _states(succeeded: Flags, tries: Ints) -> Floats:
    return np.column_stack([~succeeded, ~succeeded * np.log2(tries), succeeded])
