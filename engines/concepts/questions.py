"""Which pairs to ask about: active learning by greedy variance reduction.

With C as the posterior covariance of the pairs' log-odds and wᵢ = pᵢ (1 − pᵢ), an answer on pair j removes the weighted
variance Σᵢ wᵢ C[i, j]² / (C[j, j] + 1 / wⱼ). The best pair is taken, C is conditioned on it, and so on.
"""

import numpy as np
from scipy.special import expit

from engines.concepts.arrays import Floats
from engines.concepts.gaussian_process import Pairs, Posterior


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
