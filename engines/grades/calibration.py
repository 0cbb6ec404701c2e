"""Stage two: Bayesian linear regression from the peers' scale to the lead teacher's, pooled over the assignments.

    teacher grade − peer grade = x·β + ε,      ε ~ N(0, σ² · noise_shape),      β ~ N(0, σ / REFERENCE_NOISE · I)

The terms x are in `_design`. For a given σ the posterior of β is normal; it is averaged over a grid of σ, weighted by
the marginal likelihood. Outliers are down-weighted by iteratively reweighted least squares.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import softmax

from engines.common.arrays import Flags, Floats, Ints
from engines.grades.arrays import CourseArrays
from engines.grades.priors import Priors

MARKER_OFFSET, MARKER_SEVERITY = 0.1, 0.2
REFERENCE_NOISE = 0.1
"""The priors are for a teacher this noisy. A less predictable teacher may also depart further from the peers."""
NOISE_STEPS = np.linspace(-4, 4, 25)
"""The values of log(σ² / noise_guess²) over which σ is integrated out, under a standard normal prior."""
OUTLIER = 5.0
"""A teacher grade this many standard deviations from the trend may be a penalty, and counts for less."""
LEAST_SLOPE = 0.2
"""However the teacher's few grades fall, a point more from the peers is worth at least this much."""


@dataclass(frozen=True)
class PeerGrades:
    """For each submission, what the reviews alone say."""

    grade: Floats
    at_peer_mean: Floats
    """The same, shifted so that each assignment's mean is that of the plain averages."""
    class_mean: Floats
    """The mean grade in its assignment."""
    pooled: Floats
    """The corrected reviews' weighted mean, before it was moderated into `grade`."""
    blank: Floats
    """From 0 to 1: how surely the reviewers found nothing to give marks for."""
    noise_shape: Floats
    """The variance of the teacher's grade around the trend, relative to a typical submission's."""
    noise_guess: float
    """The standard deviation of the teacher's grade around the trend, as far as the reviews can tell."""


@dataclass(frozen=True)
class Calibration:
    grade: Floats
    design: csr_array
    covariance: Floats
    """Of the regression's coefficients."""
    noise: Floats
    """For each submission, the variance that no number of other teacher grades would remove."""
    marker_offsets: dict[int, float]
    """For each marker but the lead, how far above the lead they grade."""

    @cached_property
    def variance(self) -> Floats:
        """The predictive variance of each submission's teacher grade."""
        return self.noise + quadratic_forms(self.design, self.covariance)


def quadratic_forms(design: csr_array, matrix: Floats) -> Floats:
    """xᵀ M x for each row x. The rows store equally many entries, which spares us the large dense product X M."""
    columns, values = (each.reshape(design.shape[0], -1) for each in (design.indices, design.data))
    total = np.zeros(len(values))
    for column, value in zip(columns.T, values.T, strict=True):
        total += value * np.einsum("rk,rk->r", values, matrix[column[:, None], columns])
    return total


def calibrate(arrays: CourseArrays, peer_grades: PeerGrades, priors: Priors) -> Calibration:
    labels = arrays.labels
    design = _design(arrays, peer_grades, priors)
    markers = _marker_design(arrays, peer_grades, design.shape[1])
    observed = design[labels.submission] + markers
    differences, shape = labels.score - peer_grades.grade[labels.submission], peer_grades.noise_shape[labels.submission]

    residuals = differences - (np.median(differences) if len(differences) > 2 else 0)
    for _ in range(3):
        counts = _outlier_weights(residuals / np.sqrt(shape), peer_grades.noise_guess)
        coefficients, covariance, noise = _posterior(
            observed, differences, counts / shape, counts.sum(), peer_grades.noise_guess
        )
        residuals = differences - observed @ coefficients

    # The two severities are the design's only terms that vary within an assignment.
    slope = 1 - priors.severity * coefficients[2] - priors.assignment_severity * coefficients[5 + 2 * arrays.assignment]
    steepened = np.maximum(LEAST_SLOPE - slope, 0) * (peer_grades.grade - peer_grades.class_mean)
    offsets = markers @ coefficients
    others = np.unique(labels.person[_departs_from_lead(arrays)]).tolist()
    return Calibration(
        grade=(peer_grades.grade + design @ coefficients + steepened).clip(0, 1),
        design=design,
        covariance=covariance,
        noise=noise * peer_grades.noise_shape,
        marker_offsets={marker: float(offsets[labels.person == marker].mean()) for marker in others},
    )


