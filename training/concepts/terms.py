"""What tells a concept from any other phrase: how the text uses it, and its vector."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import wordfreq
from sklearn.linear_model import LogisticRegression

from engines.common.arrays import Floats
from engines.concepts.atlas.graph import Atlas
from engines.concepts.atlas.vectors import entry_vectors
from engines.concepts.candidates import find_candidates
from engines.concepts.corpus import Corpus
from engines.concepts.mentions import find_mentions
from engines.concepts.name_signals import name_vectors
from training.concepts.datasets import DataSet
from training.concepts.experts import fit_expert

ORDINARY = Path(__file__).with_name("ordinary.txt")


def term_expert(data_sets: Sequence[DataSet], atlas: Atlas) -> dict[str, float]:
    examples = []
    for data in data_sets:
        # Where each document is titled with a listed concept, the titles would give the answer away.
        names = {concept.name for concept in data.concepts}
        parts = [document.text.partition(". ") for document in data.documents]
        corpus = Corpus(
            [
                replace(document, text=body) if title in names else document
                for document, (title, _, body) in zip(data.documents, parts, strict=True)
            ]
        )
        candidates, mentions = find_candidates(corpus, atlas), find_mentions(corpus, data.concepts)
        named = set(zip(mentions.first.tolist(), mentions.last.tolist(), strict=True))
        firsts = candidates.bounds[:-1]
        spans = zip(candidates.first[firsts].tolist(), candidates.last[firsts].tolist(), strict=True)
        is_concept = np.array([span in named for span in spans])
        features = np.stack(list(candidates.features.values()), axis=1)
        examples.append((features[is_concept], features[~is_concept]))
    return fit_expert(examples, list(candidates.features), penalty=0.005, balance=False)


def term_direction(atlas: Atlas) -> Floats:
    """Separates concepts' names from model-written ordinary phrases and from everyday words."""
    concepts = {entry.name for entry in atlas.entries}
    phrases = [phrase for line in ORDINARY.read_text(encoding="utf-8").splitlines() for phrase in line.split(", ")]
    words = [word for word in wordfreq.top_n_list("en", 2500)[100::3] if word.isalpha() and word not in concepts]
    sizes = np.array([len(atlas.entries), len(phrases), len(words)])
    model = LogisticRegression(C=10, fit_intercept=False, max_iter=1000).fit(
        np.vstack([entry_vectors(atlas), name_vectors([*phrases, *words])]),
        np.repeat([1, 0, 0], sizes),
        sample_weight=np.repeat(np.array([1000, 500, 500]) / sizes, sizes),
    )
    direction: Floats = model.coef_[0].astype(np.float32)
    return direction
