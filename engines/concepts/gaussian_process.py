"""Corrects the prior by the teacher's answers: Gaussian process classification over pairs, by Laplace's approximation.

The log-odds f of the pairs have the shipped prior m as their mean, and P(yes) = σ(f). The kernel is

    k((a, b), (c, d)) = φ(a, b)ᵀ Λ φ(c, d)
                      + prerequisite · R[a, c] + concept · R[b, d] + opposite_role · (R[a, d] + R[b, c])
                      + pair · P[a, c] P[b, d] + reversed_pair · P[a, d] P[b, c]

φ holds the pair's features, both concepts' features and a 1. The diagonal Λ and the named factors are `Variances`. R
and P are the concepts' kernel, shrunk towards the identity. So an answer on (a, b) tells of a as a prerequisite, of b
as a dependant, of pairs of similar concepts, and of each feature's weight in this course.

Newton's method finds the mode: with W = σ(f) (1 − σ(f)) and the working response z = f + (y − σ(f)) / W, it repeats
α = (K + W⁻¹)⁻¹ (z − m) and f = m + K α.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.blas import ssymv
from scipy.linalg.lapack import strtri
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

from engines.common.arrays import Floats, Ints
from engines.concepts.analysis import Analysis
from engines.concepts.answers import AnswerArrays

Pairs = tuple[Ints, Ints]


@dataclass(frozen=True)
class Variances:
    """The prior variance of each of the kernel's terms. `opposite_role` and `reversed_pair` are covariances."""

    intercept: float = 0.3
    pair_feature: float = 0.1
    concept_feature: float = 0.015
    prerequisite: float = 2.5
    concept: float = 2.0
    opposite_role: float = -0.7
    pair: float = 2.0
    reversed_pair: float = 0.5


_ROLE_SHRINKAGE, _PAIR_SHRINKAGE = 0.25, 0.1
"""The identity's weight in R and P: the share of a correction that stays with the concept itself."""


class Posterior:
    def __init__(self, analysis: Analysis, answers: AnswerArrays, variances: Variances | None = None) -> None:
        self.analysis, self.variances = analysis, variances or Variances()
        kernel, identity = analysis.kernel.astype(np.float32), np.eye(len(analysis.concepts), dtype=np.float32)
        self._role, self._pair = (kernel + share * (identity - kernel) for share in (_ROLE_SHRINKAGE, _PAIR_SHRINKAGE))
        self._pairs = answers.before, answers.after
        covariance, prior = self._kernel(self._pairs, self._pairs), analysis.prior_log_odds[self._pairs]
        self._alpha = np.zeros_like(prior)
        fitted = prior
        for _ in range(30):
            probability = expit(fitted)
            noise = 1 / np.maximum(probability * (1 - probability), 0.01)
            self._working_response = fitted + (answers.needed - probability) * noise
            step = _solve(covariance, noise, self._working_response - fitted - noise * self._alpha)
            change = covariance @ step
            largest = np.abs(change).max(initial=0)
            # A full step from a confident mistake would overshoot.
            size = min(1, 6 / (largest + 1e-6))
            self._alpha, fitted = self._alpha + size * step, fitted + size * change
            if largest < 0.1:
                break
        covariance[np.diag_indices(len(noise))] += noise
        self._cholesky = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)

    def log_odds(self) -> Floats:
        """The posterior mean m + K α of every pair. The kernel factors over a pair's ends, so K is never built."""
        size, variances, (before, after) = len(self.analysis.concepts), self.variances, self._pairs
        scales, features = self._linear_terms(self._pairs)
        slopes = scales * (self._alpha @ features)
        for_pair, for_before, for_after, base = np.split(
            slopes, np.cumsum([len(self.analysis.pair_features), *[self.analysis.concept_features.shape[1]] * 2])
        )
        as_prerequisite, as_dependant = (self._role @ np.bincount(ends, self._alpha, size) for ends in self._pairs)
        rows = (
            variances.prerequisite * as_prerequisite
            + variances.opposite_role * as_dependant
            + self.analysis.concept_features @ for_before
        )
        columns = (
            variances.concept * as_dependant
            + variances.opposite_role * as_prerequisite
            + self.analysis.concept_features @ for_after
        )
        weights = csr_array((self._alpha, (before, after)), shape=(size, size))
        weights = variances.pair * weights + variances.reversed_pair * weights.T
        answered = np.union1d(before, after)
        total: Floats = self._pair[:, answered] @ (weights[answered] @ self._pair)
        total += self.analysis.prior_log_odds + self.analysis.weighted_sum(for_pair)
        total += (rows + base)[:, None].astype(np.float32) + columns.astype(np.float32)
        return total

    def leave_one_out(self) -> Floats:
        """The log-odds of each answered pair without its own answer: zᵢ − αᵢ / [(K + W⁻¹)⁻¹]ᵢᵢ."""
        inverse = strtri(self._cholesky, lower=True)[0]
        log_odds: Floats = self._working_response - self._alpha / np.einsum("ij,ij->j", inverse, inverse)
        return log_odds

    def covariance(self, pairs: Pairs) -> Floats:
        """The posterior covariance of these pairs' log-odds: K** − K*ᵀ (K + W⁻¹)⁻¹ K*."""
        explained = solve_triangular(self._cholesky, self._kernel(self._pairs, pairs), lower=True, check_finite=False)
        remaining: Floats = self._kernel(pairs, pairs) - explained.T @ explained
        return remaining

    def _linear_terms(self, pairs: Pairs) -> tuple[Floats, Floats]:
        """The diagonal of Λ, and φ for each pair."""
        of_pairs, of_concepts = self.analysis.pair_features, self.analysis.concept_features
        (a, b), variances = pairs, self.variances
        scales = [variances.pair_feature] * len(of_pairs) + [variances.concept_feature] * 2 * of_concepts.shape[1]
        scales.append(variances.intercept)
        features = [of_pairs[:, a, b].T, of_concepts[a], of_concepts[b], np.ones((len(a), 1))]
        return np.array(scales, np.float32), np.hstack(features, dtype=np.float32)

    def _kernel(self, these: Pairs, those: Pairs) -> Floats:
        (a, b), (c, d), variances, role, pair = these, those, self.variances, self._role, self._pair
        scales, features = self._linear_terms(these)
        total: Floats = (features * scales) @ self._linear_terms(those)[1].T
        total += (variances.prerequisite * role[:, c] + variances.opposite_role * role[:, d]).take(a, axis=0)
        total += (variances.concept * role[:, d] + variances.opposite_role * role[:, c]).take(b, axis=0)
        to_c, to_d = pair.take(c, axis=1), pair.take(d, axis=1)
        total += (variances.pair * to_c)[a] * to_d[b]
        total += (variances.reversed_pair * to_d)[a] * to_c[b]
        return total


def _solve(covariance: Floats, noise: Floats, residual: Floats) -> Floats:
    """A Newton step. For many answers, a rough one by conjugate gradients costs far less than an exact one."""
    if len(noise) < 500:
        return np.linalg.solve(covariance + np.diag(noise), residual)
    system = LinearOperator(covariance.shape, lambda x: ssymv(1, covariance.T, x) + noise * x, dtype=np.float32)
    step: Floats = cg(system, residual, rtol=0.1, M=diags_array(1 / noise), maxiter=100)[0]
    return step
