"""How central each concept is to its course, which decides the core, and whether it is a lesson of that course.

importance = Σₖ IMPORTANCE_WEIGHTS[k] · xₖ. A mention inside a longer concept's name, or in an exercise, is left out.
"supports" counts the concepts that directly need it, by the atlas. The atlas's three features count as far as the
text teaches the concept, and in full only if the atlas has half of the 30 concepts that the other features put first.
With fewer, the course goes beyond the atlas, and what the atlas has is its background.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from engines.common.arrays import Flags, Floats
from engines.concepts.arrays import standardise
from engines.concepts.atlas.signals import strongest_chains
from engines.concepts.corpus import Corpus, Separator
from engines.concepts.cues import Cues
from engines.concepts.lookup import Lookup
from engines.concepts.mentions import Mentions
from engines.concepts.noun_phrases import SIGNPOSTS
from engines.concepts.repeats import without_repeats
from engines.text.language import is_han

IMPORTANCE_WEIGHTS = {
    "uses": 0.25,
    "dwelt_on": 0.5,
    "headings": 0.8,
    "titles": 0.8,
    "marked": 0.4,
    "known": 1.6,
    "core": 1.2,
    "supports": 0.6,
    "taught": 1.0,
    "specific": 2.5,
    "termhood": 0.2,
    "ordinary": -1.0,
    "broad": -3.0,
    "elementary": -2.5,
    "vocabulary": -1.2,
    "scattered": -1.5,
    "gloss": -2.0,
}
_UNTAUGHT = 0.4
_FROM_ATLAS = ("known", "core", "supports")
_LEADING, _MIN_RELEVANCE, _FULL_COVERAGE = 30, 0.25, 0.5
_MAX_HEADINGS, _SPECIFIC = 8, 0.75
_TEMPLATE_DOCUMENTS, _TEMPLATE_SHARE = 5, 0.3
_WIDESPREAD_DOCUMENTS, _WIDESPREAD_SHARE = 5, 0.5
_DOCUMENTS_PER_TOPIC, _SCATTERED = 20, (0.3, 0.65)
_MAIN_CONCEPTS = 12
_DWELT_ON = 0.25
"""A document dwells on a concept if it uses it this often, for each unit of the square root of its length."""


class Importance(NamedTuple):
    score: Floats
    is_lesson: Flags
    """The course teaches it. It is no background, broad word or repeat of another concept."""


class _Uses:
    """How the text treats each concept."""

    def __init__(self, corpus: Corpus, lookup: Lookup, mentions: Mentions) -> None:
        first, last, size = mentions.first, mentions.last, len(lookup.concepts)
        counts = ~mentions.nested & ~corpus.in_exercise[first]
        # A slide that is built up in steps repeats a phrase in the very same surroundings.
        around = sum(
            np.uint64(2 * step + 9) * corpus.hash[corpus.token.take(first + step, mode="wrap")]
            for step in (-2, -1, 0, 2, 3)
        )
        counts &= np.isin(np.arange(len(first)), np.unique(around, return_index=True)[1])
        # "Cost" in "switching cost" says nothing of cost, and in "2.1 Cost overview" it does.
        is_empty = np.array([stem[0].isdigit() or stem in SIGNPOSTS for stem in corpus.stems], bool) | corpus.is_filler
        is_content = np.append(~is_empty[corpus.token], False)
        is_joined = np.append(corpus.separator <= Separator.SPACE, False)
        alone = ~(is_joined[first] & is_content[first - 1]) & ~(is_joined[last + 1] & is_content[last + 1])

        def by_document(weights: Flags | Floats) -> Floats:
            documents = max(len(corpus.documents), 1)
            table: Floats = mentions.count_matrix(size, corpus.document[first], documents, weights * counts).toarray()
            return table

        uses, headings = by_document(np.where(alone, 1, 0.3)), by_document(alone & (corpus.prominence[first] > 0))
        self.all: Floats = uses.sum(axis=1)
        self.in_one_document: Floats = uses.max(axis=1)
        self.titles: Floats = by_document(alone & (corpus.prominence[first] == 2)).sum(axis=1)
        self.definitions: Floats = by_document(Cues(corpus).defines(first, last)).sum(axis=1)
        self.emphases: Floats = by_document(corpus.is_emphasised(first, last)).sum(axis=1)
        self.is_widespread: Flags = (uses > 0).sum(axis=1) >= max(
            _WIDESPREAD_DOCUMENTS, _WIDESPREAD_SHARE * len(corpus.documents)
        )
        busiest = np.sort(uses, axis=1)[:, -(1 + len(corpus.documents) // _DOCUMENTS_PER_TOPIC) :].sum(axis=1)
        self.scattered: Floats = np.interp((busiest + 1) / (self.all + 1), _SCATTERED, (1, 0))
        """From 0 to 1. A lesson has a place in the course, and background comes up here and there."""
        # "Case study" or "Recall", as a heading in lecture after lecture, is a label.
        is_label = (headings > 0).sum(axis=1) >= max(_TEMPLATE_DOCUMENTS, _TEMPLATE_SHARE * len(corpus.documents))
        self.is_label: Flags = is_label & (lookup.prominence * lookup.specificity < 0.5) & (self.titles == 0)
        self.headings: Floats = np.minimum(headings.sum(axis=1), _MAX_HEADINGS) * ~self.is_label
        lengths = np.maximum(corpus.document_length, 1) if corpus.documents else np.ones(1)
        dwelling = (np.maximum(uses - 1, 0) / np.maximum(_DWELT_ON * np.sqrt(lengths), 4)).max(axis=1)
        signs = self.titles + 0.5 * (self.headings + self.definitions) + 0.25 * np.minimum(self.emphases, 2) + dwelling
        self.taught: Floats = np.minimum(signs, 1)
        """From 0, for a passing mention, to 1."""


def importance_of(corpus: Corpus, lookup: Lookup, mentions: Mentions) -> Importance:
    uses, names = _Uses(corpus, lookup, mentions), [concept.name for concept in lookup.concepts]
    chains = strongest_chains(lookup.senses, lookup.course.atlas.ancestors)
    taught = np.where(lookup.in_main_subject, _UNTAUGHT + (1 - _UNTAUGHT) * uses.taught, uses.taught)
    is_word = np.array([len(name) <= 2 if is_han(name) else name.isalpha() for name in names], bool)
    # An everyday word is used in every sense, so that mere uses do not show that it is taught.
    heads = Counter(name.rpartition(" ")[2] for name in names if " " in name)
    kinds = np.array([heads[name] for name in names]) * lookup.in_main_subject
    introduced = np.minimum(uses.titles + 0.5 * uses.definitions + 0.25 * (uses.headings + kinds), 1)
    features = {
        "uses": np.log1p(uses.all),
        "dwelt_on": np.log1p(uses.in_one_document),
        "headings": np.log1p(uses.headings),
        "titles": np.minimum(np.log1p(uses.titles), 1),
        "marked": np.log1p(uses.definitions + np.minimum(uses.emphases, _MAX_HEADINGS)),
        "taught": uses.taught,
        "known": (lookup.relevance + lookup.prominence) / 2 * taught,
        "core": lookup.core * taught,
        "supports": np.log1p((chains**4).sum(axis=1)) * taught,
        # In its own subject, "function" is no everyday word.
        "specific": np.maximum(lookup.specificity, 0.6 * lookup.core * introduced),
        "termhood": standardise(lookup.termhood),
        "ordinary": np.maximum(-standardise(lookup.termhood), 0) * (lookup.relevance < _MIN_RELEVANCE),
        "broad": lookup.is_broad | uses.is_label,
        "elementary": lookup.elementary * (1 - 0.6 * introduced),
        "vocabulary": (is_word & uses.is_widespread & (lookup.specificity < _SPECIFIC))
        * (1 - lookup.in_main_subject * introduced),
        "scattered": uses.scattered
        * (1 - lookup.core * np.maximum(lookup.specificity, lookup.in_main_subject * introduced)),
        # Chinese notes give the English in brackets.
        "gloss": np.array([corpus.language.code == "zh" and name.isascii() and " " in name for name in names], bool),
    }
    weighted = {name: weight * features[name] for name, weight in IMPORTANCE_WEIGHTS.items()}
    by_atlas = np.sum([weighted.pop(name) for name in _FROM_ATLAS], axis=0)
    by_text = np.sum(list(weighted.values()), axis=0)
    coverage = (features["known"][np.argsort(-by_text, kind="stable")[:_LEADING]] >= _MIN_RELEVANCE).mean()
    scores = by_text + by_atlas * min(1, coverage / _FULL_COVERAGE)
    scores, is_repeat = without_repeats(lookup, scores)
    is_main = (np.argsort(np.argsort(-scores)) < _MAIN_CONCEPTS) & (lookup.specificity >= 0.5)
    is_background = (features["elementary"] >= 0.5) | (features["vocabulary"] >= 0.75) | (features["scattered"] >= 0.85)
    is_taught = uses.taught >= np.where(lookup.in_main_subject, 0.25, 0.5)
    is_lesson = (is_main | (is_taught & ~is_background)) & ~(is_repeat | features["broad"] | features["gloss"])
    return Importance(scores, is_lesson)
