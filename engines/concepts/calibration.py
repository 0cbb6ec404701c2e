"""The probability that a pair is related, for a pair taken from all of a course's pairs.

The log-odds f suit a sample in which two pairs in seven are related, and fewer of a course's are. So they are lowered
by a constant, the prior correction of case-control studies:
    P(a → b) = σ(f_ab − max(0, _CORRECTION + mean(f − prior)))
The mean is how far the answers have moved all pairs. Answers on ordinary pairs make the correction by themselves, and
a list of yeses moves every pair up. What a chain of yeses implies is not lowered.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path
from scipy.special import expit

from engines.common.arrays import Floats
from engines.concepts.answers import AnswerArrays

_CORRECTION = 0.94
"""By maximum likelihood on all pairs of the two training sets, weighted equally, with no answers."""


def calibrated(log_odds: Floats, prior_log_odds: Floats, answers: AnswerArrays) -> Floats:
    yes = answers[answers.needed]
    links = csr_array((np.ones(len(yes)), (yes.before, yes.after)), shape=log_odds.shape)
    is_implied = np.isfinite(shortest_path(links, unweighted=True))
    correction = max(0.0, _CORRECTION + float((log_odds - prior_log_odds).mean()))
    probability: Floats = expit(np.clip(log_odds - correction * ~is_implied, -13, 13))
    return probability
