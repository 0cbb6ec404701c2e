"""Which point a part makes, by its wording. A sentence vector blurs stock phrases, and gives opposites one vector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from engines.comments.ngrams import ngram_scores
from engines.comments.taxonomy import OPPOSITES, POINTS
from engines.text.adapter import Vectors

_OPPOSITES = np.array([[POINTS.index(point) for point in pair] for pair in OPPOSITES])
_NGRAM_SHARE = 0.4
# Between opposites the n-grams count in full, and the other logits by this much.
_OPPOSITES_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class PointNgrams:
    idf: Vectors
    weights: Vectors
    """Each n-gram's weight for each of POINTS, given its topic; then for the first of each of OPPOSITES."""
    bias: Vectors

    @classmethod
    def of(cls, idf: Vectors, stored: Mapping[str, np.ndarray]) -> "PointNgrams":
        """Only the largest weights are stored, each with its place in the matrix."""
        weights = np.zeros((len(idf), len(stored["bias"])), np.float32)
        weights.flat[stored["places"]] = stored["weights"]
        return cls(idf, weights, stored["bias"])

    def blended(self, texts: Sequence[str], logits: Vectors) -> Vectors:
        """The logits of POINTS, blended with those of the texts' character n-grams."""
        points, opposites = np.hsplit(ngram_scores(texts, self.idf, self.weights) + self.bias, [len(POINTS)])
        blended: Vectors = logits + _NGRAM_SHARE * (points - logits)
        first, second = blended[:, _OPPOSITES[:, 0]], blended[:, _OPPOSITES[:, 1]]
        odds = _OPPOSITES_SHARE * (first - second) + opposites
        for side, sign in enumerate([1, -1]):
            blended[:, _OPPOSITES[:, side]] = np.logaddexp(first, second) + special.log_expit(sign * odds)
        return blended
