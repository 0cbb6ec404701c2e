"""What every method of predicting success offers, and a blend of two."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from engines.common.arrays import Floats, Ints
from engines.practice.arrays import batches


class Predictor(Protocol):
    def logits(self, students: Ints) -> Floats:
        """The log-odds of a right first try, as a table of these students by every problem."""


@dataclass(frozen=True)
class Blend:
    """A weighted mean of two predictors' logits."""

    first: Predictor
    second: Predictor
    share_of_second: float

    def logits(self, students: Ints) -> Floats:
        share = self.share_of_second
        return (1 - share) * self.first.logits(students) + share * self.second.logits(students)


def values_at_pairs(table: Callable[[Ints], Floats], students: Ints, problems: Ints, problem_count: int) -> Floats:
    """Single cells of a table of students by problems that is too large to hold at once."""
    order = np.argsort(students, kind="stable")
    distinct, index = np.unique(students[order], return_inverse=True)
    values = np.empty(len(students))
    for batch in batches(len(distinct), problem_count):
        rows = slice(*np.searchsorted(index, [batch.start, batch.stop]))
        values[order[rows]] = table(distinct[batch])[index[rows] - batch.start, problems[order[rows]]]
    return values
