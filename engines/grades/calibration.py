"""Stage two: a Bayesian regression from the peers' scale to the lead teacher's, pooled over the assignments."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engines.grades.layout import Flags, Floats, Ints, Layout, sum_by
from engines.grades.priors import Priors

MARKER_OFFSET, MARKER_SEVERITY = 0.1, 0.2
REFERENCE_NOISE = 0.1
"""The priors' spreads are for a teacher this noisy. A teacher who is less predictable also departs further."""
NOISE_STEPS = np.linspace(-4, 4, 25)
OUTLIER = 3.5
"""A teacher grade this many spreads from the trend may be a penalty, and counts for less."""


@dataclass(frozen=True)
class Design:
    """A sparse matrix with the same number of entries in every row."""

    columns: Ints
    values: Floats
    width: int

    def rows(self, keep: Flags | Ints) -> Self:
        return type(self)(self.columns[keep], self.values[keep], self.width)

    def row(self, index: int) -> Floats:
        return sum_by(self.columns[index], self.values[index], self.width)

    def times(self, vector: Floats) -> Floats:
        product: Floats = np.einsum("rk,rk->r", self.values, vector[self.columns])
        return product

    def transposed_times(self, vector: Floats) -> Floats:
        return sum_by(self.columns.ravel(), (self.values * vector[:, None]).ravel(), self.width)

    def gram(self, weights: Floats) -> Floats:
        """Xᵀ diag(weights) X."""
        total = np.zeros(self.width**2)
        for columns, values in zip(self.columns.T, self.values.T, strict=True):
            cells = columns[:, None] * self.width + self.columns
            total += sum_by(cells.ravel(), (self.values * (weights * values)[:, None]).ravel(), self.width**2)
        return total.reshape(self.width, self.width)

    def quadratic(self, matrix: Floats) -> Floats:
        """xᵀ M x for each row x."""
        total = np.zeros(len(self.values))
        for columns, values in zip(self.columns.T, self.values.T, strict=True):
            total += values * np.einsum("rk,rk->r", self.values, matrix[columns[:, None], self.columns])
        return total


@dataclass(frozen=True)
class PeerView:
    """For each submission, what the reviews alone say."""

    grade: Floats
    level: Floats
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
    design: Design
    covariance: Floats
    """Of the regression's coefficients."""
    noise: Floats
    """For each submission, the variance that no number of other teacher grades would remove."""
    marker_offsets: dict[int, float]

    @cached_property
    def variance(self) -> Floats:
        return self.noise + self.design.quadratic(self.covariance)


def calibrate(layout: Layout, view: PeerView, priors: Priors) -> Calibration:
    labels = layout.labels
    design = _design(layout, view, priors)
    markers = _marker_design(layout, view, design.width)
    known = design.rows(labels.work)
    observed = Design(np.c_[known.columns, markers.columns], np.c_[known.values, markers.values], design.width)
    gaps, shape = labels.score - view.grade[labels.work], view.noise_shape[labels.work]

    residuals = gaps - (np.median(gaps) if len(gaps) > 2 else 0)
    for _ in range(3):
        counts = _outlier_weights(residuals / np.sqrt(shape), view.noise_guess)
        coefficients, covariance, noise = _posterior(observed, gaps, counts / shape, counts.sum(), view.noise_guess)
        residuals = gaps - observed.times(coefficients)

    offsets = markers.times(coefficients)
    others = np.unique(labels.by[markers.values[:, 0] != 0]).tolist()
    return Calibration(
        grade=(view.grade + design.times(coefficients)).clip(0, 1),
        design=design,
        covariance=covariance,
        noise=noise * view.noise_shape,
        marker_offsets={marker: float(offsets[labels.by == marker].mean()) for marker in others},
    )


def _design(layout: Layout, view: PeerView, priors: Priors) -> Design:
    """Each column is scaled by its prior's spread. The last two for each marker are filled in by `_marker_design`."""
    lost, ones = 1 - view.grade, np.ones(layout.size)
    course_level = view.level[layout.review_count > 0].mean()
    # A lenient teacher still gives nothing for nothing, so blank work has a term of its own and none of the rest.
    terms = (1 - view.blank) * np.array(
        [
            priors.offset * ones,
            priors.severity * lost,
            priors.undoing * (view.grade - view.pooled),
            priors.undoing * (view.pooled - layout.peer_mean),
            priors.assignment_level * (view.level - course_level),
            priors.bend * np.minimum(lost, 0.1),
            priors.assignment_offset * ones,
            priors.assignment_severity * lost,
        ]
    )
    values = np.c_[2 * priors.offset * view.blank, terms.T]
    columns = np.tile(np.arange(values.shape[1]), (layout.size, 1))
    columns[:, -2:] += 2 * layout.assignment[:, None]
    return Design(columns, values, values.shape[1] - 2 + 2 * len(layout.assignments) + 2 * len(layout.markers))


def _marker_design(layout: Layout, view: PeerView, width: int) -> Design:
    """For each teacher grade, the terms for its marker's departure from the lead; none for the lead's own."""
    labels = layout.labels
    departs = ~layout.leads[labels.by] | (layout.leads.sum() > 1)
    values = np.c_[np.full(len(labels), MARKER_OFFSET), MARKER_SEVERITY * (1 - view.grade[labels.work])]
    return Design(width - 2 * labels.by[:, None] - np.array([1, 2]), values * departs[:, None], width)


def _outlier_weights(residuals: Floats, noise_guess: float) -> Floats:
    count = len(residuals)
    typical = 1.5 * np.median(np.abs(residuals)) if count else 0.0
    spread = np.sqrt((count * typical**2 + 6 * noise_guess**2) / (count + 6))
    weights: Floats = np.maximum(np.abs(residuals) / (OUTLIER * spread), 1) ** -4
    return weights


def _posterior(
    design: Design, gaps: Floats, weights: Floats, count: float, noise_guess: float
) -> tuple[Floats, Floats, float]:
    """The coefficients' mean and covariance and the noise's variance, averaged over how noisy the teacher may be."""
    strengths, axes = np.linalg.eigh(design.gram(weights))
    pulls = axes.T @ design.transposed_times(weights * gaps)
    spreads = noise_guess * np.exp(NOISE_STEPS / 2)[:, None]
    noise, prior = spreads**2, spreads / REFERENCE_NOISE
    variances = 1 / (strengths.clip(0) / noise + 1 / prior)
    means = variances * pulls / noise
    fit = (weights @ gaps**2 - means @ pulls) / noise[:, 0]
    size = count * np.log(noise[:, 0]) + np.log(prior / variances).sum(axis=1)
    odds = -(NOISE_STEPS**2 + fit + size) / 2
    chances = np.exp(odds - odds.max())
    chances /= chances.sum()
    return axes @ (chances @ means), (axes * (chances @ variances)) @ axes.T, float(chances @ noise[:, 0])
