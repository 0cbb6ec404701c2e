"""Small operations on matrices with a row, or a row and a column, for each concept."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]


def standardise(values: NDArray[Any]) -> Floats:
    """z = (x − mean) / standard deviation, so that signals compare across courses. A constant becomes 0."""
    centred = values.astype(np.float32) - (values.mean(dtype=np.float32) if values.size else 0)
    spread = centred.std() if values.size else 0
    return centred / spread if spread > 1e-4 else np.zeros_like(centred)


def ranks(values: NDArray[Any]) -> Floats:
    """From 0 to 1. Equal values share the middle of their range."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / (2 * max(len(values), 1))


def differences(values: Floats) -> Floats:
    """D[a, b] = values[a] − values[b]."""
    return values[:, None] - values


def cosine_similarities(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
    return scaled @ scaled.T


def double_centred(closeness: Floats) -> Floats:
    """S[a, b] − mean of row a − mean of row b + overall mean, standardised. The diagonal is left out.

    It shows how much closer two concepts are than either meansly is to others.
    """
    others = closeness.astype(np.float32)
    np.fill_diagonal(others, 0)
    means = others.sum(axis=1) / max(len(others) - 1, 1)
    others += means.mean() - means - means[:, None]
    np.fill_diagonal(others, 0)
    return standardise(others)
