"""Teacher grades that may be a typo or a penalty. Each stands for its own work, but must not move the class.

A grade's gap is its distance from its pooled reviews. It is odd if the gap is wide, and neither the teacher nor other
grades vouch for it.
"""

import numpy as np

from engines.common.arrays import Flags, Floats
from engines.grades.arrays import CourseArrays

WIDE_ALONE, WIDE_AMONG_FIVE = 0.25, 0.5
"""A wide gap. The fewer grades there are, the further one of them would move the class."""
NEXT_TO_NOTHING = 0.25
"""Of what the reviews gave: a zero for a penalty, a slipped decimal point, or the wrong maximum."""
LEAST_GAP = 0.15
WITNESSES = 2
"""This many other grades, with gaps on the same side and at least half as wide, bear a grade out."""


def find_odd(arrays: CourseArrays, pooled: Floats) -> Flags:
    """For each of `arrays.labels`, whether it is odd."""
    labels = arrays.labels
    reviews = pooled[labels.submission].clip(0, 1)
    gaps = labels.score - reviews
    # Penalties and slips come in batches, so these bear nothing out, least of all each other.
    tiny = (labels.score < NEXT_TO_NOTHING * reviews) & (gaps < -LEAST_GAP)
    usual = np.sort(gaps[~tiny])
    wide = np.abs(gaps) > np.interp(len(usual), [1, 5], [WIDE_ALONE, WIDE_AMONG_FIVE])
    below = np.searchsorted(usual, gaps / 2)
    alike = np.where(gaps < 0, below, len(usual) - below) - ~tiny
    borne_out = alike >= np.where(tiny, max(WITNESSES, len(usual) / 2), WITNESSES)
    odd: Flags = (wide | tiny) & ~borne_out & ~arrays.confirmed[labels.submission]
    return odd
