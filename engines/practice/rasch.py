"""The chance of a right first try: a Rasch model with terms for activities, skills and each student's recent form."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from engines.practice.arrays import Floats, Ints, one_hot, starts_run
from engines.practice.catalogue import Catalogue
from engines.practice.history import History
from engines.practice.logistic import Group, fit_effects


@dataclass(frozen=True)
class Spreads:
    """Prior standard deviations, in logits. Each course's own answers adjust them."""

    problem: float = 0.8
    student: float = 0.7
    topic: float = 0.25
    """Of an activity or a skill, and of one student's strength in it."""
    form: float = 0.3


SPREADS = Spreads()
_USUAL_LOGIT = 0.6
# From the easiest rating to the hardest, until answers say otherwise.
_RATING_SLOPE = -1.0
_FORM_ANSWERS = 12
_FORM_AHEAD = 0.75


class Rasch:
    def __init__(self, history: History, catalogue: Catalogue, spreads: Spreads = SPREADS) -> None:
        students, problems = history.shape
        # Tries after a success mostly resubmit it, and repeated failures at one problem say less and less.
        to_solve = history.answers.tries_to_solve[history.answer_of]
        rows = np.flatnonzero((to_solve == 0) | (history.earlier_tries < to_solve))
        tries, earlier = history.tries.where(rows), history.earlier_tries[rows]
        who, what = tries.student, tries.problem

        rating, position = catalogue.difficulty - 0.5, np.linspace(-0.5, 0.5, problems)
        expected = _USUAL_LOGIT + _RATING_SLOPE * rating
        of_problem = [
            Group(csr_array(np.c_[np.full(problems, 3.0), 0.8 * rating, 0.5 * position]), 1, adapts=False),
            Group(one_hot(np.arange(problems), problems), spreads.problem),
            Group(catalogue.activities, spreads.topic),
            Group(catalogue.skills, spreads.topic),
        ]
        recent = np.exp(-history.answers_since()[history.answer_of[rows]] / _FORM_ANSWERS)
        own = one_hot(who, students)
        by_topic = [_ByStudent(who, each[what], students) for each in (catalogue.activities, catalogue.skills)]
        groups = [
            *(Group(each.design[what], each.spread, each.adapts) for each in of_problem),
            Group(own, spreads.student),
            Group(csr_array((recent, own.indices, own.indptr), own.shape), spreads.form),
            *(Group(each.design, spreads.topic) for each in by_topic),
            Group(csr_array(np.c_[earlier > 0, np.log1p(earlier)]), 2, adapts=False),
            Group(_sittings(who, tries.time), spreads.form),
        ]
        fitted = fit_effects(groups, history.right[rows] * 1.0, 1 / np.maximum(earlier, 1), expected[what])
        shared, (ability, form, *in_topic, _, _) = fitted[:4], fitted[4:]

        ease = expected + sum(group.design @ effects.mean for group, effects in zip(of_problem, shared, strict=True))
        self._ease = ease.astype(np.float32)
        self._ability = (ability.mean + _FORM_AHEAD * form.mean).astype(np.float32)
        self._topics = hstack([catalogue.activities, catalogue.skills], format="csr")
        strengths = [each.table(effects.mean) for each, effects in zip(by_topic, in_topic, strict=True)]
        self._strengths = hstack(strengths, format="csr", dtype=np.float32)
        self._problem_doubt = (1 + np.pi / 8 * shared[1].variance).astype(np.float32)
        self._student_doubt = (np.pi / 8 * ability.variance).astype(np.float32)

    def logits(self, students: Ints) -> Floats:
        """For every problem. What is uncertain is drawn towards an even chance."""
        logits: Floats = self._ability[students, None] + self._ease
        logits += (self._topics @ self._strengths[students].toarray().T).T
        logits /= np.sqrt(self._student_doubt[students, None] + self._problem_doubt)
        return logits


class _ByStudent:
    """A column for each student and feature that occur together."""

    def __init__(self, who: Ints, features: csr_array, students: int) -> None:
        self._shape = students, features.shape[1]
        keys = np.repeat(who, np.diff(features.indptr)) * features.shape[1] + features.indices
        self._keys, columns = np.unique(keys, return_inverse=True)
        self.design = csr_array((features.data, columns, features.indptr), (len(who), len(self._keys)))

    def table(self, effects: Floats) -> csr_array:
        return csr_array((effects, np.divmod(self._keys, max(1, self._shape[1]))), self._shape)


def _sittings(who: Ints, time: Floats) -> csr_array:
    """Answers that were handed in together share a good or a bad day."""
    sitting = np.cumsum(starts_run(who, time)) - 1
    shared = np.flatnonzero(np.bincount(sitting)[sitting] > 1)
    starts = starts_run(sitting[shared])
    return csr_array((np.ones(len(shared)), (shared, np.cumsum(starts) - 1)), (len(who), int(starts.sum())))
