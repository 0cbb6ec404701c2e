"""Which pairs to ask about."""

import numpy as np

from engines.concepts.arrays import Floats, chance
from engines.concepts.gaussian import Pairs, Posterior


def most_informative(posterior: Posterior, log_odds: Floats, pairs: Pairs, count: int) -> list[int]:
    """Places in `pairs`. Each in turn removes the most doubt about all of them, once those before it are answered."""
    covariance = posterior.doubt(pairs)
    likely = chance(log_odds[pairs])
    unsure = np.maximum(likely * (1 - likely), 0.01)
    chosen: list[int] = []
    for _ in range(min(count, len(likely))):
        noise = covariance.diagonal() + 1 / unsure
        gain = unsure @ covariance**2 / noise
        gain[chosen] = -1
        chosen.append(best := int(gain.argmax()))
        covariance -= np.outer(covariance[best] / noise[best], covariance[best])
    return chosen
