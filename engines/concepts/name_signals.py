"""Signals from the concepts' names alone: how basic each is, and how similar names relate in other courses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from engines.concepts.arrays import Floats, cosine_similarities, differences, double_centred, standardise
from engines.concepts.corpus import split_words
from engines.concepts.mentions import without_qualifier
from engines.progress import Progress, silent
from engines.text.encoder import shared_encoder
from engines.text.language import COMMONEST, RAREST, Language, is_han, plain

_INVERSE_TEMPERATURE = 10


def name_vectors(names: Sequence[str], progress: Progress = silent) -> Floats:
    return shared_encoder(progress=progress).encode([plain(without_qualifier(name)) for name in names], progress)


def gaussian_kernel(vectors: Floats, others: Floats) -> Floats:
    """exp(−‖u − v‖²), which for unit vectors is exp(2 (u · v − 1))."""
    return np.exp(2 * (vectors @ others.T - 1))


@dataclass(frozen=True)
class ReferenceGraph:
    """The concepts of the training courses, as vectors, and the prerequisites among them."""

    vectors: Floats
    basic: Floats
    """The dual coefficients of a kernel ridge regression that predicts how basic a concept is."""
    leads_to: csr_array


class NameSignals:
    def __init__(
        self, names: Sequence[str], vectors: Floats, language: Language, reference: ReferenceGraph | None
    ) -> None:
        """Without a reference graph, which is valid only for its own encoder, no signal depends on the vectors."""
        words = [[plain(word) for word in split_words(without_qualifier(name))] for name in names]
        commonness = [[language.commonness(word) for word in name] or [RAREST] for name in words]
        shared = _shared_parts(words, language)
        size = np.maximum(shared.diagonal(), 1)
        self.in_name = (shared == size[:, None]) & (size[:, None] < size)
        # The Jaccard index of the names' stems.
        self._overlap = shared / (size[:, None] + size - shared)
        self.meanings = cosine_similarities(vectors - vectors.mean(axis=0))
        self._has_reference = reference is not None
        self._reference_log_strength = np.zeros_like(self.meanings)
        basic = central = np.zeros(len(names))
        if reference:
            basic, central = (
                gaussian_kernel(vectors, reference.vectors) @ reference.basic,
                vectors @ vectors.mean(axis=0),
            )
            # ln(A L Aᵀ): L holds the reference graph's links, and A is a softmax over similarity to its concepts.
            attention = np.exp(_INVERSE_TEMPERATURE * (vectors @ reference.vectors.T - 1))
            attention /= attention.sum(axis=1, keepdims=True)
            self._reference_log_strength = np.log(attention @ (reference.leads_to @ attention.T) + 1e-9)
        self.concept_features = {
            "basic": standardise(basic),
            "central": standardise(central),
            "everyday": standardise(np.array([sum(each) - COMMONEST * len(each) for each in commonness])),
            "rarest_word": standardise(np.array([min(each) for each in commonness])),
            "in_names": standardise(np.log1p(self.in_name.sum(axis=1))),
        }

    def signals(self) -> dict[str, Floats]:
        """By their keys in the shipped weights. Each has a row for the prerequisite and a column for the concept."""
        return {
            **{name: differences(values) for name, values in self.concept_features.items()},
            **{
                f"both_{name}": self.concept_features[name][:, None] + self.concept_features[name]
                for name in ("basic", "central")
            },
            "first_elsewhere": standardise(self._reference_log_strength - self._reference_log_strength.T),
            "linked_elsewhere": double_centred(self._reference_log_strength + self._reference_log_strength.T),
            "meanings": double_centred(self.meanings) * self._has_reference,
            "overlap": double_centred(self._overlap),
            "in_name": self.in_name.astype(np.float32) - self.in_name.T,
        }


def _shared_parts(names: list[list[str]], language: Language) -> Floats:
    """How many stems each two names share. A Chinese word's parts are its characters."""
    parts: dict[str, int] = {}
    cells = [
        (row, parts.setdefault(part, len(parts)))
        for row, words in enumerate(names)
        for part in {
            part
            for word in words
            if not language.is_function_word(word)
            for part in (word if is_han(word) else [language.stem(word)])
        }
    ]
    has = csr_array((np.ones(len(cells), np.float32), np.array(cells, int).reshape(-1, 2).T), (len(names), len(parts)))
    shared: Floats = (has @ has.T).toarray()
    return shared
