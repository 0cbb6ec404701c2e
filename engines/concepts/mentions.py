"""Where the material names each concept, in any of its spellings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from engines.common.arrays import Flags, Floats, Ints
from engines.concepts.corpus import Corpus, Separator, split_words
from engines.concepts.records import Concept
from engines.text.language import plain

_MAX_NAME_WORDS = 12
_QUALIFIER = re.compile(r"\s*[(（].*?[)）]")
_PUNCTUATION = re.compile(r"[^\w\s'’-]|_")


@dataclass(frozen=True)
class Mentions:
    """In the order of the text."""

    concept: Ints
    first: Ints
    last: Ints
    nested: Flags
    """Inside a longer concept's name, as "tree" is in "binary tree"."""

    def count_matrix(self, concepts: int, group: Ints, groups: int, weight: Floats | Flags | None = None) -> csr_array:
        """A row for each concept, with the weight of its mentions in each group."""
        values = np.ones(len(group), np.float32) if weight is None else weight.astype(np.float32)
        return csr_array((values, (self.concept, group)), shape=(concepts, groups))


def without_qualifier(name: str) -> str:
    """For example, the text writes "Scope (law)" as "Scope"."""
    return _QUALIFIER.sub("", name) or name


def _spellings(concept: Concept) -> list[tuple[list[str], bool]]:
    """The words of each way to write a concept, and whether it has punctuation."""
    forms = [without_qualifier(concept.name), *concept.aliases]
    return [(words, bool(_PUNCTUATION.search(form))) for form in forms if (words := split_words(form))]


def find_mentions(corpus: Corpus, concepts: Sequence[Concept]) -> Mentions:
    forms = [(number, *form) for number, concept in enumerate(concepts) for form in _spellings(concept)]
    keys = np.array([corpus.key(words) for _, words, _ in forms], np.uint64)
    longest = min(_MAX_NAME_WORDS, 2 + max((len(words) for _, words, _ in forms), default=0))
    punctuation = np.cumsum(corpus.separator == Separator.PUNCTUATION, dtype=np.int32)
    # A Bloom filter, since nearly no phrase is a concept.
    bloom = np.zeros(2**20, bool)
    bloom[keys >> 44] = bloom[keys % 2**20] = True
    written, lowered = np.array(corpus.vocabulary, object), np.array(corpus.plain, object)
    found = [np.zeros((3, 0), np.intp)]
    for size, starts, phrase_keys in corpus.phrases(longest, across=Separator.PUNCTUATION):
        near = np.flatnonzero(bloom[phrase_keys >> 44] & bloom[phrase_keys % 2**20])
        near = near[np.argsort(phrase_keys[near], kind="stable")]
        lows, highs = (np.searchsorted(phrase_keys[near], keys, side) for side in ("left", "right"))
        for form in np.flatnonzero(highs > lows):
            number, words, is_punctuated = forms[form]
            places = starts[near[lows[form] : highs[form]]]
            places = places[is_punctuated | (punctuation[places] == punctuation[places + size - 1])]
            opening = corpus.token[places]
            if len(words) == 1 and words[0].isupper() and plain(words[0]) in corpus.language.stop_words:
                # "IT" is not "it".
                places = places[written[opening] == words[0]]
            elif words[0].isascii():
                # "A cyclic graph" is not "acyclic graph", nor is "its" a plural.
                is_own = (lowered[opening] == plain(words[0])) | (
                    corpus.separator[places + (size > 1)] == Separator.HYPHEN
                )
                places = places[~corpus.is_function_word[opening] | is_own]
            found.append(np.stack([places, -(places + size - 1), np.full(len(places), number)]))
    rows = np.concatenate(found, axis=1)
    rows = rows[:, np.lexsort(rows[::-1])]
    first, last, concept = rows[:, np.diff(rows, axis=1, prepend=-1).any(axis=0)]
    last = -last
    # Mentions of the very same words do not hide each other.
    is_new = (np.diff(first, prepend=-1) != 0) | (np.diff(last, prepend=-1) != 0)
    reached = np.maximum.accumulate(np.append(-1, last[is_new]))[:-1]
    nested = (last[is_new] <= reached)[np.cumsum(is_new) - 1]
    # "Merge sort algorithm" is one mention, even if "merge sort" is an alias of it.
    by_concept = np.lexsort((first, concept))
    repeats = (np.diff(concept[by_concept]) == 0) & (first[by_concept][1:] <= last[by_concept][:-1])
    keep = np.ones(len(first), bool)
    keep[by_concept[1:][repeats]] = False
    return Mentions(concept[keep], first[keep], last[keep], nested[keep])
