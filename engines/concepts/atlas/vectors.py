"""The encoder's vectors for the atlas's names. Those of the shipped subjects ship too, since encoding them is slow."""

from functools import lru_cache

import numpy as np
from safetensors.numpy import load_file, save

from engines.common.arrays import Floats
from engines.concepts.atlas.graph import Atlas
from engines.concepts.corpus import hashes
from engines.concepts.name_signals import name_vectors
from engines.concepts.prior import WEIGHTS
from engines.text.encoder import unit

_FILE = WEIGHTS / "atlas.safetensors"


@lru_cache(maxsize=1)
def entry_vectors(atlas: Atlas) -> Floats:
    """A unit vector for each entry. Only the names that the shipped file lacks are encoded."""
    stored, names = load_file(_FILE), [entry.name for entry in atlas.entries]
    keys = hashes(names)
    rows = np.minimum(stored["keys"].searchsorted(keys), len(stored["keys"]) - 1)
    vectors = unit(stored["vectors"][rows].astype(np.float32))
    missing = np.flatnonzero(stored["keys"][rows] != keys)
    vectors[missing] = name_vectors([names[each] for each in missing])
    return vectors


def store_vectors(atlas: Atlas) -> None:
    names = [entry.name for entry in atlas.entries]
    keys, first = np.unique(hashes(names), return_index=True)
    vectors = name_vectors([names[each] for each in first])
    # They are unit vectors, so each can take the whole range of a byte.
    rounded = np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
    _FILE.write_bytes(save({"keys": keys, "vectors": rounded}))
    entry_vectors.cache_clear()
