"""Each student's record as a reviewer. Bias and consistency are shrinkage estimates over their n comparable reviews:

    bias = Σ residual / (n + k)      consistency² = (Σ (residual − bias)² / (1 + v) + k · noise variance) / (n + k)

A residual is the score minus `Consensus.expected`, v is `Consensus.expected_variance`, and k is `PRIOR_REVIEWS`.
"""

from collections import defaultdict

import numpy as np

from engines.common.arrays import Floats
from engines.grades.arrays import CourseArrays, mean_by, sum_by
from engines.grades.itsa import social_interest
from engines.grades.pooling import PooledReviews
from engines.grades.records import Reviewer
from engines.grades.rings import Rings
from engines.grades.signs import find_signs

PRIOR_REVIEWS = 2.0
"""Bias and consistency are estimated as if the student had also written this many ordinary reviews."""
FULL_MARKS_WITHIN, NO_MARKS_BEYOND = 0.05, 0.55
"""A review earns full marks up to the first distance from the other reviewers' mean, and none from the second."""


def assess(arrays: CourseArrays, pooled: PooledReviews, rings: Rings) -> list[Reviewer]:
    peers, consensus, students = arrays.peers, pooled.consensus, len(arrays.students)
    compared = (arrays.review_count[peers.submission] > 1).astype(float)
    counts, residuals = sum_by(peers.person, compared, students), compared * (peers.score - consensus.expected)
    bias = sum_by(peers.person, residuals, students) / (counts + PRIOR_REVIEWS)
    squares = compared * (residuals - bias[peers.person]) ** 2 / (1 + consensus.expected_variance)
    usual = mean_by(peers.person, consensus.noise_variance[peers.submission], students)
    consistency = np.sqrt((sum_by(peers.person, squares, students) + PRIOR_REVIEWS * usual) / (counts + PRIOR_REVIEWS))

    reviewer, assignment, review_set = arrays.review_sets
    marks: dict[int, dict[str, float]] = defaultdict(dict)
    earned = 100 * mean_by(review_set, _review_marks(arrays, pooled), len(reviewer))
    for student, number, mark in zip(reviewer.tolist(), assignment.tolist(), earned.tolist(), strict=True):
        marks[student][arrays.assignments[number]] = mark

    reviews, signs = np.bincount(peers.person).tolist(), find_signs(arrays, pooled, rings)
    biases, spreads, factors = np.array([100 * bias, 100 * consistency, social_interest(arrays)]).tolist()
    return [
        Reviewer(
            arrays.students[person],
            reviews[person],
            biases[person],
            spreads[person],
            factors[person],
            own,
            tuple(signs[person]),
        )
        for person, own in marks.items()
    ]


def _review_marks(arrays: CourseArrays, pooled: PooledReviews) -> Floats:
    """From 0 to 1, by the distance from the other reviewers or from the teacher, whichever is nearer.

    A reviewer who saw what the teacher saw loses nothing for standing alone. Nor does one who had only
    an untrustworthy review, or none, to be compared with.
    """
    peers = arrays.peers
    counts = pooled.trust * arrays.weight_share
    corrected = counts * (peers.score + pooled.correction)
    others = sum_by(peers.submission, counts, arrays.size)[peers.submission] - counts
    others_mean = (sum_by(peers.submission, corrected, arrays.size)[peers.submission] - corrected) / np.maximum(
        others, 1e-12
    )
    trusted_others = (sum_by(peers.submission, pooled.trust, arrays.size)[peers.submission] - pooled.trust).clip(0, 1)
    distance = np.abs(peers.score - others_mean.clip(0, 1)) * trusted_others
    from_teacher = np.where(
        arrays.labelled[peers.submission], np.abs(peers.score - arrays.teacher_mean[peers.submission]), np.inf
    )
    marks: Floats = (
        (NO_MARKS_BEYOND - np.minimum(distance, from_teacher)) / (NO_MARKS_BEYOND - FULL_MARKS_WITHIN)
    ).clip(0, 1)
    return marks
