"""How helpful authors find each reviewer, apart from the score that they were given and their own habits.

A rating is 1 or 0. Ridge regression fits

    rating = mean + b · score + c · min(0, score − the work's mean score) + rater's effect + reviewer's effect

The third term is for retaliation against the lowest scores. The slopes are hardly penalised, so whatever a score can
explain is not put down to the reviewer who gave it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

FEWEST_RATED = 3
"""With ratings of fewer reviews than this, a reviewer could tell who gave which."""
# Each effect is estimated as if there were also this many ordinary ratings.
_RATER_PRIOR, _REVIEWER_PRIOR, _SLOPE_PRIOR = 1.0, 3.0, 0.01


@dataclass(frozen=True, slots=True)
class Rating:
    rater: int
    reviewer: int
    submission: str
    helpful: bool
    score: float | None = None
    mean_score: float | None = None
    """Of all the work's reviews. Both are out of 100."""


@dataclass(frozen=True)
class Helpfulness:
    usual: float
    """The percentage of all ratings that say "helpful"."""
    by_reviewer: dict[int, float]
    """The percentage that they would get with ordinary scores and raters, for those with enough ratings."""


def helpfulness(ratings: Sequence[Rating]) -> Helpfulness | None:
    """None if nobody has enough ratings."""
    rated = defaultdict(set)
    for each in ratings:
        rated[each.reviewer].add(each.submission)
    if all(len(works) < FEWEST_RATED for works in rated.values()):
        return None
    helpful = np.array([each.helpful for each in ratings], float)
    score, mean = np.array([(each.score, each.mean_score) for each in ratings], float).T / 100
    scored = ~np.isnan(score + mean)
    slopes = np.zeros((len(ratings), 2))
    if scored.any():
        terms = np.c_[score, np.minimum(0, score - mean)][scored]
        slopes[scored] = terms - terms.mean(axis=0)

    reviewers, by_reviewer = _indicators([each.reviewer for each in ratings])
    _, by_rater = _indicators([each.rater for each in ratings])
    blocks = (by_reviewer, _REVIEWER_PRIOR), (by_rater, _RATER_PRIOR), (sparse.csr_array(slopes), _SLOPE_PRIOR)
    design = sparse.hstack([block / np.sqrt(prior) for block, prior in blocks])
    effects = lsqr(design, helpful - helpful.mean(), damp=1.0, atol=1e-10, btol=1e-10, iter_lim=1000)[0]
    shares = (100 * (helpful.mean() + effects[: len(reviewers)] / np.sqrt(_REVIEWER_PRIOR))).clip(0, 100).round(1)
    pooled = zip(reviewers, shares.tolist(), strict=True)
    usual = round(100 * float(helpful.mean()), 1)
    return Helpfulness(usual, {each: share for each, share in pooled if len(rated[each]) >= FEWEST_RATED})


def _indicators(people: Sequence[int]) -> tuple[list[int], sparse.csr_array]:
    distinct, columns = np.unique(people, return_inverse=True)
    return distinct.tolist(), sparse.csr_array((np.ones(len(people)), (np.arange(len(people)), columns)))
