"""Builds an `Analysis` from the material and its concepts."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from engines.common.arrays import Floats, ranks
from engines.concepts.analysis import Analysis
from engines.concepts.atlas.graph import Atlas, load_atlas
from engines.concepts.corpus import Corpus
from engines.concepts.importance import importance_of
from engines.concepts.lookup import look_up
from engines.concepts.mentions import Mentions, find_mentions
from engines.concepts.name_signals import NameSignals
from engines.concepts.passages import find_passages
from engines.concepts.prior import Prior, pair_features
from engines.concepts.records import MAX_CONCEPTS, Concept
from engines.concepts.text_signals import TextSignals
from engines.errors import UserError
from engines.messages import _
from engines.progress import Progress, silent

_CONCEPT_FEATURES = ("basic", "central", "everyday", "first", "early", "spread", "dwelt_on")
_WINDOW_WORDS, _WINDOW_STEP = 30, 10


def build_analysis(
    corpus: Corpus,
    concepts: Sequence[Concept],
    prior: Prior,
    progress: Progress = silent,
    atlas: Atlas | None = None,
    found: Collection[str] = (),
) -> Analysis:
    # Sorted, so that the order of the list changes nothing.
    concepts = sorted(concepts, key=lambda concept: concept.name)
    listed = [concept.name for concept in concepts]
    _check(listed)
    atlas = atlas or load_atlas()
    lookup = look_up(corpus, concepts, atlas, prior, progress)
    progress(_("Relating the concepts"), 0)
    mentions = find_mentions(corpus, concepts)
    text = TextSignals(corpus, mentions, len(listed))
    names = NameSignals(listed, lookup.vectors, corpus.language, prior.basic_direction if lookup.prior else None)
    signals = text.signals() | names.signals() | lookup.atlas_signals()
    progress(_("Relating the concepts"), 0.6)
    concept_features = np.stack(
        [(text.concept_features | names.concept_features)[name] for name in _CONCEPT_FEATURES], axis=1
    )
    kernel = _concept_kernel(text, names, concept_features)
    counts = text.counts.tocoo()
    importance, is_lesson = importance_of(corpus, lookup, mentions)
    return Analysis(
        concepts=listed,
        documents=[document.id for document in corpus.documents],
        passages=find_passages(corpus, mentions, len(listed)),
        mention_counts=np.bincount(mentions.concept, minlength=len(listed)),
        pair_features=pair_features(signals, prior.experts, kernel).astype(np.float16),
        concept_features=concept_features,
        kernel=kernel.astype(np.float16),
        vectors=lookup.vectors.astype(np.float16),
        ppmi=_ppmi(corpus, mentions, len(listed)).astype(np.float16),
        document_counts=np.stack([counts.row, counts.col, counts.data], axis=1).astype(np.int32),
        document_order=np.stack([corpus.course, ranks(corpus.position)], axis=1),
        hypercprl_log_odds=np.zeros(0, np.float16),
        importance=importance.astype(np.float32),
        is_found=np.array([name in found for name in listed]),
        is_lesson=is_lesson,
        firm_chains=lookup.firm_chains().astype(np.float16),
        subjects=lookup.course.subjects,
    )


def _check(names: list[str]) -> None:
    if not names:
        raise UserError(_("There are no concepts to map. Add more material, or add concepts yourself."))
    if len(names) > MAX_CONCEPTS:
        raise UserError(
            _(
                "A map can have {limit} concepts, and this has {concepts}. Remove some.",
                limit=MAX_CONCEPTS,
                concepts=len(names),
            )
        )
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise UserError(f'The concept "{name}" is listed {times} times. Keep one.')


def _concept_kernel(text: TextSignals, names: NameSignals, concept_features: Floats) -> Floats:
    """exp(−‖u − v‖² / 2), where u and v join a concept's name vector, its contexts in the text, and its features."""
    products = names.meanings + 0.15 * (text.nearness + text.documents) + 0.2 * text.topics
    products += 0.1 * concept_features @ concept_features.T / len(_CONCEPT_FEATURES)
    half = products.diagonal() / 2
    kernel: Floats = np.exp(products - half - half[:, None])
    return kernel


def _ppmi(corpus: Corpus, mentions: Mentions, concepts: int) -> Floats:
    """Positive pointwise mutual information in sliding windows: max(0, ln(P(a, b) / (P(a) P(b))))."""
    windows_in = corpus.document_length // _WINDOW_STEP + _WINDOW_WORDS // _WINDOW_STEP
    document = corpus.document[mentions.first]
    window = (np.cumsum(windows_in) - windows_in)[document] + (
        mentions.first - corpus.document_start[document]
    ) // _WINDOW_STEP
    windows = int(windows_in.sum()) + 1
    counts = [
        mentions.count_matrix(concepts, window + later, windows) for later in range(_WINDOW_WORDS // _WINDOW_STEP)
    ]
    present = (sum(counts[1:], counts[0]) > 0).astype(np.float32)
    both = (present @ present.T).toarray()
    alone = np.maximum(both.diagonal(), 1)
    ppmi: Floats = np.log(np.maximum(both * windows / alone / alone[:, None], 1))
    np.fill_diagonal(ppmi, 0)
    return ppmi
