"""The wording half of the shipped model: logistic regression on character n-grams."""

from collections.abc import Sequence

import numpy as np

from engines.comments.cleaning import for_model
from engines.comments.grams import BITS, gram_counts, gram_features
from engines.comments.logistic import fit_logistic
from engines.text.adapter import Vectors
from training.comments.rows import Row

_FREEDOM = 3.0


def fit_wording(rows: Sequence[Row], outputs: Sequence[str]) -> tuple[Vectors, Vectors, Vectors]:
    """Each n-gram's rarity, its weight for each output, and each output's bias."""
    texts = [for_model(row.text) for row in rows]
    rarity = (1 + np.log((1 + len(texts)) / (1 + np.bincount(gram_counts(texts).indices, minlength=2**BITS)))).astype(
        np.float32
    )
    features = gram_features(texts, rarity) * _FREEDOM
    sources = np.unique([row.source for row in rows], return_inverse=True)[1]
    weights, biases = [], []
    for output in outputs:
        targets = np.array([row.target(output) for row in rows])
        known = np.flatnonzero(~np.isnan(targets))
        targets, source = targets[known], sources[known]
        # Within each source the rarer answer counts for more, or the style of a source would predict the label.
        rate = (np.bincount(source, targets) / np.maximum(np.bincount(source), 1))[source]
        weight = 1 + targets * (np.sqrt(np.clip((1 - rate) / np.maximum(rate, 1e-3), 1, 30)) - 1)
        grams, bias = fit_logistic([features[known], np.full((len(known), 1), 10.0)], targets, weight=weight)
        weights.append(grams * _FREEDOM)
        biases.append(10 * bias[0])
    return rarity, np.array(weights, np.float32).T, np.array(biases, np.float32)
