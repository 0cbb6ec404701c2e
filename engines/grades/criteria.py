"""Lean on the criteria that reviewers agree about, and less on those that they score erratically."""

import numpy as np

from engines.grades.layout import Floats, Ints, Layout, members, sum_by
from engines.grades.pooling import Pooled

LEAST_SUBMISSIONS = 10
DAMPING = 3.0
"""Submissions for each criterion at which the form's own weights and the reviewers' agreement count equally."""


def criteria_adjustment(layout: Layout, pooled: Pooled) -> Floats:
    """For each submission, what to add to its pooled score. It averages 0 in each assignment."""
    adjustment = np.zeros(layout.size)
    if not any(layout.criteria):
        return adjustment
    forms: dict[tuple[int, frozenset[str]], int] = {}
    form = np.array(
        [
            forms.setdefault((assignment, frozenset(name for name, _ in criteria)), len(forms))
            for assignment, criteria in zip(layout.assignment[layout.peers.work].tolist(), layout.criteria, strict=True)
        ]
    )
    for (_, names), rows in zip(forms, members(form, len(forms)), strict=True):
        works, work = np.unique(layout.peers.work[rows], return_inverse=True)
        if len(names) > 1 and len(works) >= LEAST_SUBMISSIONS and len(rows) >= 1.5 * len(works):
            scores = np.array([[score for _, score in sorted(layout.criteria[row])] for row in rows.tolist()]) / 100
            counts = pooled.share[rows] * pooled.consensus.evidence[layout.peers.work[rows]]
            reweighed = _reweigh(scores, layout.peers.score[rows], work, counts)
            adjustment[works] += reweighed * sum_by(work, pooled.share[rows], len(works))
    return adjustment


def _reweigh(scores: Floats, totals: Floats, work: Ints, counts: Floats) -> Floats:
    """The best linear predictor of the noise-free total from the criteria's means, less the plain total."""
    size, criteria = int(work.max()) + 1, scores.shape[1]
    # The form's weights are recovered from the totals, since each LMS has its own way of adding up.
    weights = np.linalg.lstsq(scores - scores.mean(axis=0), totals - totals.mean(), rcond=1e-8)[0]
    evidence = sum_by(work, counts, size)
    means = np.column_stack([sum_by(work, counts * column, size) for column in scores.T]) / evidence[:, None]
    errors = scores - means[work]
    freedom = (evidence - sum_by(work, counts**2, size) / evidence).sum()
    noise = (errors.T * counts) @ errors / max(freedom, 1) * np.mean(1 / np.maximum(evidence, 1))
    means -= means.mean(axis=0)
    observed = means.T @ means / (size - 1)
    variance = weights @ observed @ weights
    if variance < 1e-8:
        return np.zeros(size)
    reliability = 1 - weights @ noise @ weights / variance
    if reliability < 0.2:
        return np.zeros(size)
    ridge = DAMPING * criteria / size * np.diag(observed.diagonal() + 1e-9)
    # No weight may go below zero: a better score on any criterion must not lower the grade.
    best = np.linalg.solve(observed + ridge, (observed - noise + reliability * ridge) @ weights).clip(0)
    adjustment: Floats = means @ (best * variance / max(best @ observed @ weights, reliability * variance) - weights)
    return adjustment
