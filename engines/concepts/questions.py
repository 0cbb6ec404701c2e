"""Which pairs to ask about: active learning by greedy variance reduction.

With C as the posterior covariance of the pairs' log-odds and wᵢ = pᵢ (1 − pᵢ), an answer on pair j removes the weighted
variance Σᵢ wᵢ C[i, j]² / (C[j, j] + 1 / wⱼ). The best pair is taken, C is conditioned on it, and so on.

Pairs of two core concepts are asked first, then pairs with one, then the rest.
"""

import numpy as np
from scipy.special import expit

from engines.common.arrays import Floats
from engines.concepts.analysis import Analysis
from engines.concepts.drafting import Draft, Pair
from engines.concepts.gaussian_process import Pairs, Posterior

_POOL = 200
_MAX_LOG_ODDS = 1.0
"""An edge that is clearer than this, either way, is asked about only when no other is left."""


def questions(analysis: Analysis, draft: Draft, posterior: Posterior, log_odds: Floats, count: int) -> list[Pair]:
    """From among the drafted edges, and the candidates that were too doubtful to draw and that no path implies."""
    is_core = analysis.is_core
    before, after = np.array(draft.drafted + draft.undecided, np.intp).reshape(-1, 2).T
    odds = log_odds[before, after]
    tier = np.where(np.abs(odds) > _MAX_LOG_ODDS, 3, 2 - is_core[before].astype(int) - is_core[after])
    asked: list[Pair] = []
    for level in range(4):
        if len(asked) < count and (own := np.flatnonzero(tier == level)).size:
            pool = own[np.argsort(np.abs(odds[own]), kind="stable")[:_POOL]]
            best = pool[most_informative(posterior, log_odds, (before[pool], after[pool]), count - len(asked))]
            asked += zip(before[best].tolist(), after[best].tolist(), strict=True)
    return asked


def most_informative(posterior: Posterior, log_odds: Floats, pairs: Pairs, count: int) -> list[int]:
    """Indices into `pairs`, best first."""
    covariance = posterior.covariance(pairs)
    probability = expit(log_odds[pairs])
    curvature = np.maximum(probability * (1 - probability), 0.01)
    chosen: list[int] = []
    for _ in range(min(count, len(probability))):
        noise = covariance.diagonal() + 1 / curvature
        gain = curvature @ covariance**2 / noise
        gain[chosen] = -1
        chosen.append(best := int(gain.argmax()))
        covariance -= np.outer(covariance[best] / noise[best], covariance[best])
    return chosen
