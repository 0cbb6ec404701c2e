"""The model behind `auto`: pool the reviews (`pooling`), moderate them, and calibrate to the teacher (`calibration`).

Moderation is empirical Bayes shrinkage towards the assignment's mean m:

    grade = m + (pooled score − m) · prior variance / (prior variance + error variance)

The prior is heavy-tailed, blank work is exempt, and the grades are then shifted to keep the assignment's mean.
"""

from dataclasses import dataclass

import numpy as np

from engines.grades.arrays import CourseArrays, Floats
from engines.grades.calibration import Calibration, PeerGrades, calibrate
from engines.grades.criteria import criteria_adjustment
from engines.grades.pooling import PooledReviews, pool
from engines.grades.priors import Priors

PRIORS = Priors()
DEGREES_OF_FREEDOM = 4.0
"""Of Student's t for the work's quality, so that work far from the class is pulled towards it less."""
BLANK = 0.2
"""Below this score, work counts more and more as blank, and is not lifted towards the class."""


@dataclass(frozen=True)
class TwoStageFit:
    pooled: PooledReviews
    peer_grades: PeerGrades
    calibration: Calibration


def fit(arrays: CourseArrays, priors: Priors = PRIORS) -> TwoStageFit:
    pooled = pool(arrays, priors)
    peer_grades = moderate(arrays, pooled, priors)
    return TwoStageFit(pooled, peer_grades, calibrate(arrays, peer_grades, priors))


def interval(calibration: Calibration) -> tuple[Floats, Floats]:
    """The 90% predictive interval for the teacher's grade: ± 1.645 standard deviations."""
    half_width = 1.645 * np.sqrt(calibration.variance)
    return (calibration.grade - half_width).clip(0, 1), (calibration.grade + half_width).clip(0, 1)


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

    # Peers say which work is better, but only a teacher can say that the whole class was marked too high or low.
    class_mean = consensus.class_mean if len(arrays.labels) else arrays.assignment_mean(arrays.peer_mean)
    for _ in range(20):
        grade = (grade + (1 - blank) * (class_mean - arrays.assignment_mean(grade))).clip(0, 1)

    posterior_variance = priors.shared_error**2 + 1 / (
        1 / consensus.quality_variance + effective_reviews / consensus.noise_variance
    )
    # Teachers vary least near full marks, and more as points are lost, up to about a third of the scale.
    shape = np.sqrt(posterior_variance) * (0.07 + np.minimum(1 - grade, 0.3)) ** priors.noise_growth
    guess = float(np.sqrt(posterior_variance[reviewed].mean()))
    return PeerGrades(grade, class_mean, consensus.score, blank, shape / shape[reviewed].mean(), guess)
