"""What was computed from the material, in a form that can be stored. Answers are applied to it afterwards."""

import json
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from engines.common.arrays import Flags, Floats, Ints
from engines.concepts.passages import Passages
from engines.concepts.prior import PRIOR_INTERCEPT, PRIOR_WEIGHTS
from engines.concepts.records import core_size

FORMAT = 3
"""Goes up whenever what an analysis holds, or means, changes. Format 1 knew no atlas, and is still read."""

_STORED_AS = {
    "mention_counts": "mentions",
    "pair_features": "opinions",
    "concept_features": "traits",
    "kernel": "likeness",
    "ppmi": "association",
    "document_counts": "counts",
    "document_order": "schedule",
    "hypercprl_log_odds": "hypercprl",
    "passages.by_concept": "passages.naming",
    "passages.concept_bounds": "passages.naming_bounds",
}
"""The key in the stored bytes of each field whose name differs from it."""
_FIELD_OF = {key: name for name, key in _STORED_AS.items()}


class StaleAnalysis(Exception):
    """The bytes are not an analysis of this version. Build it again from the material."""


@dataclass(frozen=True)
class Analysis:
    concepts: list[str]
    documents: list[str]
    passages: Passages
    mention_counts: Ints
    pair_features: Floats
    """A matrix for each entry of PRIOR_WEIGHTS, with a row for the prerequisite and a column for the concept."""
    concept_features: Floats
    """A row of standardised features for each concept."""
    kernel: Floats
    """The similarity of each two concepts, which sets how far an answer on one carries over to the other."""
    vectors: Floats
    ppmi: Floats
    """Positive pointwise mutual information in sliding windows."""
    document_counts: Ints
    """Rows of (concept, document, mentions)."""
    document_order: Floats
    """Each document's course and position."""
    hypercprl_log_odds: Floats
    """Of every pair. Empty until that method has been trained."""
    importance: Floats
    is_found: Flags
    """Whether the engine found each concept, and no person listed it."""
    is_lesson: Flags
    """Whether the course teaches each concept, and it is no background, broad word or repeat."""
    firm_chains: Floats
    """For each pair, the strength of the atlas's shortest chain that has no loose link."""
    subjects: list[str]
    """The titles of the atlas's subjects that the course is about."""

    @cached_property
    def index(self) -> dict[str, int]:
        """Each concept's row in the arrays."""
        return {name: number for number, name in enumerate(self.concepts)}

    @cached_property
    def prior_log_odds(self) -> Floats:
        """The log-odds of every pair before any answer."""
        return self.weighted_sum(np.array(list(PRIOR_WEIGHTS.values()))) + PRIOR_INTERCEPT

    @cached_property
    def ranks(self) -> Ints:
        """0 for the most important concept, then 1, and so on."""
        return np.argsort(np.argsort(-self.importance, kind="stable"))

    @property
    def is_core(self) -> Flags:
        return self.ranks < core_size(len(self.concepts))

    def pair_feature(self, name: str) -> Floats:
        feature: Floats = self._pair_features_float32[list(PRIOR_WEIGHTS).index(name)]
        return feature

    def weighted_sum(self, weights: Floats) -> Floats:
        """Of the pair features, for every pair."""
        total: Floats = np.tensordot(weights.astype(np.float32), self._pair_features_float32, 1)
        return total

    @cached_property
    def _pair_features_float32(self) -> Floats:
        return self.pair_features.astype(np.float32)

    def to_bytes(self) -> bytes:
        """In the safetensors format. It holds the sentences that name a concept, hidden documents' included."""
        header = json.dumps(
            {"format": FORMAT, "concepts": self.concepts, "documents": self.documents, "subjects": self.subjects}
        )
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays |= {f"passages.{name}": value for name, value in vars(self.passages).items()}
        arrays["header"] = np.frombuffer(header.encode(), np.uint8)
        stored = {_STORED_AS.get(name, name): each for name, each in arrays.items() if isinstance(each, np.ndarray)}
        return save({key: np.ascontiguousarray(each) for key, each in stored.items()})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Analysis":
        try:
            arrays = {_FIELD_OF.get(key, key): each for key, each in load(data).items()}
            header = json.loads(arrays.pop("header").tobytes())
        except (SafetensorError, KeyError, ValueError) as error:
            raise StaleAnalysis from error
        if header["format"] == 1:
            features = arrays["pair_features"]
            arrays["pair_features"] = np.pad(features, [(0, len(PRIOR_WEIGHTS) - len(features)), (0, 0), (0, 0)])
            arrays["importance"] = np.log1p(arrays["mention_counts"])
            arrays["is_found"] = arrays["is_lesson"] = np.zeros(len(header["concepts"]), bool)
            arrays["firm_chains"] = np.zeros_like(features[0])
        elif header["format"] != FORMAT:
            raise StaleAnalysis
        passages = Passages(**{field.name: arrays.pop(f"passages.{field.name}") for field in fields(Passages)})
        return cls(header["concepts"], header["documents"], passages, subjects=header.get("subjects", []), **arrays)
