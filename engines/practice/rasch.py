"""The chance of a right first try: the Rasch model of item response theory, with further random effects.

    z = abilityₛ + easinessₚ + Σₖ strengthₛₖ · xₚₖ + formₛ · exp(−age / 12)

for student s and problem p. xₚₖ says whether the problem has activity or skill k, and `age` counts the problems that
the student has begun since. Easiness is the sum of the course's level, slopes for the teacher's rating and the position
in the course, and effects of the problem, its activity and its skills. Retries and answers that were submitted together
have effects of their own, which are fitted and then left out of predictions.

A prediction is z / √(1 + π · v / 8), where v is the posterior variance of the ability and the problem's effect. That is
the probit approximation (Bishop, Pattern Recognition and Machine Learning), which draws an uncertain chance towards ½.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from engines.common.arrays import Floats, Ints
from engines.practice.arrays import one_hot, starts_run
from engines.practice.catalogue import ProblemCatalogue
from engines.practice.history import History
from engines.practice.mixed_effects import EffectGroup, fit_effects


@dataclass(frozen=True)
class PriorSds:
    """Prior standard deviations, in logits. Each course's own answers adjust them."""

    problem: float = 0.8
    student: float = 0.7
    topic: float = 0.25
    """Of an activity or a skill, and of one student's strength in it."""
    form: float = 0.3


PRIOR_SDS = PriorSds()
_PRIOR_LOGIT = 0.6
# From the easiest rating to the hardest, until answers say otherwise.
_RATING_SLOPE = -1.0
_FORM_DECAY_ANSWERS = 12
_FORM_CARRIED_FORWARD = 0.75


class Rasch:
    def __init__(self, history: History, catalogue: ProblemCatalogue, priors: PriorSds = PRIOR_SDS) -> None:
        students, problems = history.shape
        # Tries after a success mostly resubmit it, and repeated failures at one problem say less and less.
        to_solve = history.answers.tries_to_solve[history.answer_of]
        rows = np.flatnonzero((to_solve == 0) | (history.earlier_tries < to_solve))
        tries, earlier = history.tries.where(rows), history.earlier_tries[rows]
        student, problem = tries.student, tries.problem

        rating, position = catalogue.difficulty - 0.5, np.linspace(-0.5, 0.5, problems)
        expected = _PRIOR_LOGIT + _RATING_SLOPE * rating
        of_problem = [
            EffectGroup(csr_array(np.c_[np.full(problems, 3.0), 0.8 * rating, 0.5 * position]), 1, estimate_sd=False),
            EffectGroup(one_hot(np.arange(problems), problems), priors.problem),
            EffectGroup(catalogue.activities, priors.topic),
            EffectGroup(catalogue.skills, priors.topic),
        ]
        recent = np.exp(-history.answers_since()[history.answer_of[rows]] / _FORM_DECAY_ANSWERS)
        own = one_hot(student, students)
        by_topic = [
            _StudentInteraction(student, each[problem], students) for each in (catalogue.activities, catalogue.skills)
        ]
        groups = [
            *(EffectGroup(each.design[problem], each.prior_sd, each.estimate_sd) for each in of_problem),
            EffectGroup(own, priors.student),
            EffectGroup(csr_array((recent, own.indices, own.indptr), own.shape), priors.form),
            *(EffectGroup(each.design, priors.topic) for each in by_topic),
            EffectGroup(csr_array(np.c_[earlier > 0, np.log1p(earlier)]), 2, estimate_sd=False),
            EffectGroup(_same_submission(student, tries.time), priors.form),
        ]
        fitted = fit_effects(groups, history.right[rows] * 1.0, 1 / np.maximum(earlier, 1), expected[problem])
        shared, (ability, form, *in_topic, _, _) = fitted[:4], fitted[4:]

        easiness = expected + sum(
            group.design @ effects.mean for group, effects in zip(of_problem, shared, strict=True)
        )
        self._easiness = easiness.astype(np.float32)
        self._ability = (ability.mean + _FORM_CARRIED_FORWARD * form.mean).astype(np.float32)
        self._topics = hstack([catalogue.activities, catalogue.skills], format="csr")
        strengths = [each.table(effects.mean) for each, effects in zip(by_topic, in_topic, strict=True)]
        self._strengths = hstack(strengths, format="csr", dtype=np.float32)
        self._problem_variance = shared[1].variance.astype(np.float32)
        self._student_variance = ability.variance.astype(np.float32)

    def logits(self, students: Ints) -> Floats:
        logits: Floats = self._ability[students, None] + self._easiness
        logits += (self._topics @ self._strengths[students].toarray().T).T
        logits /= np.sqrt(np.pi / 8 * self._student_variance[students, None] + (1 + np.pi / 8 * self._problem_variance))
        return logits


class _StudentInteraction:
    """A column for each student and feature that occur together."""

    def __init__(self, student: Ints, features: csr_array, students: int) -> None:
        self._shape = students, features.shape[1]
        keys = np.repeat(student, np.diff(features.indptr)) * features.shape[1] + features.indices
        self._keys, columns = np.unique(keys, return_inverse=True)
        self.design = csr_array((features.data, columns, features.indptr), (len(student), len(self._keys)))

    def table(self, effects: Floats) -> csr_array:
        return csr_array((effects, np.divmod(self._keys, max(1, self._shape[1]))), self._shape)


def _same_submission(student: Ints, time: Floats) -> csr_array:
    """A column for each set of answers that one student submitted at the same moment."""
    submission = np.cumsum(starts_run(student, time)) - 1
    shared = np.flatnonzero(np.bincount(submission)[submission] > 1)
    starts = starts_run(submission[shared])
    return csr_array((np.ones(len(shared)), (shared, np.cumsum(starts) - 1)), (len(student), int(starts.sum())))
