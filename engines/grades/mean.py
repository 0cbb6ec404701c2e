"""The plain mean of the peer reviews, by their weights: what Moodle's Workshop does."""

import numpy as np

from engines.grades.layout import Layout
from engines.grades.records import Basis
from engines.grades.report import Estimate


def estimate(layout: Layout) -> Estimate:
    no_shift, no_correction = np.zeros(layout.size), np.zeros(len(layout.peers))
    return Estimate(Basis.PEER_MEAN, layout.peer_mean, no_shift, no_correction, layout.weight_share)
