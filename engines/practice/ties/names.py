"""How fully each problem's text contains each concept's name."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from engines.common.arrays import Floats
from engines.practice.arrays import membership, scale_rows
from engines.practice.records import Concept
from engines.practice.ties.notation import spelt_out
from engines.text.language import COMMONEST, RAREST, Language, plain
from engines.text.words import words

_STEM_LETTERS = 7
# Chinese goes by characters, because a name is often segmented as part of a longer word.
_PART = re.compile(r"[\u3400-\u9fff]|[^ \u3400-\u9fff]+")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=[。？！\n])")
_BRACKETED = re.compile(r"[(（]([^()（）]*)[)）]")
_CAPITALS = re.compile(r"(?<![A-Za-z])[A-Z]{2,}(?![A-Za-z])")
_SHARED_SENTENCE_BYTES = 25
_WHOLE = 0.99


def name_signals(texts: Sequence[str], concepts: Sequence[Concept]) -> Iterator[tuple[str, Floats]]:
    """Each signal has a row for a text, and a column for a concept."""
    language = Language.of(Counter(word for text in texts[:200] for word in words(text)))
    sentences = [_SENTENCE_END.split(text) for text in texts]
    uses = Counter(sentence for own in sentences for sentence in set(own))
    terms = {sentence: _terms(spelt_out(sentence), language) for sentence in uses}
    # A scenario that several problems share, or a judge's fixed wording, is not what any one of them asks.
    unshared = [
        [each for each in own if uses[each] == 1 or len(each.encode()) < _SHARED_SENTENCE_BYTES] or own
        for own in sentences
    ]
    # What follows the first line is often a list of choices, most of them wrong.
    stems = [_until_line_ends(own) for own in unshared]
    names = [_names(each) for each in concepts]
    flat = [_terms(name, language) for own in names for name in own]
    rows = [
        [term for each in own for term in terms[each]] for version in (sentences, unshared, stems) for own in version
    ]
    table, count = membership([*rows, *flat])[1], len(texts)
    in_names, first_names = table[3 * count :], np.cumsum([0, *map(len, names[:-1])])
    idf = np.log((count + 10) / (table[:count].sum(axis=0) + 1)) / np.log(count + 10)
    weighted = csr_array(in_names.multiply(idf))
    weighted = scale_rows(weighted, 1 / np.maximum(weighted.sum(axis=1), 1e-9))

    def shares(rows: csr_array) -> Floats:
        best: Floats = np.maximum.reduceat((rows @ weighted.T).toarray(), first_names, axis=1)
        return best

    anywhere, own = shares(table[:count]), shares(table[count : 2 * count])
    is_named = (anywhere > _WHOLE).astype(np.float32)
    yield "name_anywhere", anywhere**2
    yield "name_in_own_words", own**2
    yield "name_in_stem", shares(table[2 * count : 3 * count]) ** 2
    contains = (shares(in_names[first_names]) > _WHOLE) & ~np.eye(len(concepts), dtype=bool)
    yield "inside_a_longer_name", np.minimum(is_named @ contains.astype(np.float32), is_named)
    yield "everyday_name", is_named * np.array([_everyday(each.name, language) for each in concepts], np.float32)
    yield "other_names", is_named * np.log(np.maximum((own > _WHOLE).sum(axis=1, keepdims=True, dtype=np.float32), 1))


def _until_line_ends(sentences: Sequence[str]) -> Sequence[str]:
    ends = (place for place, each in enumerate(sentences, 1) if each.endswith(("?", "？", "\n")))
    return sentences[: next(ends, None)]


def _names(concept: Concept) -> list[str]:
    """ "Margin of error (MOE)" is two names."""
    given = (concept.name, *concept.aliases)
    return [part for name in given for part in (_BRACKETED.sub(" ", name), *_BRACKETED.findall(name))]


def _terms(text: str, language: Language) -> list[str]:
    """Stems and pairs of stems. A word in capitals counts once more, so that the keyword MIN is not a minute."""
    parts = _PART.findall(" ".join(words(text)))
    stems = [language.stem(plain(part))[:_STEM_LETTERS] for part in parts]
    return [*stems, *(f"{first} {second}" for first, second in pairwise(stems)), *_CAPITALS.findall(text)]


def _everyday(name: str, language: Language) -> float:
    """From 0 to 1, how likely the name is to turn up in a sense that is not the concept's."""
    own = words(name)
    if len(own) != 1 or name.isupper():
        return 0
    return max(0, language.commonness(plain(own[0])) - RAREST) / (COMMONEST - RAREST)
