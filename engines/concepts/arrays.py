"""Small operations on tables with a row, or a row and a column, for each concept."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]


def standard(values: NDArray[Any]) -> Floats:
    """Mean 0 and spread 1, so that signals mean the same in a short course and a long one. A constant becomes 0."""
    centred = values.astype(np.float32) - (values.mean(dtype=np.float32) if values.size else 0)
    spread = centred.std() if values.size else 0
    return centred / spread if spread > 1e-4 else np.zeros_like(centred)


def ranks(values: NDArray[Any]) -> Floats:
    """From 0 to 1. Equal values share the middle of their range."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / (2 * max(len(values), 1))


def lead(values: Floats) -> Floats:
    """By how much the row's concept exceeds the column's."""
    return values[:, None] - values


def cosines(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
    return scaled @ scaled.T


def affinity(closeness: Floats) -> Floats:
    """How much closer two concepts are than either usually is to others, in standard units."""
    others = closeness.astype(np.float32)
    np.fill_diagonal(others, 0)
    usual = others.sum(axis=1) / max(len(others) - 1, 1)
    others += usual.mean() - usual - usual[:, None]
    np.fill_diagonal(others, 0)
    return standard(others)


def chance(log_odds: Floats) -> Floats:
    probability: Floats = 0.5 + 0.5 * np.tanh(log_odds / 2)
    return probability
