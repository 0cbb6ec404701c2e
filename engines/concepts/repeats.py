"""Concepts that say nearly what a more important one says, such as "inflation rate" beside "inflation".

They may differ to an expert, so they are not merged. They only stay out of the core, and get no drafted arrows.
"""

import re

import numpy as np
from Stemmer import Stemmer

from engines.common.arrays import Flags, Floats
from engines.concepts.lookup import Lookup
from engines.text.language import plain

_EMPTY_HEAD = re.compile(
    r" (?:function|model|theory|process|approach|method|algorithm|problem|rate|effect|principle|analysis|analyses"
    r"|protocol|scheme|concept|framework|technique|system|value|condition|formula|operation)s?$"
    r"|(?<=..)(?:函数|模型|理论|过程|方法|算法|问题|学习|协议|原理|分析|技术|机制|现象|效应|方式|运算|公式|系统|法)$"
    r"|(?<=[\u3400-\u9fff]{2}) ?[a-z]+$"
)
_RELATED, _CLOSE, _ALL_BUT_SAME = 0.6, 0.8, 0.93
"""Cosines between names."""
_KNOWN, _SYNONYM = 0.5, 0.8
_PREFERENCE, _PENALTY = 2.0, 4.0


def without_repeats(lookup: Lookup, importance: Floats) -> tuple[Floats, Flags]:
    """The importance with the repeats lowered, and which they are. The atlas's names, and short ones, stay."""
    is_alike, is_repeat, lowered = _are_alike(lookup), np.zeros(len(importance), bool), importance.copy()
    words = np.array([len(concept.name.split()) for concept in lookup.concepts])
    order = np.argsort(-importance - _PREFERENCE * ((lookup.confidence >= _KNOWN) - words / 4), kind="stable")
    for place, concept in enumerate(order.tolist()):
        above = order[:place]
        if (originals := above[is_alike[concept, above] & ~is_repeat[above]]).size:
            is_repeat[concept] = True
            lowered[originals[0]] = max(lowered[originals[0]], importance[concept])
            lowered[concept] -= _PENALTY
    return lowered, is_repeat


def _are_alike(lookup: Lookup) -> Flags:
    stemmer = Stemmer("english")

    def stemmed(names: list[str]) -> list[str]:
        return [" ".join(stemmer.stemWords(re.findall(r"\w+", name))) for name in names]

    names, is_known = [plain(concept.name) for concept in lookup.concepts], lookup.confidence >= _KNOWN
    bare = [_EMPTY_HEAD.sub("", name) for name in names]
    whole = stemmed(names)
    cosines = lookup.vectors @ lookup.vectors.T
    # The atlas tells apart the names that it has, such as "conduction" and "conductivity".
    same_stems = (_equal(whole, whole) | _equal(whole, stemmed(bare))) & ~(is_known[:, None] & is_known)
    is_alike: Flags = (_equal(names, bare) | same_stems) & (cosines >= _RELATED)
    for one, other in np.argwhere((cosines >= _CLOSE) & ~is_known[:, None]).tolist():
        is_part = (is_known[other] and whole[one] in whole[other]) or cosines[one, other] >= _ALL_BUT_SAME
        if is_part and (whole[one] in whole[other] or whole[other] in whole[one]):
            is_alike[one, other] = True
    initials = [_initials(name) for name in names]
    for one, other in np.argwhere(_equal(initials, initials) & ~is_known[:, None]).tolist():
        is_alike[one, other] |= _is_clipped(names[one], names[other])
    # Each may be a synonym of the other in one of the course's subjects.
    senses = (lookup.senses >= _SYNONYM).astype(np.float32)
    is_alike |= (senses @ senses.T).toarray() > 0
    return is_alike | is_alike.T


def _initials(name: str) -> str:
    return "".join(word[0] for word in name.split())


def _is_clipped(short: str, long: str) -> bool:
    """As "conv layer" is from "convolutional layer"."""
    return " " in short and all(map(str.startswith, long.split(), short.split()))


def _equal(rows: list[str], columns: list[str]) -> Flags:
    number = np.unique([*rows, *columns], return_inverse=True)[1]
    is_equal: Flags = number[: len(rows), None] == number[len(rows) :]
    return is_equal
