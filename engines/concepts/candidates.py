"""The phrases that could be concepts, with their spellings merged, and what the text shows of each."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from engines.concepts.arrays import Flags, Floats, Ints
from engines.concepts.corpus import Corpus, Gap, Keys
from engines.concepts.cues import Cues
from engines.text.language import COMMONEST, is_han

LONGEST = 4
_LONGEST_WORD = 45
# Beyond these, in powers of ten, rarer is no likelier to be a term: it may be a name or a slip.
_RARE_WORD, _RARE_PHRASE = 3, 5
_TITLE_WORTH = np.array([0, 0.3, 1])


@dataclass(frozen=True)
class Candidates:
    features: dict[str, Floats]
    first: Ints
    """The first word of every occurrence, grouped by candidate."""
    last: Ints
    bounds: Ints
    is_filler: Flags
    """For each word of the text. A connective that is part of a name is none."""

    def occurrences(self, candidate: int) -> slice:
        return slice(self.bounds[candidate], self.bounds[candidate + 1])


def find_candidates(corpus: Corpus, most: int = 40_000) -> Candidates:
    """At most `most` of each length. In a long text, the rarest go first."""
    is_word = np.array([_is_word(word) for word in corpus.plain], bool)
    cues = Cues(corpus)
    keys, first, last = _occurrences(corpus, (is_word & ~corpus.is_function_word)[corpus.spelling], cues.modifies, most)
    _, bounds, uses = np.unique(keys, return_index=True, return_counts=True)
    candidate = np.repeat(np.arange(len(uses)), uses)
    features = _describe(corpus, cues, is_word, candidate, first, last) if len(uses) else {}
    return Candidates(
        features, first, last, np.append(bounds, len(first)), corpus.is_filler[corpus.spelling] & ~cues.modifies
    )


def _describe(
    corpus: Corpus, cues: Cues, is_word: Flags, candidate: Ints, first: Ints, last: Ints
) -> dict[str, Floats]:
    """Every feature is turned so that more of it speaks for a concept."""
    language, uses = corpus.language, np.bincount(candidate)

    def count(values: Flags | Floats | Ints) -> Floats:
        return np.bincount(candidate, values).astype(float)

    def share(holds: Flags) -> Floats:
        """Drawn towards the usual share where there are few occurrences."""
        shares: Floats = (count(holds) + holds.mean()) / (uses + 1)
        return shares

    def over_words(by_spelling: Flags | Floats | Ints) -> Floats:
        sums = np.append(0, np.cumsum(by_spelling[corpus.spelling], dtype=float))
        means: Floats = count(sums[last + 1] - sums[first]) / uses
        return means

    is_filler = corpus.is_filler | ~is_word
    surprise = COMMONEST - np.array([language.commonness(word) for word in corpus.plain])
    previous, following = (corpus.spelling.take(places, mode="wrap") for places in (first - 1, last + 1))
    gap_before, gap_after = corpus.gap[first], np.append(corpus.gap, Gap.LINE)[last + 1]
    opens = (gap_before > Gap.SPACE) | (is_filler[previous] & (gap_before == Gap.SPACE))
    closes = (gap_after > Gap.SPACE) | (is_filler[following] & (gap_after == Gap.SPACE))

    # A footer, or a slide that is built up in steps, repeats a phrase in the very same surroundings.
    setting = 3 * corpus.hash[previous] + 5 * corpus.hash[following] + candidate.astype(np.uint64)
    setting += 7 * corpus.hash[corpus.spelling.take(first - 2, mode="wrap")]
    is_fresh = np.zeros(len(first), bool)
    is_fresh[np.unique(setting, return_index=True)[1]] = True
    alone = is_fresh & opens & closes

    words = count(last - first + 1) / uses
    parts = over_words(np.array([_parts(word) for word in corpus.plain]) * np.where(is_filler, 0.5, 1))
    return {
        "uses": np.log(np.maximum(count(is_fresh), 1)),
        "repeated": 1.0 * (count(is_fresh) > 1),
        "stands_alone": np.log1p(count(alone)),
        "opens_phrase": share(opens),
        "ends_clause": share(gap_after > Gap.SPACE),
        "free_on_left": -_bound(candidate, corpus.hash[previous], ~opens, uses),
        "in_titles": np.log1p(count(alone * _TITLE_WORTH[corpus.prominence[first]])),
        "defined": np.sqrt(count(is_fresh & cues.defines(first, last)) / (count(is_fresh) + 1)),
        "compound": np.minimum(parts, 2),
        "short": -np.maximum(words - 2, 0),
        "no_filler": (count(cues.modifies[first]) / uses - over_words(is_filler)) / words,
        "rare_words": over_words(np.minimum(surprise, _RARE_WORD)) / words,
        "rare_phrase": np.minimum(over_words(surprise), _RARE_PHRASE),
    }


def _parts(word: str) -> float:
    """About how many English words this is. Chinese and German write a compound as one."""
    return min(2, (len(word) + 1) / 2) if is_han(word) else 1 + (len(word) >= 15)


def _is_word(word: str) -> bool:
    """Not a number, a variable such as x1, or encoded data. One Chinese character is a word."""
    letters = sum(map(str.isalpha, word))
    return (letters >= 2 and len(word) <= _LONGEST_WORD) or (
        letters == 1 and (word[0] >= "\u3400" or word[-1] in "+#*")
    )


def _occurrences(corpus: Corpus, is_edge: Flags, modifies: Flags, most: int) -> tuple[Keys, Ints, Ints]:
    """Phrases that neither start nor end with a function word, unless it `modifies`. Sorted by key."""
    # "K-means" and "X-ray" start with a mere letter.
    hyphened = np.append(corpus.gap == Gap.HYPHEN, False)
    may_start = (is_edge | modifies | hyphened[1:]) & ~hyphened[:-1]
    found = []
    for size, starts, keys in corpus.phrases(LONGEST):
        fits = may_start[starts] & is_edge[starts + size - 1]
        starts, keys = starts[fits], keys[fits]
        if len(keys) > most:
            _, which, uses = np.unique(keys, return_inverse=True, return_counts=True)
            least = np.sort(uses)[-most:][0] + 1 if len(uses) > most else 1
            starts, keys = starts[uses[which] >= least], keys[uses[which] >= least]
        found.append((keys, starts, starts + size - 1))
    keys, first, last = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((first, keys))
    return keys[order], first[order], last[order]


def _bound(candidate: Ints, neighbour: Keys, counts: Flags, uses: Ints) -> Floats:
    """The share of uses beside the commonest neighbour. Where it is high, the phrase is part of a longer one."""
    words, neighbour_number = np.unique(neighbour[counts], return_inverse=True)
    beside = csr_array(
        (np.ones(counts.sum()), (candidate[counts], neighbour_number)), shape=(len(uses), len(words) + 1)
    )
    share: Floats = beside.max(axis=1).toarray() / (uses + 1)
    return share
