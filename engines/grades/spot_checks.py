"""Which work the teacher should grade next, and how much that would help.

Greedy variance reduction, as in Bayesian optimal design. With the regression's covariance Σ and its rows x, grading
submission i lowers the summed predictive variance of the ungraded work by

    noiseᵢ + xᵢᵀΣxᵢ + the sum over j ≠ i of (xⱼᵀΣxᵢ)² / (noiseᵢ + misspecificationᵢ + xᵢᵀΣxᵢ)

The work that is graded sets the scale for the rest, so it must also be typical of them. Within an assignment the queue
is therefore stratified: it takes in turn from each fifth of the class.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from engines.common.arrays import Floats, Ints
from engines.grades.arrays import CourseArrays, positions_by_group
from engines.grades.calibration import Calibration, quadratic_forms
from engines.grades.records import ExpectedError

GREEDY_PLACES = 25
"""This many places in the queue are chosen one after another. The rest are ranked by their present gain."""
CANDIDATES = 10_000
"""In a larger course, those places are filled from an even sample of this size."""
FURTHER_GRADES = STRATA = 5


@dataclass
class _Variances:
    """For each submission, the variances that decide what grading it is worth."""

    noise: Floats
    misspecification: Floats
    """An allowance for the regression's being wrong about unusual work."""
    model: Floats
    """The part of its variance that comes from the regression's coefficients."""
    squared_covariances: Floats
    """The sum of its squared covariances with all the waiting work, itself included."""

    def gains(self) -> Floats:
        return (
            self.noise
            + self.model
            + (self.squared_covariances - self.model**2) / (self.noise + self.misspecification + self.model)
        )

    def take(self, rows: Ints) -> Self:
        return type(self)(
            self.noise[rows], self.misspecification[rows], self.model[rows], self.squared_covariances[rows]
        )


def queue(calibration: Calibration, waiting: Ints) -> Ints:
    """The waiting submissions, each chosen to take the most off the class's expected squared error.

    Grading a submission removes its own error, and the part of everyone else's that it shares.
    """
    if not len(waiting):
        return waiting
    design = calibration.design[waiting]
    gram = (design.T @ design).toarray()
    model = calibration.variance[waiting] - calibration.noise[waiting]
    squared_covariances = quadratic_forms(design, calibration.covariance @ gram @ calibration.covariance)
    # A straight line fits worst at its ends, so unusual work is less informative than its leverage suggests.
    variances = _Variances(calibration.noise[waiting], model**2 / model.mean(), model, squared_covariances)
    ranked = np.argsort(-variances.gains(), kind="stable")
    sample = ranked[:: 1 + len(ranked) // CANDIDATES]
    greedy = sample[_choose_greedily(design[sample], variances.take(sample), calibration.covariance.copy(), gram)]
    ordered: Ints = waiting[np.r_[greedy, ranked[~np.isin(ranked, greedy)]]]
    return ordered


def stratified(arrays: CourseArrays, grades: Floats, ordered: Ints) -> Ints:
    """The queue with each assignment in the same places, and its least marked fifth of the class always next."""
    groups, dealt = len(arrays.assignments), ordered.copy()
    everyone, places = (
        positions_by_group(arrays.assignment, groups),
        positions_by_group(arrays.assignment[ordered], groups),
    )
    for own, place in zip(everyone, places, strict=True):
        if len(place):
            edges = np.quantile(grades[own[arrays.review_count[own] > 0]], np.arange(1, STRATA) / STRATA) + 1e-9
            marked = np.bincount(np.searchsorted(edges, grades[own[arrays.labelled[own]]]), minlength=STRATA)
            stratum = np.searchsorted(edges, grades[ordered[place]])
            # Tied grades make some strata larger than others, and those take more turns.
            sizes, turn = marked + np.bincount(stratum, minlength=STRATA), np.zeros(len(place))
            for number, rows in enumerate(positions_by_group(stratum, STRATA)):
                turn[rows] = (marked[number] + np.arange(len(rows))) / max(
                    round(STRATA * sizes[number] / sizes.sum()), 1
                )
            dealt[place] = ordered[place][np.argsort(np.floor(turn), kind="stable")]
    return dealt


def rings_first(ordered: Ints, ring: Ints) -> Ints:
    """The queue with one submission of each ring at its head, unless the teacher has already graded one."""
    numbers, first, waiting = np.unique(ring[ordered], return_index=True, return_counts=True)
    early = np.sort(first[(numbers >= 0) & (waiting == np.bincount(ring + 1)[numbers + 1])])
    moved: Ints = np.r_[ordered[early], np.delete(ordered, early)]
    return moved


def _choose_greedily(design: csr_array, variances: _Variances, covariance: Floats, gram: Floats) -> list[int]:
    """Choose greedily, with rank-one updates to the last three arguments after each choice."""
    chosen: list[int] = []
    for _ in range(min(GREEDY_PLACES, len(variances.model))):
        gains = variances.gains()
        gains[chosen] = -np.inf
        chosen.append(best := int(gains.argmax()))
        row = design[best].toarray()
        downdate = _downdate(covariance, row, variances.noise[best] + variances.misspecification[best])
        projected, gram_downdate = design @ downdate, gram @ downdate
        variances.squared_covariances += projected * (
            projected * (downdate @ gram_downdate) - 2 * (design @ (covariance @ gram_downdate))
        )
        variances.model -= projected**2
        covariance -= np.outer(downdate, downdate)
        variances.squared_covariances -= (design @ (covariance @ row)) ** 2
        gram -= np.outer(row, row)
    return chosen


def expected_error(calibration: Calibration, ordered: Ints, squared_error: Floats) -> ExpectedError:
    """The error of the submissions in `ordered`, now and once the teacher has graded the first few of them."""
    first, rest = ordered[:FURTHER_GRADES], ordered[FURTHER_GRADES:]
    covariance, remaining, design = calibration.covariance, squared_error[rest], calibration.design[rest]
    for submission in first.tolist():
        downdate = _downdate(covariance, calibration.design[submission].toarray(), calibration.noise[submission])
        covariance = covariance - np.outer(downdate, downdate)
        remaining = remaining - (design @ downdate) ** 2
    now = float(100 * np.sqrt(squared_error[ordered].mean()))
    after = float(100 * np.sqrt(remaining.mean())) if len(rest) else 0.0
    return ExpectedError(now, min(after, now), len(first))


def _downdate(covariance: Floats, row: Floats, noise: float) -> Floats:
    """The vector v such that one more teacher grade turns the covariance Σ into Σ − v vᵀ (Sherman–Morrison)."""
    downdate: Floats = covariance @ row / np.sqrt(noise + row @ covariance @ row)
    return downdate
