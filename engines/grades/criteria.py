"""Give more weight to the criteria that reviewers agree about, and less to those that they score erratically.

The best linear predictor of the true total, as in classical test theory. With the form's weights w, the covariance S
of the criteria's means, its part N that is reviewers' noise, the total's reliability ρ = 1 − wᵀNw / wᵀSw and a
ridge R, the new weights are (S + R)⁻¹ (S − N + ρR) w, cut off at 0 and rescaled to the total's scale.
"""

import numpy as np

from engines.common.arrays import Floats, Ints
from engines.grades.arrays import CourseArrays, positions_by_group, sum_by
from engines.grades.pooling import PooledReviews

LEAST_SUBMISSIONS = 10
RIDGE_STRENGTH = 3.0
"""Submissions for each criterion at which the form's own weights and the reviewers' agreement count equally."""


def criteria_adjustment(arrays: CourseArrays, pooled: PooledReviews) -> Floats:
    """For each submission, what to add to its pooled score. It averages 0 in each assignment."""
    adjustment = np.zeros(arrays.size)
    if not any(arrays.criteria):
        return adjustment
    forms: dict[tuple[int, frozenset[str]], int] = {}
    form = np.array(
        [
            forms.setdefault((assignment, frozenset(name for name, _ in criteria)), len(forms))
            for assignment, criteria in zip(
                arrays.assignment[arrays.peers.submission].tolist(), arrays.criteria, strict=True
            )
        ]
    )
    for (_, names), rows in zip(forms, positions_by_group(form, len(forms)), strict=True):
        submissions, submission = np.unique(arrays.peers.submission[rows], return_inverse=True)
        if len(names) > 1 and len(submissions) >= LEAST_SUBMISSIONS and len(rows) >= 1.5 * len(submissions):
            scores = np.array([[score for _, score in sorted(arrays.criteria[row])] for row in rows.tolist()]) / 100
            counts = pooled.share[rows] * pooled.consensus.effective_reviews[arrays.peers.submission[rows]]
            reweighed = _reweigh(scores, arrays.peers.score[rows], submission, counts)
            adjustment[submissions] += reweighed * sum_by(submission, pooled.share[rows], len(submissions))
    return adjustment


def _reweigh(scores: Floats, totals: Floats, submission: Ints, counts: Floats) -> Floats:
    """The best linear predictor of the noise-free total from the criteria's means, less the plain total."""
    size, criteria = int(submission.max()) + 1, scores.shape[1]
    # The form's weights are recovered from the totals, since each LMS has its own way of adding up.
    weights = np.linalg.lstsq(scores - scores.mean(axis=0), totals - totals.mean(), rcond=1e-8)[0]
    effective_reviews = sum_by(submission, counts, size)
    means = (
        np.column_stack([sum_by(submission, counts * column, size) for column in scores.T]) / effective_reviews[:, None]
    )
    errors = scores - means[submission]
    dof = (effective_reviews - sum_by(submission, counts**2, size) / effective_reviews).sum()
    noise = (errors.T * counts) @ errors / max(dof, 1) * np.mean(1 / np.maximum(effective_reviews, 1))
    means -= means.mean(axis=0)
    observed = means.T @ means / (size - 1)
    variance = weights @ observed @ weights
    if variance < 1e-8:
        return np.zeros(size)
    reliability = 1 - weights @ noise @ weights / variance
    if reliability < 0.2:
        return np.zeros(size)
    ridge = RIDGE_STRENGTH * criteria / size * np.diag(observed.diagonal() + 1e-9)
    # No weight may go below zero: a better score on any criterion must not lower the grade.
    best = np.linalg.solve(observed + ridge, (observed - noise + reliability * ridge) @ weights).clip(0)
    adjustment: Floats = means @ (best * variance / max(best @ observed @ weights, reliability * variance) - weights)
    return adjustment
