"""Signals from the concepts' names alone: how basic each is, and how alike two are."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from engines.common.arrays import Floats
from engines.concepts.arrays import cosine_similarities, differences, double_centred, standardise
from engines.concepts.corpus import ARTICLES, split_words
from engines.concepts.mentions import without_qualifier
from engines.progress import Progress, silent
from engines.text.encoder import shared_encoder
from engines.text.language import COMMONEST, RAREST, Language, is_han, plain


def name_vectors(names: Sequence[str], progress: Progress = silent) -> Floats:
    return shared_encoder(progress=progress).encode([plain(without_qualifier(name)) for name in names], progress)


class NameSignals:
    def __init__(self, names: Sequence[str], vectors: Floats, language: Language, basic: Floats | None) -> None:
        """`basic` points from advanced names to basic ones. Without it, no signal depends on the vectors."""
        words = [[plain(word) for word in split_words(without_qualifier(name))] for name in names]
        commonness = [[language.commonness(word) for word in name] or [RAREST] for name in words]
        shared = _shared_parts(words, language)
        size = np.maximum(shared.diagonal(), 1)
        self.in_name = (shared == size[:, None]) & (size[:, None] < size)
        # The Jaccard index of the names' stems.
        self._overlap = shared / (size[:, None] + size - shared)
        self.meanings = cosine_similarities(vectors - vectors.mean(axis=0))
        self._uses_vectors = basic is not None
        along, central = (
            np.zeros((2, len(names))) if basic is None else (vectors @ basic, vectors @ vectors.mean(axis=0))
        )
        self.concept_features = {
            "basic": standardise(along),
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
            "meanings": double_centred(self.meanings) * self._uses_vectors,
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
            for place, word in enumerate(words)
            # The first word of "for loop" tells it from "loop".
            if not language.is_function_word(word) or (place == 0 and word not in ARTICLES)
            for part in (word if is_han(word) else [language.stem(word)])
        }
    ]
    has = csr_array((np.ones(len(cells), np.float32), np.array(cells, int).reshape(-1, 2).T), (len(names), len(parts)))
    shared: Floats = (has @ has.T).toarray()
    return shared
