"""Corrects the prior by the teacher's answers: a Gaussian process over pairs, under Laplace's approximation.

An answer on (a, b) says something of a as a prerequisite, of b as a dependant, of pairs of like concepts, and of how
far each of the prior's opinions holds in this course.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.blas import ssymv
from scipy.linalg.lapack import strtri
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, cg

from engines.concepts.answers import Answers
from engines.concepts.arrays import Floats, Ints, chance
from engines.concepts.study import Study

Pairs = tuple[Ints, Ints]


@dataclass(frozen=True)
class Variances:
    """How much of the prior's error each kind of correction is expected to explain."""

    base_rate: float = 0.3
    opinion: float = 0.1
    trait: float = 0.015
    prerequisite: float = 2.5
    concept: float = 2.0
    opposite_role: float = -0.7
    pair: float = 2.0
    reversed_pair: float = 0.5


_OWN_IN_ROLE, _OWN_IN_PAIR = 0.25, 0.1
"""The share of a correction that stays with the concept itself."""


class Posterior:
    def __init__(self, study: Study, answers: Answers, variances: Variances | None = None) -> None:
        self.study, self.variances = study, variances or Variances()
        likeness, own = study.likeness.astype(np.float32), np.eye(len(study.concepts), dtype=np.float32)
        self._role, self._pair = (likeness + share * (own - likeness) for share in (_OWN_IN_ROLE, _OWN_IN_PAIR))
        self._pairs = answers.before, answers.after
        covariance, prior = self._covariance(self._pairs, self._pairs), study.prior[self._pairs]
        self._weights = np.zeros_like(prior)
        fitted = prior
        for _ in range(30):
            likely = chance(fitted)
            noise = 1 / np.maximum(likely * (1 - likely), 0.01)
            self._target = fitted + (answers.needed - likely) * noise
            step = _solve(covariance, noise, self._target - fitted - noise * self._weights)
            change = covariance @ step
            largest = np.abs(change).max(initial=0)
            # A full step from a confident mistake would overshoot.
            size = min(1, 6 / (largest + 1e-6))
            self._weights, fitted = self._weights + size * step, fitted + size * change
            if largest < 0.1:
                break
        covariance[np.diag_indices(len(noise))] += noise
        self._root = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)

    def log_odds(self) -> Floats:
        """Of every pair. The kernel is a product over the pair's two ends, so this needs only products of tables."""
        size, variances, (before, after) = len(self.study.concepts), self.variances, self._pairs
        scales, features = self._linear(self._pairs)
        slopes = scales * (self._weights @ features)
        opinions, for_before, for_after, base = np.split(
            slopes, np.cumsum([len(self.study.opinions), *[self.study.traits.shape[1]] * 2])
        )
        leading, following = (self._role @ np.bincount(ends, self._weights, size) for ends in self._pairs)
        rows = variances.prerequisite * leading + variances.opposite_role * following + self.study.traits @ for_before
        columns = variances.concept * following + variances.opposite_role * leading + self.study.traits @ for_after
        weights = csr_array((self._weights, (before, after)), shape=(size, size))
        weights = variances.pair * weights + variances.reversed_pair * weights.T
        answered = np.union1d(before, after)
        total: Floats = self._pair[:, answered] @ (weights[answered] @ self._pair)
        total += self.study.prior + self.study.weighted(opinions)
        total += (rows + base)[:, None].astype(np.float32) + columns.astype(np.float32)
        return total

    def left_out(self) -> Floats:
        """The log-odds of each answered pair, had that answer not been given."""
        inverse = strtri(self._root, lower=True)[0]
        log_odds: Floats = self._target - self._weights / np.einsum("ij,ij->j", inverse, inverse)
        return log_odds

    def doubt(self, pairs: Pairs) -> Floats:
        """The covariance of these pairs' log-odds."""
        explained = solve_triangular(self._root, self._covariance(self._pairs, pairs), lower=True, check_finite=False)
        remaining: Floats = self._covariance(pairs, pairs) - explained.T @ explained
        return remaining

    def _linear(self, pairs: Pairs) -> tuple[Floats, Floats]:
        """The variance of each linear feature's slope, and the features."""
        opinions, traits, variances = self.study.opinions, self.study.traits, self.variances
        scales = [variances.opinion] * len(opinions) + [variances.trait] * 2 * traits.shape[1] + [variances.base_rate]
        features = [opinions[:, pairs[0], pairs[1]].T, traits[pairs[0]], traits[pairs[1]], np.ones((len(pairs[0]), 1))]
        return np.array(scales, np.float32), np.hstack(features, dtype=np.float32)

    def _covariance(self, these: Pairs, those: Pairs) -> Floats:
        (a, b), (c, d), variances, role, pair = these, those, self.variances, self._role, self._pair
        scales, features = self._linear(these)
        total: Floats = (features * scales) @ self._linear(those)[1].T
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
