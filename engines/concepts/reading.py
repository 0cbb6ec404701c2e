"""Builds a study from the material and its concepts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from engines.concepts.arrays import Floats, ranks
from engines.concepts.corpus import Corpus
from engines.concepts.lessons import find_passages
from engines.concepts.mentions import Mentions, find_mentions
from engines.concepts.names import Names, name_vectors
from engines.concepts.prior import Prior, opinions
from engines.concepts.records import MAX_CONCEPTS, Concept
from engines.concepts.study import Study
from engines.concepts.usage import Usage
from engines.errors import UserError
from engines.progress import Progress, silent
from engines.text.encoder import shared_encoder

_TRAITS = ("basic", "central", "everyday", "first", "early", "spread", "dwelt_on")
_WINDOW_WORDS, _WINDOW_STEP = 30, 10


def build_study(corpus: Corpus, concepts: Sequence[Concept], prior: Prior, progress: Progress = silent) -> Study:
    # Sorted, so that the order of the list changes nothing.
    concepts = sorted(concepts, key=lambda concept: concept.name)
    listed = [concept.name for concept in concepts]
    _check(listed)
    vectors = name_vectors(listed, progress)
    progress("Relating the concepts", 0)
    mentions = find_mentions(corpus, concepts)
    atlas = prior.atlas if shared_encoder().fingerprint == prior.encoder else None
    usage, names = Usage(corpus, mentions, len(listed)), Names(listed, vectors, corpus.language, atlas)
    progress("Relating the concepts", 0.6)
    traits = np.stack([(usage.traits | names.traits)[name] for name in _TRAITS], axis=1)
    counts = usage.counts.tocoo()
    return Study(
        concepts=listed,
        documents=[document.id for document in corpus.documents],
        passages=find_passages(corpus, mentions, len(listed)),
        mentions=np.bincount(mentions.concept, minlength=len(listed)),
        opinions=opinions(usage.signals() | names.signals(), prior.experts).astype(np.float16),
        traits=traits,
        likeness=_likeness(usage, names, traits).astype(np.float16),
        vectors=vectors.astype(np.float16),
        association=_association(corpus, mentions, len(listed)).astype(np.float16),
        counts=np.stack([counts.row, counts.col, counts.data], axis=1).astype(np.int32),
        schedule=np.stack([corpus.course, ranks(corpus.position)], axis=1),
        hypercprl=np.zeros(0, np.float16),
    )


def _check(names: list[str]) -> None:
    if not names:
        raise UserError("There are no concepts to map. Add more material, or add concepts yourself.")
    if len(names) > MAX_CONCEPTS:
        raise UserError(f"A map can have {MAX_CONCEPTS:,} concepts, and this has {len(names):,}. Remove some.")
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise UserError(f'The concept "{name}" is listed {times} times. Keep one.')


def _likeness(usage: Usage, names: Names, traits: Floats) -> Floats:
    """A Gaussian kernel over meaning, company and traits."""
    products = names.meanings + 0.15 * (usage.nearness + usage.documents) + 0.2 * usage.topics
    products += 0.1 * traits @ traits.T / len(_TRAITS)
    half = products.diagonal() / 2
    likeness: Floats = np.exp(products - half - half[:, None])
    return likeness


def _association(corpus: Corpus, mentions: Mentions, concepts: int) -> Floats:
    steps = corpus.length // _WINDOW_STEP + _WINDOW_WORDS // _WINDOW_STEP
    document = corpus.document[mentions.first]
    window = (np.cumsum(steps) - steps)[document] + (mentions.first - corpus.first[document]) // _WINDOW_STEP
    windows = int(steps.sum()) + 1
    tallies = [mentions.tally(concepts, window + later, windows) for later in range(_WINDOW_WORDS // _WINDOW_STEP)]
    present = (sum(tallies[1:], tallies[0]) > 0).astype(np.float32)
    both = (present @ present.T).toarray()
    alone = np.maximum(both.diagonal(), 1)
    association: Floats = np.log(np.maximum(both * windows / alone / alone[:, None], 1))
    np.fill_diagonal(association, 0)
    return association