def _design(arrays: CourseArrays, peer_grades: PeerGrades, priors: Priors) -> csr_array:
    """Each column is scaled by its prior SD. Each marker's two columns are left to `_marker_design`."""
    lost, ones = 1 - peer_grades.grade, np.ones(arrays.size)
    course_mean = peer_grades.class_mean[arrays.review_count > 0].mean()
    # A lenient teacher still gives nothing for nothing, so blank work has a term of its own and none of the rest.
    terms = (1 - peer_grades.blank) * np.array(
        [
            priors.offset * ones,
            priors.severity * lost,
            priors.assignment_mean_slope * (peer_grades.class_mean - course_mean),
            priors.assignment_offset * ones,
            priors.assignment_severity * lost,
        ]
    )
    values = np.c_[2 * priors.offset * peer_grades.blank, terms.T]
    columns = np.tile(np.arange(values.shape[1]), (arrays.size, 1))
    columns[:, -2:] += 2 * arrays.assignment[:, None]
    return _sparse(columns, values, values.shape[1] - 2 + 2 * len(arrays.assignments) + 2 * len(arrays.markers))


def _marker_design(arrays: CourseArrays, peer_grades: PeerGrades, width: int) -> csr_array:
    """For each teacher grade, the terms for its marker's departure from the lead; none for the lead's own."""
    labels = arrays.labels
    values = np.c_[np.full(len(labels), MARKER_OFFSET), MARKER_SEVERITY * (1 - peer_grades.grade[labels.submission])]
    columns = width - 2 * labels.person[:, None] - np.array([1, 2])
    return _sparse(columns, values * _departs_from_lead(arrays)[:, None], width)


def _departs_from_lead(arrays: CourseArrays) -> Flags:
    """For each teacher grade, whether its marker has terms of their own. Tied leads all do."""
    departs: Flags = ~arrays.leads[arrays.labels.person] | (arrays.leads.sum() > 1)
    return departs


def _sparse(columns: Ints, values: Floats, width: int) -> csr_array:
    """A matrix from the columns and values of each row's entries."""
    starts = values.shape[1] * np.arange(len(values) + 1)
    return csr_array((values.ravel(), columns.ravel(), starts), shape=(len(values), width))


def _outlier_weights(residuals: Floats, noise_guess: float) -> Floats:
    """1 within `OUTLIER` robust standard deviations, and falling with the fourth power of the residual beyond."""
    count = len(residuals)
    typical = 1.5 * np.median(np.abs(residuals)) if count else 0.0
    spread = np.sqrt((count * typical**2 + 6 * noise_guess**2) / (count + 6))
    weights: Floats = np.maximum(np.abs(residuals) / (OUTLIER * spread), 1) ** -4
    return weights


def _posterior(
    design: csr_array, differences: Floats, weights: Floats, count: float, noise_guess: float
) -> tuple[Floats, Floats, float]:
    """The coefficients' mean and covariance and the noise's variance, averaged over how noisy the teacher may be."""
    eigenvalues, eigenvectors = np.linalg.eigh((design.T @ diags_array(weights) @ design).toarray())
    projections = eigenvectors.T @ (design.T @ (weights * differences))
    noise_sds = noise_guess * np.exp(NOISE_STEPS / 2)[:, None]
    noise, prior = noise_sds**2, noise_sds / REFERENCE_NOISE
    variances = 1 / (eigenvalues.clip(0) / noise + 1 / prior)
    means = variances * projections / noise
    squared_error = (weights @ differences**2 - means @ projections) / noise[:, 0]
    log_determinant = count * np.log(noise[:, 0]) + np.log(prior / variances).sum(axis=1)
    posterior = softmax(-(NOISE_STEPS**2 + squared_error + log_determinant) / 2)
    return (
        eigenvectors @ (posterior @ means),
        (eigenvectors * (posterior @ variances)) @ eigenvectors.T,
        float(posterior @ noise[:, 0]),
    )
