"""The plain mean of the peer reviews, Σ weight · score / Σ weight: what Moodle's Workshop does."""

import numpy as np

from engines.grades.arrays import CourseArrays
from engines.grades.records import Basis
from engines.grades.report import MethodGrades


def estimate(arrays: CourseArrays) -> MethodGrades:
    no_correction = np.zeros(len(arrays.peers))
    return MethodGrades(Basis.PEER_MEAN, arrays.peer_mean, arrays.peer_mean, no_correction, arrays.weight_share)
