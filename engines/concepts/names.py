"""What the names alone show: how basic each concept sounds, and how concepts with such names relate elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from engines.concepts.arrays import Floats, affinity, cosines, lead, standard
from engines.concepts.corpus import written_words
from engines.concepts.mentions import bare
from engines.progress import Progress, silent
from engines.text.encoder import shared_encoder
from engines.text.language import COMMONEST, RAREST, Language, is_han, plain

_SHARPNESS = 10


def name_vectors(names: Sequence[str], progress: Progress = silent) -> Floats:
    return shared_encoder(progress=progress).encode([plain(bare(name)) for name in names], progress)


def resemblance(vectors: Floats, others: Floats) -> Floats:
    """A Gaussian kernel between unit vectors."""
    return np.exp(2 * (vectors @ others.T - 1))


@dataclass(frozen=True)
class Atlas:
    """Concepts of other courses, as vectors, and what is known of them."""

    vectors: Floats
    basic: Floats
    """Kernel weights that give how basic a concept is."""
    leads_to: csr_array


class Names:
    def __init__(self, names: Sequence[str], vectors: Floats, language: Language, atlas: Atlas | None) -> None:
        """Without an atlas, which holds only for its own encoder, no signal depends on the vectors."""
        words = [[plain(word) for word in written_words(bare(name))] for name in names]
        commonness = [[language.commonness(word) for word in name] or [RAREST] for name in words]
        shared = _shared_parts(words, language)
        size = np.maximum(shared.diagonal(), 1)
        self.in_name = (shared == size[:, None]) & (size[:, None] < size)
        self._overlap = shared / (size[:, None] + size - shared)
        self.meanings = cosines(vectors - vectors.mean(axis=0))
        self._known = atlas is not None
        self._elsewhere = np.zeros_like(self.meanings)
        basic = central = np.zeros(len(names))
        if atlas:
            basic, central = resemblance(vectors, atlas.vectors) @ atlas.basic, vectors @ vectors.mean(axis=0)
            like = np.exp(_SHARPNESS * (vectors @ atlas.vectors.T - 1))
            like /= like.sum(axis=1, keepdims=True)
            self._elsewhere = np.log(like @ (atlas.leads_to @ like.T) + 1e-9)
        self.traits = {
            "basic": standard(basic),
            "central": standard(central),
            "everyday": standard(np.array([sum(each) - COMMONEST * len(each) for each in commonness])),
            "rarest_word": standard(np.array([min(each) for each in commonness])),
            "in_names": standard(np.log1p(self.in_name.sum(axis=1))),
        }

    def signals(self) -> dict[str, Floats]:
        """Each has a row for the prerequisite and a column for the concept."""
        return {
            **{name: lead(values) for name, values in self.traits.items()},
            **{f"both_{name}": self.traits[name][:, None] + self.traits[name] for name in ("basic", "central")},
            "first_elsewhere": standard(self._elsewhere - self._elsewhere.T),
            "linked_elsewhere": affinity(self._elsewhere + self._elsewhere.T),
            "meanings": affinity(self.meanings) * self._known,
            "overlap": affinity(self._overlap),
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
