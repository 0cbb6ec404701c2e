"""The model behind `auto`: pool the reviews (`pooling`), moderate them, and calibrate to the teacher (`calibration`).
That gives each submission's expected grade, and `spread` turns those into the class's grades.

Moderation is empirical Bayes shrinkage towards the assignment's mean m:

    grade = m + (pooled score − m) · prior variance / (prior variance + error variance)

The prior is heavy-tailed, blank work is exempt, and the grades are then shifted to keep the assignment's mean.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from engines.common.arrays import Floats
from engines.grades import spread
from engines.grades.arrays import CourseArrays, Scores
from engines.grades.calibration import Calibration, PeerGrades, calibrate
from engines.grades.criteria import criteria_adjustment
from engines.grades.odd_marks import find_odd
from engines.grades.pooling import PooledReviews, pool
from engines.grades.priors import Priors
from engines.grades.rings import Rings, find_rings

PRIORS = Priors()
DEGREES_OF_FREEDOM = 4.0
"""Of Student's t for the work's quality, so that work far from the class is pulled towards it less."""
PRIOR_MARKS = 5
"""What the reviews say of the teacher's noise is worth about this many teacher grades."""
BLANK = 0.2
"""Below this score, work counts more and more as blank, and is not lifted towards the class."""


@dataclass(frozen=True)
class TwoStageFit:
    arrays: CourseArrays
    """With only the teacher grades that calibrate."""
    odd_marks: Scores
    rings: Rings
    pooled: PooledReviews
    peer_grades: PeerGrades
    calibration: Calibration
    priors: Priors

    def uncalibrated(self) -> Floats:
        """The grades as they would be with no teacher grade."""
        return spread.on_peers_scale(self.arrays, self.peer_grades, self.priors)

    def grades(self, expected: Floats | None = None) -> Floats:
        """From the model's own expected grades, unless given others."""
        if not len(self.arrays.labels):
            return self.uncalibrated()
        expected = self.calibration.grade if expected is None else expected
        return spread.on_teachers_scale(self.arrays, self.peer_grades, self.calibration, expected, self.priors)

    def interval(self) -> tuple[Floats, Floats]:
        """The 90% predictive interval for the teacher's grade, ending on their steps.

        It is from Student's t, since a few grades say little of how much the teacher varies.
        """
        marks, step = len(self.arrays.labels), spread.marking_step(self.arrays)
        half_width = (stdtrit(marks + PRIOR_MARKS, 0.95) if marks else 1.645) * np.sqrt(self.calibration.variance)
        low, high = ((self.calibration.grade + side * half_width).clip(0, 1) for side in (-1, 1))
        unit = np.maximum(step, 1e-9)
        first, last = unit * np.ceil(low / unit - 1e-9), unit * np.floor(high / unit + 1e-9)
        stepped = (step > 0) & (first < last)
        return np.where(stepped, first, low), np.where(stepped, last, high)


def fit(arrays: CourseArrays, priors: Priors = PRIORS) -> TwoStageFit:
    pooled, rings = pool(arrays, priors), find_rings(arrays)
    # How a ring marks says nothing of how the class does.
    arrays = arrays.with_labels(rings.of_submission < 0)
    odd = find_odd(arrays, pooled.consensus.score)
    odd_marks, arrays = arrays.labels.where(odd), arrays.keeping(~odd)
    peer_grades = moderate(arrays, pooled, priors)
    return TwoStageFit(arrays, odd_marks, rings, pooled, peer_grades, calibrate(arrays, peer_grades, priors), priors)


def moderate(arrays: CourseArrays, pooled: PooledReviews, priors: Priors) -> PeerGrades:
    consensus, reviewed = pooled.consensus, arrays.review_count > 0
    effective_reviews = np.maximum(consensus.effective_reviews, 0.1)
    deviation = consensus.score - consensus.class_mean + criteria_adjustment(arrays, pooled)
    prior_variance = (
        DEGREES_OF_FREEDOM
        * (consensus.quality_variance + consensus.noise_variance / np.median(effective_reviews[reviewed]))
        + deviation**2
    ) / (DEGREES_OF_FREEDOM + 1)
    error_variance = priors.shared_error**2 + priors.review_error_share * consensus.noise_variance / effective_reviews
    blank = (1 - consensus.score / BLANK).clip(0, 1) * np.minimum(effective_reviews, 1) * (consensus.class_mean > BLANK)
    grade = consensus.class_mean + deviation * (1 - (1 - blank) * error_variance / (prior_variance + error_variance))

    def centred(grade: Floats, mean: Floats) -> Floats:
        for _ in range(20):
            short = mean - arrays.assignment_mean(grade)
            if np.abs(short).max() < 1e-7:
                break
            grade = (grade + (1 - blank) * short).clip(0, 1)
        return grade.clip(0, 1)

    # Peers say which work is better, but only a teacher can say that the whole class was marked too high or low.
    class_mean = consensus.class_mean if len(arrays.labels) else arrays.assignment_mean(arrays.peer_mean)
    grade, at_peer_mean = centred(grade, class_mean), centred(grade, arrays.assignment_mean(arrays.peer_mean))

    posterior_variance = priors.shared_error**2 + 1 / (
        1 / consensus.quality_variance + effective_reviews / consensus.noise_variance
    )
    # Teachers vary least near full marks, and more as points are lost, up to about a third of the scale.
    shape = np.sqrt(posterior_variance) * (0.07 + np.minimum(1 - grade, 0.3)) ** priors.noise_growth
    guess = float(np.sqrt(posterior_variance[reviewed].mean()))
    return PeerGrades(grade, at_peer_mean, class_mean, consensus.score, blank, shape / shape[reviewed].mean(), guess)
