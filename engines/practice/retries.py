"""The chance of full marks on the next try, at a problem that the student has already tried.

A logistic regression whose offset z is any predictor's logit for a first try. After n tries:

    logit p = z + a + b · log₂ n    if the latest try failed
    logit p = z + c                 if it succeeded

The coefficients (a, b, c) have a normal prior, and are fitted to the course's own retries.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from engines.common.arrays import Flags, Floats, Ints
from engines.practice.history import History
from engines.practice.mixed_effects import EffectGroup, fit_effects
from engines.practice.predictor import Predictor, values_at_pairs

_PRIOR_MEAN, _PRIOR_SD = np.array([0.3, -0.2, 1.5]), 0.5
_STUDENTS_TO_LEARN_FROM = 1000


class RetryModel:
    def __init__(self, first_try: Predictor, history: History) -> None:
        self._first_try, self._history = first_try, history
        tries = history.tries
        rows = np.flatnonzero(history.earlier_tries > 0)
        rows = rows[np.isin(tries.student[rows], np.unique(tries.student[rows])[:_STUDENTS_TO_LEARN_FROM])]
        design = _design(history.follows_success[rows], history.earlier_tries[rows])
        offset = values_at_pairs(first_try.logits, tries.student[rows], tries.problem[rows], history.shape[1])
        group = EffectGroup(csr_array(design), _PRIOR_SD, estimate_sd=False)
        (fitted,) = fit_effects([group], history.right[rows] * 1.0, np.ones(len(rows)), offset + design @ _PRIOR_MEAN)
        self._shifts = _design(history.answers.solved, history.answers.tries) @ (_PRIOR_MEAN + fitted.mean)

    def predict(self, students: Ints) -> tuple[Floats, Floats]:
        """For every problem: the chance if it were new to the student, and the chance on their next try."""
        logits = self._first_try.logits(students)
        first_try = expit(logits)
        owner, rows = self._history.answers_of(students)
        cells = owner, self._history.answers.problem[rows]
        next_try = first_try.copy()
        next_try[cells] = expit(logits[cells] + self._shifts[rows])
        return first_try, next_try


def _design(succeeded: Flags, tries: Ints) -> Floats:
    return np.column_stack([~succeeded, ~succeeded * np.log2(tries), succeeded])
