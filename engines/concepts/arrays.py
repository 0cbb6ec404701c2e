"""Small operations on matrices with a row, or a row and a column, for each concept."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.common.arrays import Floats


def standardise(values: NDArray[Any]) -> Floats:
    """z = (x − mean) / standard deviation, so that signals compare across courses. A constant becomes 0."""
    centred = values.astype(np.float32) - (values.mean(dtype=np.float32) if values.size else 0)
    spread = centred.std() if values.size else 0
    return centred / spread if spread > 1e-4 else np.zeros_like(centred)


def differences(values: Floats) -> Floats:
    """D[a, b] = values[a] − values[b]."""
    return values[:, None] - values


def cosine_similarities(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
    return scaled @ scaled.T


def double_centred(closeness: Floats) -> Floats:
    """S[a, b] − mean of row a − mean of row b + overall mean, standardised. The diagonal is left out.

    It shows how much closer two concepts are than either usually is to others.
    """
    others = closeness.astype(np.float32)
    np.fill_diagonal(others, 0)
    means = others.sum(axis=1) / max(len(others) - 1, 1)
    others += means.mean() - means - means[:, None]
    np.fill_diagonal(others, 0)
    return standardise(others)
