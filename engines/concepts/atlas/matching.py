"""Which of the atlas's subjects a course is about, and which entries its names stand for.

The subjects are a mixture, fitted by expectation maximisation. Each atlas term in the material is evidence of weight
specificity · √uses, which is shared among the subjects that have the term in proportion to their mass m. Then

    relevance of a subject = min(1, m / max(_OF_MAIN_SUBJECT · the greatest m, _OF_TEXT · √words))

English and Chinese names are matched by spelling. Other languages, and names that the atlas spells otherwise, are
matched by the cosine of their vectors.
"""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from scipy.sparse import csr_array

from engines.common.arrays import Flags, Floats
from engines.concepts.atlas.graph import Atlas, is_acronym, name_keys
from engines.concepts.corpus import Corpus, split_words
from engines.concepts.mentions import without_qualifier
from engines.concepts.records import Concept
from engines.text.language import COMMONEST, Language, plain

ATLAS_LANGUAGES = ("en", "zh")
MAX_TERM_WORDS = 6
_OF_MAIN_SUBJECT, _OF_TEXT = 0.35, 0.25
_RELEVANT, _MAIN = 0.3, 0.8
_MIN_TERMS = 3
"""Fewer specific terms than this are chance, however often they are used."""
_USES_OF_A_LISTED_NAME, _WORDS_OF_A_LISTED_NAME = 4, 10
_EVERYDAY, _SPECIFIC = 2.3, 4.3
"""In powers of ten below the commonest word: "tree" is everyday, and "binary tree" is specific."""
_SIMILAR, _SAME = 0.82, 0.95
"""Between these cosines, the confidence that two names mean the same rises from 0 to 1."""
_SUBJECT_BONUS = 0.15
"""What an entry of a relevant subject gains, as a cosine."""
_NEIGHBOURS, _INVERSE_TEMPERATURE = 24, 10
_SHARE_OF_SENSES = 0.7


