"""The phrases that could be concepts, with their spellings merged, and the features that score them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from engines.common.arrays import Flags, Floats, Ints
from engines.concepts.atlas.graph import Atlas
from engines.concepts.atlas.matching import ATLAS_LANGUAGES, MAX_TERM_WORDS
from engines.concepts.corpus import Corpus, Hashes, Separator
from engines.concepts.cues import Cues
from engines.text.language import COMMONEST, is_han

MAX_PHRASE_WORDS = 4
_MAX_WORD_LENGTH = 45
_MAX_PHRASES = 40_000
"""Of each length. Beyond that, the rarest are dropped."""
# Beyond these, in powers of ten, rarer is no likelier to be a term: it may be a name or a slip.
_RARE_WORD, _RARE_PHRASE = 3, 5
_TITLE_WEIGHTS = np.array([0, 0.3, 1])


@dataclass(frozen=True)
class Candidates:
    features: dict[str, Floats]
    first: Ints
    """The first word of every occurrence, grouped by candidate."""
    last: Ints
    bounds: Ints
    """Where each candidate's occurrences start in `first` and `last`."""
    is_filler: Flags
    """For each word of the text. A connective that is part of a name does not count as filler."""
    in_atlas: Flags
    is_marked: Flags
    """Defined, emphasised, or the whole of a heading."""
    headed_documents: Ints
    """How many documents have it in a heading."""
    piece_share: Floats
    """The share of its uses that have the same word stuck to one side, as "hidden Markov" has "model"."""

    def occurrences(self, candidate: int) -> slice:
        return slice(self.bounds[candidate], self.bounds[candidate + 1])


