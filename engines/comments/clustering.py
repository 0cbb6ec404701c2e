"""Clustering complaints and suggestions by the sentence that carries each, and naming the clusters.

It is agglomerative clustering with average linkage (UPGMA) on a sample: clusters A and B merge while

    mean of cos(a, b) over all a in A and b in B ≥ 0.28

Every excerpt then joins the nearest of the largest clusters, if its cosine to the centroid is at least 0.45.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.cluster import hierarchy

from engines.comments.classifier import Classifier
from engines.comments.cleaning import clauses, normalise
from engines.comments.corpus import Rows
from engines.comments.heads import Questions
from engines.comments.ngrams import ngram_features
from engines.comments.records import OUTPUTS
from engines.common.logistic import Floats
from engines.progress import Progress
from engines.text.adapter import Vectors
from engines.text.encoder import unit
from engines.text.words import spans

_MAX_THEMES = 20
_MAX_CLUSTERED = 2000
# Cosines between topic vectors: of two groups that are one theme, on average, and of a comment to its theme.
_MERGE_COSINE = 0.28
_MEMBER_COSINE = 0.45
_SAME_QUOTE_COSINE = 0.9
_NAME_WORDS = 10
_ACTIONABLE = [OUTPUTS.index("complaint"), OUTPUTS.index("suggestion")]


@dataclass(frozen=True)
class Excerpts:
    """For each of some comments, the sentence that carries its complaint or suggestion."""

    texts: list[str]
    topics: Vectors
    stands_alone: NDArray[np.bool_]
    """Whether the excerpt still reads as a complaint or a suggestion without the rest."""


def excerpts_of(classifier: Classifier, texts: Sequence[str], progress: Progress) -> Excerpts:
    """The sentence of each text that is most of a complaint or a suggestion."""
    split = [clauses(text) for text in texts]
    flat = [clause for each in split for clause in each]
    scored = classifier.score([normalise(clause) for clause in flat], Questions.none(len(flat)), progress)
    scores = scored.logits[:, _ACTIONABLE].max(axis=1)
    # Of two clear complaints, the fuller one says more about what is wrong.
    quality = np.minimum(scores, 3) + 0.5 * np.log(
        [np.clip(len(clause.encode(errors="replace")), 10, 80) for clause in flat]
    )
    best = [start + quality[start:end].argmax() for start, end in pairwise(np.cumsum([0, *map(len, split)]))]
    return Excerpts([flat[row] for row in best], scored.vectors[best], scores[best] > 0)


def cluster(topics: Vectors, copies: Rows, seeds: Rows) -> tuple[Rows, Vectors]:
    """Each excerpt's cluster or -1, and its cosine to the nearest centroid. Only the `seeds` form the clusters."""
    unassigned = np.full(len(topics), -1, np.intp), np.zeros(len(topics), np.float32)
    if not len(seeds):
        return unassigned
    # A large survey has a vocabulary of its own, which says nothing about any one theme.
    vectors = unit(topics - topics[seeds].mean(axis=0) * (len(seeds) / (len(seeds) + 150)))
    frequent, rest = np.split(seeds[np.argsort(-copies[seeds], kind="stable")], [_MAX_CLUSTERED // 10])
    stride = max(-(-len(rest) // _MAX_CLUSTERED), 1)
    sample = vectors[np.concatenate([frequent, rest[::stride]])]
    weight = np.concatenate([copies[frequent], copies[rest[::stride]] * stride])

    clusters = np.zeros(1, np.intp)
    if len(sample) > 1:
        distances = (1 - sample @ sample.T)[np.triu_indices(len(sample), 1)].clip(0)
        clusters = hierarchy.fcluster(hierarchy.linkage(distances, "average"), 1 - _MERGE_COSINE, "distance")
    sizes = np.bincount(clusters, weight)
    largest = [each for each in np.argsort(-sizes, kind="stable")[:_MAX_THEMES] if sizes[each] >= 2]
    if not largest:
        return unassigned
    centroids = unit(
        np.array([np.sqrt(weight[clusters == each]) @ sample[clusters == each] for each in largest], np.float32)
    )
    cosines = vectors @ centroids.T
    typicality = cosines.max(axis=1)
    return np.where(typicality >= _MEMBER_COSINE, cosines.argmax(axis=1), -1), typicality


def shared_wording_bonus(classifier: Classifier, excerpts: Sequence[str]) -> Vectors:
    """How far each of a theme's sentences uses the others' words, and so also their language."""
    ngrams = ngram_features([normalise(excerpt[:200]) for excerpt in excerpts], classifier.idf)
    overlap = (ngrams @ ngrams.sum(axis=0) - 1).clip(0)
    return np.asarray(0.3 * overlap / max(overlap.max(), 1e-3), np.float32)


def theme_name(excerpts: Sequence[str], quality: Floats) -> str:
    """The most typical of a theme's sentences that is short enough for a heading."""
    words = {int(row): spans(excerpts[row]) for row in np.argsort(-quality, kind="stable")[:60]}

    def fitness(row: int) -> float:
        count = len(words[row])
        return float(quality[row] - 0.02 * abs(count - 4) - 0.1 * (count < 2) - 0.15 * (count > _NAME_WORDS))

    best = max(words, key=fitness)
    text, found = excerpts[best], words[best]
    if not found:
        return text[:20]
    heading = " ".join(text[found[0][0] : found[:_NAME_WORDS][-1][1]].split())[:100]
    heading = heading.lower() if heading.isupper() else heading
    return heading[0].upper() + heading[1:] + "…" * (len(found) > _NAME_WORDS)


def choose_quotes(topics: Vectors, quality: Floats) -> list[int]:
    """Up to three typical excerpts that do not repeat each other."""
    chosen: list[int] = []
    for row in np.argsort(-quality, kind="stable")[:200]:
        if len(chosen) < 3 and (unit(topics[chosen]) @ unit(topics[row]) < _SAME_QUOTE_COSINE).all():
            chosen.append(int(row))
    return chosen