class CourseAtlas:
    """The atlas, as it bears on one course."""

    def __init__(
        self, atlas: Atlas, entry_vectors: Floats | None, corpus: Corpus, names: Sequence[Concept], vectors: Floats
    ) -> None:
        """`names` are concepts or likely ones. Without `entry_vectors`, only spellings are matched."""
        self.atlas, self._entry_vectors, self._corpus = atlas, entry_vectors, corpus
        self.specificity = cache(partial(_specificity, corpus.language))
        self._is_spelled = corpus.language.code in ATLAS_LANGUAGES
        terms = self._terms_in_text() if self._is_spelled else []
        terms += [
            (entries, self.specificity(concept.name), _USES_OF_A_LISTED_NAME)
            for concept, entries in zip(
                names, self._spelled(names) if self._is_spelled else self._translated(vectors), strict=True
            )
            if entries
        ]
        self.relevance = self._fit_mixture(
            terms, len(corpus.token) * self._is_spelled + _WORDS_OF_A_LISTED_NAME * len(names)
        )
        """From 0 to 1, for each subject."""

    @property
    def prominence(self) -> Floats:
        """Relevance, but lower for a subject that the course only draws on."""
        prominence: Floats = self.relevance * (self._mass / max(self._mass.max(), 1)) ** 0.5
        return prominence

    @property
    def is_main(self) -> Flags:
        """For each subject. A course may have several main ones."""
        is_main: Flags = self._mass >= _MAIN * self._mass.max()
        return is_main

    @property
    def subjects(self) -> list[str]:
        """The titles of the subjects that the course is about, the main one first."""
        return [self.atlas.titles[each][0] for each in np.argsort(-self._mass) if self.relevance[each] >= 0.75]

    def senses(self, concepts: Sequence[Concept], vectors: Floats) -> tuple[csr_array, Floats]:
        """The confidence that each name stands for each entry, and its cosine with the nearest relevant entry."""
        relevance = self.relevance[self.atlas.subject]
        nearest, closeness = np.zeros(len(concepts), np.intp), np.zeros(len(concepts))
        if self._entry_vectors is not None and (relevant := np.flatnonzero(relevance >= _RELEVANT)).size:
            cosines = vectors @ self._entry_vectors[relevant].T
            nearest, closeness = relevant[(cosines + 0.02 * relevance[relevant]).argmax(axis=1)], cosines.max(axis=1)
        by_vector = np.clip((closeness - _SIMILAR) / (_SAME - _SIMILAR), 0, 1) * np.sqrt(relevance[nearest])
        # In the atlas's own languages, a name that is spelled otherwise is more often a relative than a synonym.
        by_vector *= 0.4 if self._is_spelled else 0.9
        cells = []
        for row, (concept, entries) in enumerate(zip(concepts, self._spelled(concepts), strict=True)):
            if entries:
                # A specific name means the same in any course. An everyday word needs its subject.
                fits = relevance[entries]
                confidence = max(fits.max() ** 0.5, 0.9 * self.specificity(concept.name) ** 2)
                sure = confidence * (fits + 0.05) / (fits.max() + 0.05)
                cells += [(row, entry, value) for entry, value in zip(entries, sure.tolist(), strict=True)]
            elif by_vector[row]:
                cells.append((row, nearest[row], by_vector[row]))
        table = np.array(cells, np.float32).reshape(-1, 3).T
        return csr_array((table[2], table[:2].astype(np.intp)), shape=(len(concepts), len(relevance))), closeness

    def neighbours(self, concepts: Sequence[Concept], vectors: Floats, senses: csr_array) -> csr_array:
        """Weights over the entries that sum to 1 for each name: on its senses, and on the nearest vectors.

        A subject's own title, such as "linear algebra", stands for all its core entries too.
        """
        atlas, titles = self.atlas, name_keys([titles[0] for titles in self.atlas.titles])
        is_title = csr_array(name_keys([without_qualifier(each.name) for each in concepts])[:, None] == titles)
        own = csr_array(_shares(is_title[:, atlas.subject] * atlas.is_core) + senses)
        share = _SHARE_OF_SENSES * np.minimum(own.sum(axis=1), 1)[:, None]
        if self._entry_vectors is None:
            return csr_array(_shares(own) * share)
        scores = vectors @ self._entry_vectors.T
        scores += _SUBJECT_BONUS * self.relevance[atlas.subject].astype(np.float32)
        nearest = np.argpartition(scores, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS:]
        weights = np.exp(_INVERSE_TEMPERATURE * np.take_along_axis(scores, nearest, axis=1))
        near = csr_array((weights.ravel(), nearest.ravel(), np.arange(len(scores) + 1) * _NEIGHBOURS), scores.shape)
        return csr_array(_shares(own) * share + _shares(near) * (1 - share))

    def _spelled(self, concepts: Sequence[Concept]) -> list[list[int]]:
        """The entries that have each concept's name or, failing that, one of its aliases."""
        forms = [(without_qualifier(concept.name), *concept.aliases) for concept in concepts]
        keys = iter(name_keys([form for each in forms for form in each if self._is_spelled]))
        found = []
        for spellings in forms:
            options = [self.atlas.spellings(key, is_acronym(form)) for form, key in zip(spellings, keys, strict=False)]
            found.append(sorted({int(self.atlas.owner[each]) for each in next(filter(None, options), ())}))
        return found

    def _translated(self, vectors: Floats) -> list[list[int]]:
        """The entries whose vectors are all but each name's."""
        if self._entry_vectors is None:
            return [[] for _ in vectors]
        cosines = vectors @ self._entry_vectors.T
        least = np.maximum((_SIMILAR + _SAME) / 2, cosines.max(axis=1) - 0.02)
        return [np.flatnonzero(row >= each).tolist() for row, each in zip(cosines, least, strict=True)]

    def _terms_in_text(self) -> list[tuple[list[int], float, int]]:
        """The entries, specificity and uses of each atlas term that the material has."""
        corpus, terms = self._corpus, []
        for size, starts, keys in corpus.phrases(MAX_TERM_WORDS):
            found = self.atlas.has(keys) & ~corpus.is_function_word[corpus.token[starts]]
            distinct, first, uses = np.unique(keys[found], return_index=True, return_counts=True)
            for key, start, count in zip(distinct, starts[found][first].tolist(), uses.tolist(), strict=True):
                text = corpus.text(start, start + size - 1)
                if (len(text) > 1 or not text.isascii()) and (spellings := self.atlas.spellings(key, is_acronym(text))):
                    # Many acronyms are shared with other things.
                    specificity = 0.2 if is_acronym(text) else self.specificity(text)
                    terms.append((self.atlas.owner[spellings].tolist(), specificity, count))
        return terms

    def _fit_mixture(self, terms: list[tuple[list[int], float, int]], words: int) -> Floats:
        has = np.zeros((len(terms), len(self.atlas.titles)))
        for row, (entries, _, _) in enumerate(terms):
            has[row, self.atlas.subject[entries]] = 1
        specificity, uses = np.array([term[1:] for term in terms], float).reshape(-1, 2).T
        mass = np.ones(has.shape[1])
        for _ in range(3):
            mass = mass * ((specificity * np.sqrt(uses) / (has @ mass)) @ has)
        self._mass = mass
        enough = np.clip(specificity @ has - _MIN_TERMS + 2, 0, 2) / 2
        relevance: Floats = enough * np.minimum(1, mass / max(_OF_MAIN_SUBJECT * mass.max(), _OF_TEXT * words**0.5, 1))
        return relevance


def _specificity(language: Language, name: str) -> float:
    """From near 0 for an everyday word to 1 for a name that only its subject uses."""
    commonness = [language.commonness(plain(word)) for word in split_words(name)]
    # Even two common words, as in "union find", are rare together.
    rarity = sum(COMMONEST - each for each in commonness) + len(commonness) - 1
    return min(max((rarity - _EVERYDAY) / (_SPECIFIC - _EVERYDAY), 0.05), 1)


def _shares(weights: csr_array) -> csr_array:
    return csr_array(weights / np.maximum(weights.sum(axis=1), 1e-30)[:, None])
