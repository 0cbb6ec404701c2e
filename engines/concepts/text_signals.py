"""Signals from the material: when and how widely each concept is named, and which concepts occur together."""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array

from engines.common.arrays import Floats, Ints, ranks
from engines.concepts.arrays import cosine_similarities, differences, double_centred, standardise
from engines.concepts.corpus import Corpus
from engines.concepts.cues import Cues
from engines.concepts.mentions import Mentions

_CONTEXT_WORDS = 30
_DEFINITION_WORDS = 40
_MAX_CONTEXTS = 200
_TOPICS = 24
_NEAR = 0.05
"""As a share of the course."""
_MAX_COURSES = 50


class TextSignals:
    def __init__(self, corpus: Corpus, mentions: Mentions, concepts: int) -> None:
        document = corpus.document[mentions.first]
        self.counts = mentions.count_matrix(concepts, document, len(corpus.documents))
        starts, durations = _document_times(corpus)
        time = (
            starts[document]
            + durations[document]
            * (mentions.first - corpus.document_start[document])
            / corpus.document_length[document]
        )
        uses = np.bincount(mentions.concept, minlength=concepts)
        spread = np.diff(self.counts.indptr)
        # Of each concept's mentions in order of time, the first and the one a fifth of the way along.
        times, before = np.append(time[np.lexsort((time, mentions.concept))], 0), np.cumsum(uses) - uses
        first, early = (np.where(uses > 0, times[before + skip], 0.5) for skip in (0, uses // 5))
        self.concept_features = {
            "first": -standardise(ranks(first)),
            "early": -standardise(ranks(early)),
            "spread": standardise(np.log1p(spread)),
            "dwelt_on": standardise(np.log((uses + 1) / (spread + 1))),
        }
        weights = self.counts.sqrt()
        middles = starts + durations / 2
        self.topics = cosine_similarities(_lsa_vectors(corpus, mentions, concepts))
        self.documents = cosine_similarities(weights.toarray())
        self.nearness = cosine_similarities(_timelines(weights, corpus, middles))
        sentences = mentions.count_matrix(concepts, corpus.sentence[mentions.first], len(corpus.sentence_start))
        self._in_a_sentence = (sentences @ sentences.T).toarray() > 0
        self._in_definition = _in_definition(corpus, mentions, concepts, early)
        self._introduced = _introduced(weights, corpus, middles)

    def signals(self) -> dict[str, Floats]:
        """By their keys in the shipped weights. Each has a row for the prerequisite and a column for the concept."""
        spread = self.concept_features["spread"]
        return {
            **{name: differences(self.concept_features[name]) for name in ("first", "early", "spread")},
            "introduced": standardise(self._introduced - self._introduced.T),
            "topics": double_centred(self.topics),
            "documents": double_centred(self.documents),
            "nearness": double_centred(self.nearness),
            "sentences": double_centred(self._in_a_sentence.astype(np.float32)),
            "in_definition": self._in_definition,
            "both_spread": spread[:, None] + spread,
        }


def _in_definition(corpus: Corpus, mentions: Mentions, concepts: int, time: Floats) -> Floats:
    """1 where the first sentence that defines the column concept uses the row concept, which came earlier."""
    sentence, sentences = corpus.sentence[mentions.first], len(corpus.sentence_start)
    is_short = np.diff(corpus.sentence_start, append=len(corpus.token))[sentence] <= _DEFINITION_WORDS
    defining = np.flatnonzero(Cues(corpus).defines(mentions.first, mentions.last) & is_short & ~mentions.nested)
    is_first = np.zeros(len(sentence), bool)
    is_first[defining[np.unique(mentions.concept[defining], return_index=True)[1]]] = True
    used, defined = (
        mentions.count_matrix(concepts, sentence, sentences, each) for each in (~mentions.nested, is_first)
    )
    holds: Floats = (((used @ defined.T).toarray() > 0) & (differences(time) < 0)).astype(np.float32)
    return holds


def _document_times(corpus: Corpus) -> tuple[Floats, Floats]:
    """Each document's start and duration, as shares of its course. Documents that share a position last no time."""
    starts, durations = np.zeros((2, len(corpus.documents)))
    for course in np.unique(corpus.course):
        own = corpus.course == course
        _, place, sharing = np.unique(corpus.position[own], return_inverse=True, return_counts=True)
        durations[own] = (sharing[place] == 1) / own.sum()
        starts[own] = ranks(corpus.position[own]) - durations[own] / 2
    return starts, durations


def _largest_courses(corpus: Corpus) -> list[int]:
    return list(np.argsort(-np.bincount(corpus.course), kind="stable")[:_MAX_COURSES])


def _timelines(weights: csr_array, corpus: Corpus, middles: Floats) -> Floats:
    """Each concept's mentions over the time of each course, smoothed with a Laplace kernel."""
    moments = np.linspace(0, 1, round(2 / _NEAR) + 1)
    around = np.exp(-np.abs(middles[:, None] - moments) * 2 / _NEAR).astype(np.float32)
    lines = [weights @ (around * (corpus.course == course)[:, None]) for course in _largest_courses(corpus)]
    return np.hstack([np.zeros((weights.shape[0], 1), np.float32), *lines])


def _introduced(weights: csr_array, corpus: Corpus, middles: Floats) -> Floats:
    """The share of the column concept's use that comes once the row concept has been named."""
    used = weights.toarray()
    known = np.zeros_like(used)
    for course in _largest_courses(corpus):
        own = corpus.course == course
        known[:, own] = np.where(used[:, own] > 0, middles[own], np.inf).min(axis=1, keepdims=True) <= middles[own]
    shares: Floats = (weights @ known.T).T / np.maximum(used.sum(axis=1), 1)
    return shares


def _lsa_vectors(corpus: Corpus, mentions: Mentions, concepts: int) -> Floats:
    """Latent semantic analysis of the words around each concept's mentions.

    X[concept, stem] = ln(1 + count) · IDF, in unit rows. The result is U Σ of X's truncated SVD, found from X Xᵀ.
    """
    step = 1 + np.bincount(mentions.concept, minlength=concepts) // _MAX_CONTEXTS
    sampled = mentions.first % step[mentions.concept] == 0
    centres = mentions.first[sampled, None].astype(np.int32)
    offsets = np.arange(-_CONTEXT_WORDS, _CONTEXT_WORDS + 1, dtype=np.int32)
    around: Ints = np.clip(centres + offsets, 0, len(corpus.separator) - 1)
    inside = corpus.document[around] == corpus.document[centres]
    stems = np.unique(corpus.hash)
    rows = np.repeat(mentions.concept[sampled].astype(np.int32), inside.sum(axis=1))
    columns = np.searchsorted(stems, corpus.hash).astype(np.int32).take(corpus.token[around[inside]])
    words = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=(concepts, len(stems)))
    sharing = np.bincount(words.indices, minlength=len(stems))
    words.data = np.log1p(words.data) * (np.log((concepts + 1) / (sharing + 1)) * (sharing > 1))[words.indices]
    words = words.astype(np.float32)
    gram = np.zeros((concepts, concepts), np.float32)
    # Dense blocks multiply far faster than a sparse matrix this full.
    by_word = words.tocsc()[:, sharing > 1]
    for start in range(0, by_word.shape[1], 4096):
        block = by_word[:, start : start + 4096].toarray()
        gram += block @ block.T
    size = np.sqrt(np.maximum(gram.diagonal(), 1e-6))
    values, vectors = eigh(gram / size / size[:, None], subset_by_index=(max(0, concepts - 1 - _TOPICS), concepts - 1))
    # The strongest direction is what all concepts share.
    topics: Floats = (vectors * np.sqrt(np.maximum(values, 0)))[:, :-1] * (size > 0.01)[:, None]
    return topics
