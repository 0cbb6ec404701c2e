"""Themes: complaints and suggestions grouped by the sentence that carries each, and named in their own words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.cluster import hierarchy

from engines.comments.cleaning import for_model, parts
from engines.comments.corpus import Rows
from engines.comments.examples import OUTPUTS
from engines.comments.grams import gram_features
from engines.comments.logistic import Floats
from engines.comments.model import Model
from engines.progress import Progress
from engines.text.adapter import Vectors
from engines.text.encoder import unit
from engines.text.words import spans

_MOST_THEMES = 20
_MOST_CLUSTERED = 2000
# Cosines between topic vectors: of two groups that are one theme, on average, and of a comment to its theme.
_ALIKE = 0.28
_BELONGS = 0.45
_SAME_QUOTE = 0.9
_NAME_WORDS = 10
_POINTED = [OUTPUTS.index("complaint"), OUTPUTS.index("suggestion")]


@dataclass(frozen=True)
class Points:
    """What each of some comments is getting at."""

    excerpts: list[str]
    topics: Vectors
    stands_alone: NDArray[np.bool_]
    """Whether the excerpt still reads as a complaint or a suggestion without the rest."""


def points_of(model: Model, texts: Sequence[str], progress: Progress) -> Points:
    """The sentence of each text that is most of a complaint or a suggestion."""
    split = [parts(text) for text in texts]
    flat = [part for each in split for part in each]
    reading = model.read([for_model(part) for part in flat], progress, wording=False)
    scores = reading.logits[:, _POINTED].max(axis=1)
    # Of two clear complaints, the fuller one says more about what is wrong.
    merit = np.minimum(scores, 3) + 0.5 * np.log([np.clip(len(part.encode(errors="replace")), 10, 80) for part in flat])
    best = [start + merit[start:end].argmax() for start, end in pairwise(np.cumsum([0, *map(len, split)]))]
    return Points([flat[row] for row in best], model.topics(reading.vectors[best]), scores[best] > 0)


def group(topics: Vectors, copies: Rows, seeds: Rows) -> tuple[Rows, Vectors]:
    """Each point's theme or -1, and how typical of it the point is. Only the `seeds` shape the themes."""
    nowhere = np.full(len(topics), -1, np.intp), np.zeros(len(topics), np.float32)
    if not len(seeds):
        return nowhere
    # A large survey has a vocabulary of its own, which says nothing about any one theme.
    vectors = unit(topics - topics[seeds].mean(axis=0) * (len(seeds) / (len(seeds) + 150)))
    often, rest = np.split(seeds[np.argsort(-copies[seeds], kind="stable")], [_MOST_CLUSTERED // 10])
    stride = max(-(-len(rest) // _MOST_CLUSTERED), 1)
    sample = vectors[np.concatenate([often, rest[::stride]])]
    weight = np.concatenate([copies[often], copies[rest[::stride]] * stride])

    clusters = np.zeros(1, np.intp)
    if len(sample) > 1:
        distances = (1 - sample @ sample.T)[np.triu_indices(len(sample), 1)].clip(0)
        clusters = hierarchy.fcluster(hierarchy.linkage(distances, "average"), 1 - _ALIKE, "distance")
    sizes = np.bincount(clusters, weight)
    largest = [each for each in np.argsort(-sizes, kind="stable")[:_MOST_THEMES] if sizes[each] >= 2]
    if not largest:
        return nowhere
    centres = unit(
        np.array([np.sqrt(weight[clusters == each]) @ sample[clusters == each] for each in largest], np.float32)
    )
    likeness = vectors @ centres.T
    typical = likeness.max(axis=1)
    return np.where(typical >= _BELONGS, likeness.argmax(axis=1), -1), typical


def in_shared_words(model: Model, excerpts: Sequence[str]) -> Vectors:
    """How far each of a theme's sentences uses the others' words, and so also their language."""
    grams = gram_features([for_model(excerpt[:200]) for excerpt in excerpts], model.rarity)
    overlap = (grams @ grams.sum(axis=0) - 1).clip(0)
    return np.asarray(0.3 * overlap / max(overlap.max(), 1e-3), np.float32)


def name(excerpts: Sequence[str], merit: Floats) -> str:
    """The most typical of a theme's sentences that is short enough for a heading."""
    words = {int(row): spans(excerpts[row]) for row in np.argsort(-merit, kind="stable")[:60]}

    def fitness(row: int) -> float:
        count = len(words[row])
        return float(merit[row] - 0.02 * abs(count - 4) - 0.1 * (count < 2) - 0.15 * (count > _NAME_WORDS))

    best = max(words, key=fitness)
    text, found = excerpts[best], words[best]
    if not found:
        return text[:20]
    heading = " ".join(text[found[0][0] : found[:_NAME_WORDS][-1][1]].split())[:100]
    heading = heading.lower() if heading.isupper() else heading
    return heading[0].upper() + heading[1:] + "…" * (len(found) > _NAME_WORDS)


def quotes(topics: Vectors, merit: Floats) -> list[int]:
    """Up to three typical points that do not repeat each other."""
    chosen: list[int] = []
    for row in np.argsort(-merit, kind="stable")[:200]:
        if len(chosen) < 3 and (unit(topics[chosen]) @ unit(topics[row]) < _SAME_QUOTE).all():
            chosen.append(int(row))
    return chosen
