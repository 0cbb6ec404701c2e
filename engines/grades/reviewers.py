"""Each student's record as a reviewer."""

from collections import defaultdict

import numpy as np

from engines.grades.itsa import social_interest
from engines.grades.layout import Floats, Layout, mean_by, sum_by
from engines.grades.pooling import Pooled
from engines.grades.records import Reviewer
from engines.grades.signs import find_signs

DAMPING = 2.0
"""Bias and consistency are estimated as if the student had also written this many ordinary reviews."""
CLOSE_ENOUGH, WORTHLESS = 0.05, 0.55
"""A review earns full marks up to the first distance from the others' verdict, and none from the second."""


def assess(layout: Layout, pooled: Pooled) -> list[Reviewer]:
    peers, consensus, students = layout.peers, pooled.consensus, len(layout.students)
    compared = (layout.review_count[peers.work] > 1).astype(float)
    counts, gaps = sum_by(peers.by, compared, students), compared * (peers.score - consensus.expected)
    bias = sum_by(peers.by, gaps, students) / (counts + DAMPING)
    squares = compared * (gaps - bias[peers.by]) ** 2 / (1 + consensus.doubt)
    usual = mean_by(peers.by, consensus.noise[peers.work], students)
    consistency = np.sqrt((sum_by(peers.by, squares, students) + DAMPING * usual) / (counts + DAMPING))

    owner, assignment, sitting = layout.sittings
    marks: dict[int, dict[str, float]] = defaultdict(dict)
    earned = 100 * mean_by(sitting, _review_marks(layout, pooled), len(owner))
    for student, number, mark in zip(owner.tolist(), assignment.tolist(), earned.tolist(), strict=True):
        marks[student][layout.assignments[number]] = mark

    reviews, signs = np.bincount(peers.by).tolist(), find_signs(layout, pooled)
    figures = np.c_[100 * bias, 100 * consistency, social_interest(layout)].tolist()
    return [
        Reviewer(
            layout.students[by], reviews[by], figures[by][0], figures[by][1], figures[by][2], own, tuple(signs[by])
        )
        for by, own in marks.items()
    ]


def _review_marks(layout: Layout, pooled: Pooled) -> Floats:
    """From 0 to 1, by the distance from the other reviewers or from the teacher, whichever is nearer.

    A reviewer who saw what the teacher saw loses nothing for standing alone. Nor does one who had only
    an untrustworthy review, or none, to be compared with.
    """
    peers = layout.peers
    counts = pooled.trust * layout.weight_share
    corrected = counts * (peers.score + pooled.correction)
    others = sum_by(peers.work, counts, layout.size)[peers.work] - counts
    verdict = (sum_by(peers.work, corrected, layout.size)[peers.work] - corrected) / np.maximum(others, 1e-12)
    trusted_others = (sum_by(peers.work, pooled.trust, layout.size)[peers.work] - pooled.trust).clip(0, 1)
    distance = np.abs(peers.score - verdict.clip(0, 1)) * trusted_others
    from_teacher = np.where(layout.labelled[peers.work], np.abs(peers.score - layout.teacher_mean[peers.work]), np.inf)
    marks: Floats = ((WORTHLESS - np.minimum(distance, from_teacher)) / (WORTHLESS - CLOSE_ENOUGH)).clip(0, 1)
    return marks
