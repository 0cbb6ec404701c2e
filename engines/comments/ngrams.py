"""TF-IDF of character n-grams: the exact wording, in any script, which a sentence vector blurs.

    weight = (1 + log count) · idf, with each text's row then scaled to length 1

N-grams are hashed into 2^17 columns (the hashing trick). The shipped weights are indexed by this hash, so it must not
change without retraining.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from engines.text.adapter import Vectors

HASH_BITS = 17
_MAX_N = 5
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def ngram_counts(texts: Sequence[str]) -> sparse.csr_array:
    """A row for each text, with 1 + log(count) of its hashed 1- to 5-grams. It takes 150 bytes a character."""
    padded = [f" {text} " for text in texts]
    ends = np.cumsum([0, *map(len, padded)])
    code_points = np.frombuffer(("".join(padded) + " " * _MAX_N).encode("utf-32-le"), np.uint32).astype(np.uint64)
    characters_left = np.repeat(ends[1:], np.diff(ends)) - np.arange(ends[-1])
    buckets = np.empty((ends[-1], _MAX_N), np.int32)
    rolling = np.zeros(ends[-1], np.uint64)
    for size in range(_MAX_N):
        rolling = (rolling + code_points[size : size + ends[-1]]) * _HASH_MULTIPLIER
        buckets[:, size] = rolling >> np.uint64(64 - HASH_BITS)
    inside = (characters_left[:, None] > np.arange(_MAX_N)).astype(np.float32)
    counts = sparse.csr_array((inside.ravel(), buckets.ravel(), ends * _MAX_N), shape=(len(texts), 2**HASH_BITS))
    counts.sum_duplicates()
    counts.eliminate_zeros()
    counts.data = 1 + np.log(counts.data)
    return counts


def ngram_features(texts: Sequence[str], idf: Vectors) -> sparse.csr_array:
    """TF-IDF rows of length 1."""
    features = ngram_counts(texts)
    features.data *= idf[features.indices]
    lengths = np.sqrt(np.add.reduceat(features.data**2, features.indptr[:-1]))
    features.data /= np.repeat(lengths, np.diff(features.indptr))
    return features


def ngram_scores(texts: Sequence[str], idf: Vectors, weights: Vectors) -> Vectors:
    """`gram_features @ weights`, in bounded memory."""
    scores = np.empty((len(texts), weights.shape[1]), np.float32)
    chunks = np.cumsum([len(text) for text in texts], dtype=np.int64) // 200_000
    for rows in np.split(np.arange(len(texts)), np.flatnonzero(np.diff(chunks)) + 1):
        scores[rows] = ngram_features([texts[row] for row in rows], idf) @ weights
    return scores
