"""How central each concept is to its course, which decides the core.

importance = Σₖ IMPORTANCE_WEIGHTS[k] · xₖ. A mention inside a longer concept's name, or in an exercise, is left out.
"supports" counts the concepts that directly need it, by the atlas. The atlas's three features count in full only
if it has half of the 30 concepts that the other features put first. With fewer, the course goes beyond the atlas, and
what the atlas has is its background.
"""

import numpy as np

from engines.concepts.arrays import Flags, Floats, standardise
from engines.concepts.atlas.signals import strongest_chains
from engines.concepts.corpus import Corpus, Separator
from engines.concepts.cues import Cues
from engines.concepts.lookup import Lookup
from engines.concepts.mentions import Mentions

IMPORTANCE_WEIGHTS = {
    "uses": 0.5,
    "headings": 0.8,
    "titles": 0.8,
    "marked": 0.4,
    "known": 1.2,
    "core": 1.2,
    "supports": 0.7,
    "specific": 2.5,
    "termhood": 0.2,
    "broad": -3.0,
}
_UNTAUGHT = 0.5
_FROM_ATLAS = ("known", "core", "supports")
_LEADING, _MIN_RELEVANCE, _FULL_COVERAGE = 30, 0.25, 0.5


def importance(corpus: Corpus, lookup: Lookup, mentions: Mentions) -> Floats:
    first, last, size = mentions.first, mentions.last, len(lookup.concepts)
    counts = ~mentions.nested & ~corpus.in_exercise[first]
    # A slide that is built up in steps repeats a phrase in the very same surroundings.
    around = sum(
        np.uint64(2 * step + 9) * corpus.hash[corpus.token.take(first + step, mode="wrap")]
        for step in (-2, -1, 0, 2, 3)
    )
    counts &= np.isin(np.arange(len(first)), np.unique(around, return_index=True)[1])
    # "Cost" in "switching cost" says nothing of cost.
    is_content = np.append(~corpus.is_filler[corpus.token], False)
    is_joined = np.append(corpus.separator <= Separator.SPACE, False)
    stands_alone = ~(is_joined[first] & is_content[first - 1]) & ~(is_joined[last + 1] & is_content[last + 1])

    def log_count(holds: Flags | Floats) -> Floats:
        return np.log1p(np.bincount(mentions.concept, holds * counts, size))

    chains = strongest_chains(lookup.senses, lookup.course.atlas.ancestors)
    headings = log_count(stands_alone & (corpus.prominence[first] > 0))
    marked = log_count(corpus.is_emphasised(first, last) | Cues(corpus).defines(first, last))
    # What no heading or definition introduces may be core to its subject, and still be mere background here.
    taught = np.where(headings + marked > 0, 1, _UNTAUGHT)
    features = {
        "uses": log_count(np.where(stands_alone, 1, 0.3)),
        "headings": headings,
        "titles": np.minimum(log_count(stands_alone & (corpus.prominence[first] == 2)), 1),
        "marked": marked,
        "known": lookup.relevance * taught,
        "core": lookup.core * taught,
        "supports": np.log1p((chains**4).sum(axis=1)) * taught,
        # In its own subject, "function" is no everyday word.
        "specific": np.maximum(lookup.specificity, 0.6 * lookup.core),
        "termhood": standardise(lookup.termhood),
        "broad": lookup.is_broad,
    }
    weighted = {name: weight * features[name] for name, weight in IMPORTANCE_WEIGHTS.items()}
    by_atlas = np.sum([weighted.pop(name) for name in _FROM_ATLAS], axis=0)
    by_text = np.sum(list(weighted.values()), axis=0)
    coverage = (features["known"][np.argsort(-by_text, kind="stable")[:_LEADING]] >= _MIN_RELEVANCE).mean()
    scores: Floats = by_text + by_atlas * min(1, coverage / _FULL_COVERAGE)
    return scores