def find_candidates(corpus: Corpus, atlas: Atlas) -> Candidates:
    is_word = np.array([_is_word(word) for word in corpus.plain], bool)
    cues = Cues(corpus)
    keys, first, last = _occurrences(
        corpus, atlas, (is_word & ~corpus.is_function_word)[corpus.token], cues.is_modifier
    )
    distinct, bounds, uses = np.unique(keys, return_index=True, return_counts=True)
    candidate = np.repeat(np.arange(len(uses)), uses)
    is_defined = cues.defines(first, last) | corpus.is_emphasised(first, last)
    is_filler = corpus.is_filler[corpus.token] & ~cues.is_modifier
    breaks = np.append(corpus.separator, Separator.LINE) > Separator.SPACE
    is_number = np.array([word[0].isdigit() for word in corpus.plain], bool)[corpus.token]
    is_heading = (corpus.prominence[first] > 0) & (breaks[first] | is_number[first - 1]) & breaks[last + 1]
    headed = np.unique((candidate * len(corpus.documents) + corpus.document[first])[corpus.prominence[first] > 0])
    sides = (
        _commonest_neighbour_share(candidate, corpus.hash[corpus.token[word]], ~gap & ~is_filler[word], uses)
        for word, gap in ((first - 1, breaks[first]), ((last + 1) % max(len(is_filler), 1), breaks[last + 1]))
    )
    return Candidates(
        _features(corpus, cues, is_word, candidate, first, last, is_defined) if len(uses) else {},
        first,
        last,
        np.append(bounds, len(first)),
        is_filler,
        in_atlas=atlas.has(distinct) & (corpus.language.code in ATLAS_LANGUAGES),
        is_marked=np.bincount(candidate, is_defined | is_heading) > 0,
        headed_documents=np.bincount(headed // len(corpus.documents), minlength=len(uses)),
        piece_share=np.maximum(*sides) if len(uses) else np.zeros(0),
    )


def _features(
    corpus: Corpus, cues: Cues, is_word: Flags, candidate: Ints, first: Ints, last: Ints, is_defined: Flags
) -> dict[str, Floats]:
    """For every feature, a higher value makes a concept more likely. The keys are those of the shipped weights."""
    language, uses = corpus.language, np.bincount(candidate)

    def count(values: Flags | Floats | Ints) -> Floats:
        return np.bincount(candidate, values).astype(float)

    def share(holds: Flags) -> Floats:
        """Additive smoothing: (occurrences where it holds + overall share) / (occurrences + 1)."""
        shares: Floats = (count(holds) + holds.mean()) / (uses + 1)
        return shares

    def over_words(by_token: Flags | Floats | Ints) -> Floats:
        sums = np.append(0, np.cumsum(by_token[corpus.token], dtype=float))
        means: Floats = count(sums[last + 1] - sums[first]) / uses
        return means

    is_filler = corpus.is_filler | ~is_word
    rarity = COMMONEST - np.array([language.commonness(word) for word in corpus.plain])
    previous, following = (corpus.token.take(places, mode="wrap") for places in (first - 1, last + 1))
    separator_before, separator_after = corpus.separator[first], np.append(corpus.separator, Separator.LINE)[last + 1]
    opens = (separator_before > Separator.SPACE) | (is_filler[previous] & (separator_before == Separator.SPACE))
    closes = (separator_after > Separator.SPACE) | (is_filler[following] & (separator_after == Separator.SPACE))

    # A footer, or a slide that is built up in steps, repeats a phrase in the very same surroundings.
    context = 3 * corpus.hash[previous] + 5 * corpus.hash[following] + candidate.astype(np.uint64)
    context += 7 * corpus.hash[corpus.token.take(first - 2, mode="wrap")]
    is_new_context = np.zeros(len(first), bool)
    is_new_context[np.unique(context, return_index=True)[1]] = True
    alone = is_new_context & opens & closes

    words = count(last - first + 1) / uses
    parts = over_words(np.array([_length_in_words(word) for word in corpus.plain]) * np.where(is_filler, 0.5, 1))
    return {
        "uses": np.log(np.maximum(count(is_new_context), 1)),
        "repeated": 1.0 * (count(is_new_context) > 1),
        "stands_alone": np.log1p(count(alone)),
        "opens_phrase": share(opens),
        "ends_clause": share(separator_after > Separator.SPACE),
        "free_on_left": -_commonest_neighbour_share(candidate, corpus.hash[previous], ~opens, uses),
        "in_titles": np.log1p(count(alone * _TITLE_WEIGHTS[corpus.prominence[first]])),
        "defined": np.sqrt(count(is_new_context & is_defined) / (count(is_new_context) + 1)),
        "compound": np.minimum(parts, 2),
        "short": -np.maximum(words - 2, 0),
        "no_filler": (count(cues.is_modifier[first]) / uses - over_words(is_filler)) / words,
        "rare_words": over_words(np.minimum(rarity, _RARE_WORD)) / words,
        "rare_phrase": np.minimum(over_words(rarity), _RARE_PHRASE),
    }


def _length_in_words(word: str) -> float:
    """About how many English words this is. Chinese and German write a compound as one."""
    return min(2, (len(word) + 1) / 2) if is_han(word) else 1 + (len(word) >= 15)


def _is_word(word: str) -> bool:
    """Not a number, a variable such as x1, or encoded data. One Chinese character is a word."""
    letters = sum(map(str.isalpha, word))
    return (letters >= 2 and len(word) <= _MAX_WORD_LENGTH) or (
        letters == 1 and (word[0] >= "\u3400" or word[-1] in "+#*")
    )


def _occurrences(corpus: Corpus, atlas: Atlas, is_content_word: Flags, is_modifier: Flags) -> tuple[Hashes, Ints, Ints]:
    """The atlas's terms, and phrases that neither start nor end with a function word but a modifier. Sorted by key."""
    # "K-means" and "X-ray" start with a mere letter.
    hyphened = np.append(corpus.separator == Separator.HYPHEN, False)
    may_start = (is_content_word | is_modifier | hyphened[1:]) & ~hyphened[:-1]
    # An exercise's story is about noodles or trains, unless the course consists of exercises.
    is_story = corpus.in_exercise & (2 * corpus.in_exercise.sum() < len(corpus.token))
    # "A cyclic graph" has the key of "acyclic graph".
    is_article = corpus.is_article[corpus.token]
    found = []
    for size, starts, keys in corpus.phrases(MAX_TERM_WORDS):
        fits = may_start[starts] & is_content_word[starts + size - 1] & ~is_story[starts] & (size <= MAX_PHRASE_WORDS)
        if corpus.language.code in ATLAS_LANGUAGES:
            may_be_term = is_content_word[starts] if size == 1 else ~is_article[starts] | hyphened[starts + 1]
            fits |= atlas.has(keys) & may_be_term & ~hyphened[starts]
        starts, keys = starts[fits], keys[fits]
        if len(keys) > _MAX_PHRASES:
            _, which, uses = np.unique(keys, return_inverse=True, return_counts=True)
            least = np.sort(uses)[-_MAX_PHRASES:][0] + 1 if len(uses) > _MAX_PHRASES else 1
            starts, keys = starts[uses[which] >= least], keys[uses[which] >= least]
        found.append((keys, starts, starts + size - 1))
    keys, first, last = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((first, keys))
    return keys[order], first[order], last[order]


def _commonest_neighbour_share(candidate: Ints, neighbour: Hashes, counts: Flags, uses: Ints) -> Floats:
    """The share of uses beside the commonest neighbour. Where it is high, the phrase is part of a longer one."""
    words, neighbour_number = np.unique(neighbour[counts], return_inverse=True)
    beside = csr_array(
        (np.ones(counts.sum()), (candidate[counts], neighbour_number)), shape=(len(uses), len(words) + 1)
    )
    share: Floats = beside.max(axis=1).toarray() / (uses + 1)
    return share
