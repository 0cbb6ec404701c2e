"""The array types, and ranking."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]


def ranks(values: NDArray[Any]) -> Floats:
    """From 0 to 1. Equal values share the middle of their range."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / (2 * max(len(values), 1))
