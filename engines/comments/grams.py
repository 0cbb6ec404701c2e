"""Character n-grams: the exact wording, in any script, which a sentence vector blurs."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from engines.text.adapter import Vectors

BITS = 17
_LONGEST = 5
_MIX = np.uint64(0x9E3779B97F4A7C15)


def gram_counts(texts: Sequence[str]) -> sparse.csr_array:
    """A row for each text, with 1 + log(count) of its hashed 1- to 5-grams. It takes 150 bytes a character."""
    padded = [f" {text} " for text in texts]
    ends = np.cumsum([0, *map(len, padded)])
    letters = np.frombuffer(("".join(padded) + " " * _LONGEST).encode("utf-32-le"), np.uint32).astype(np.uint64)
    room = np.repeat(ends[1:], np.diff(ends)) - np.arange(ends[-1])
    buckets = np.empty((ends[-1], _LONGEST), np.int32)
    rolling = np.zeros(ends[-1], np.uint64)
    for size in range(_LONGEST):
        rolling = (rolling + letters[size : size + ends[-1]]) * _MIX
        buckets[:, size] = rolling >> np.uint64(64 - BITS)
    inside = (room[:, None] > np.arange(_LONGEST)).astype(np.float32)
    counts = sparse.csr_array((inside.ravel(), buckets.ravel(), ends * _LONGEST), shape=(len(texts), 2**BITS))
    counts.sum_duplicates()
    counts.eliminate_zeros()
    counts.data = 1 + np.log(counts.data)
    return counts


def gram_features(texts: Sequence[str], rarity: Vectors) -> sparse.csr_array:
    """TF-IDF rows of length 1."""
    features = gram_counts(texts)
    features.data *= rarity[features.indices]
    lengths = np.sqrt(np.add.reduceat(features.data**2, features.indptr[:-1]))
    features.data /= np.repeat(lengths, np.diff(features.indptr))
    return features


def gram_scores(texts: Sequence[str], rarity: Vectors, weights: Vectors) -> Vectors:
    """`gram_features @ weights`, in bounded memory."""
    scores = np.empty((len(texts), weights.shape[1]), np.float32)
    lots = np.cumsum([len(text) for text in texts], dtype=np.int64) // 200_000
    for rows in np.split(np.arange(len(texts)), np.flatnonzero(np.diff(lots)) + 1):
        scores[rows] = gram_features([texts[row] for row in rows], rarity) @ weights
    return scores
