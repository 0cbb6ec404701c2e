"""The model behind `auto`: pool the reviews, moderate them, then move them to the teacher's scale."""

from dataclasses import dataclass

import numpy as np

from engines.grades.calibration import Calibration, PeerView, calibrate
from engines.grades.criteria import criteria_adjustment
from engines.grades.layout import Floats, Layout
from engines.grades.pooling import Pooled, pool
from engines.grades.priors import Priors

PRIORS = Priors()
TAIL = 4.0
"""Degrees of freedom of the class's spread. Work that lies far from the class is pulled towards it less."""
BLANK = 0.2
"""Below this score, work counts more and more as blank, and is not lifted towards the class."""


@dataclass(frozen=True)
class Fit:
    pooled: Pooled
    view: PeerView
    calibration: Calibration


def fit(layout: Layout, priors: Priors = PRIORS) -> Fit:
    pooled = pool(layout, priors)
    view = peer_view(layout, pooled, priors)
    return Fit(pooled, view, calibrate(layout, view, priors))


def interval(calibration: Calibration) -> tuple[Floats, Floats]:
    """A 90% interval for the teacher's grade."""
    reach = 1.645 * np.sqrt(calibration.variance)
    return (calibration.grade - reach).clip(0, 1), (calibration.grade + reach).clip(0, 1)


def peer_view(layout: Layout, pooled: Pooled, priors: Priors) -> PeerView:
    consensus, reviewed = pooled.consensus, layout.review_count > 0
    evidence = np.maximum(consensus.evidence, 0.1)
    lead = consensus.score - consensus.level + criteria_adjustment(layout, pooled)
    spread = (TAIL * (consensus.spread + consensus.noise / np.median(evidence[reviewed])) + lead**2) / (TAIL + 1)
    error = priors.shared_error**2 + priors.review_error_share * consensus.noise / evidence
    blank = (1 - consensus.score / BLANK).clip(0, 1) * np.minimum(evidence, 1) * (consensus.level > BLANK)
    grade = consensus.level + lead * (1 - (1 - blank) * error / (spread + error))

    # Peers say which work is better, but only a teacher can say that the whole class was marked too high or low.
    level = consensus.level if len(layout.labels) else layout.assignment_mean(layout.peer_mean)
    for _ in range(20):
        grade = (grade + (1 - blank) * (level - layout.assignment_mean(grade))).clip(0, 1)

    doubt = priors.shared_error**2 + 1 / (1 / consensus.spread + evidence / consensus.noise)
    # Teachers vary least near full marks, and more as points are lost, up to about a third of the scale.
    shape = np.sqrt(doubt) * (0.07 + np.minimum(1 - grade, 0.3)) ** priors.noise_growth
    guess = float(np.sqrt(doubt[reviewed].mean()))
    return PeerView(grade, level, consensus.score, blank, shape / shape[reviewed].mean(), guess)
