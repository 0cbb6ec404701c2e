"""All that was learned from the material, in a form that can be stored. Answers are applied to it afterwards."""

import json
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from engines.concepts.arrays import Floats, Ints
from engines.concepts.lessons import Passages
from engines.concepts.prior import BASE_RATE, BLEND

FORMAT = 1
"""Raised whenever what a study holds, or means, changes."""


class StaleStudy(Exception):
    """The bytes are not a study of this version. Build it again from the material."""


@dataclass(frozen=True)
class Study:
    concepts: list[str]
    documents: list[str]
    passages: Passages
    mentions: Ints
    opinions: Floats
    """A table for each entry of BLEND, with a row for the prerequisite and a column for the concept."""
    traits: Floats
    likeness: Floats
    """How far an answer on one concept carries over to another."""
    vectors: Floats
    association: Floats
    """Positive pointwise mutual information in sliding windows."""
    counts: Ints
    """Rows of (concept, document, mentions)."""
    schedule: Floats
    """Each document's course and position."""
    hypercprl: Floats
    """That method's log-odds for every pair, or empty until it has been trained."""

    @cached_property
    def number(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.concepts)}

    @cached_property
    def prior(self) -> Floats:
        """The log-odds of every pair before any answer."""
        return self.weighted(np.array(list(BLEND.values()))) + BASE_RATE

    def weighted(self, weights: Floats) -> Floats:
        total: Floats = np.tensordot(weights.astype(np.float32), self._opinions, 1)
        return total

    @cached_property
    def _opinions(self) -> Floats:
        return self.opinions.astype(np.float32)

    def to_bytes(self) -> bytes:
        """In the safetensors format. It holds the sentences that name a concept, hidden documents' included."""
        header = json.dumps({"format": FORMAT, "concepts": self.concepts, "documents": self.documents})
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays |= {f"passages.{name}": value for name, value in vars(self.passages).items()}
        arrays["header"] = np.frombuffer(header.encode(), np.uint8)
        return save({name: np.ascontiguousarray(each) for name, each in arrays.items() if isinstance(each, np.ndarray)})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Study":
        try:
            arrays = load(data)
            header = json.loads(arrays.pop("header").tobytes())
        except (SafetensorError, KeyError, ValueError) as error:
            raise StaleStudy from error
        if header["format"] != FORMAT:
            raise StaleStudy
        passages = Passages(**{field.name: arrays.pop(f"passages.{field.name}") for field in fields(Passages)})
        return cls(header["concepts"], header["documents"], passages, **arrays)
