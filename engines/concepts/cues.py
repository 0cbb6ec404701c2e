"""Lexical cues in English and Chinese: that a phrase is being defined, or that a connective is part of it."""

import numpy as np

from engines.common.arrays import Flags, Ints
from engines.concepts.corpus import Corpus, Separator

_CONNECTIVES = "and as at but by for from if in not on or to when while with"


class Cues:
    """Flags for each word. In another language, none is set."""

    def __init__(self, corpus: Corpus) -> None:
        def among(words: str, language: str = "en") -> Flags:
            wanted = set(words.split()) if corpus.language.code == language else set()
            holds: Flags = np.array([word in wanted for word in corpus.plain], bool)[corpus.token]
            return holds

        is_joined: Flags = corpus.separator == Separator.SPACE
        is_function = corpus.is_function_word[corpus.token]

        def after(holds: Flags) -> Flags:
            return np.roll(holds, 1) & is_joined

        def before(holds: Flags) -> Flags:
            return np.roll(holds & is_joined, -1)

        article, copula = among("a an the"), among("is are")
        self._after_article = after(article)
        self._articles_so_far = np.cumsum(article, dtype=np.int32)
        opens, naming = (
            corpus.separator >= Separator.SENTENCE,
            after(among("called termed")) | after(after(among("known"))),
        )
        # jieba may leave 称之为 or 是指 as one word or as two.
        naming |= after(among("称为 称作 称做 叫做 叫作 称之为 统称 简称 所谓 又称 也称", "zh"))
        naming |= after(among("为", "zh") & after(among("称之 统称 简称 定义", "zh")))
        self._is_named = naming | after(naming & article)
        self._is_subject = opens | after(opens & article)
        explains = (copula & before(article)) | among("means refers denotes")
        explains |= among("是指 指 指的是", "zh") | (
            among("是 就是", "zh") & before(among("指 一种 一类 一个 一组", "zh"))
        )
        self._is_explained = before(explains)
        self._is_glossed = np.roll(among("which") & (corpus.separator == Separator.PUNCTUATION) & before(explains), -1)
        self._ends = np.roll((corpus.separator > Separator.SPACE) | is_function, -1)

        # No article stands before a true preposition or conjunction. A slip, or the variable a, seldom recurs.
        pair = 3 * corpus.hash[corpus.token] + np.roll(corpus.hash[corpus.token], -1)
        may_modify = among(_CONNECTIVES) & before(~is_function)
        pairs, which, uses = np.unique(pair[may_modify], return_inverse=True, return_counts=True)
        as_noun = np.bincount(which, self._after_article[may_modify], len(pairs))
        self.is_modifier = may_modify & np.isin(pair, pairs[as_noun >= np.maximum(2, uses / 3)])
        """A preposition or conjunction that is part of a name, as in "a for loop"."""

    def defines(self, first: Ints, last: Ints) -> Flags:
        """As in "A cell is the…", "a cell, which is the…" "…is called a cell", "细胞是一种…" and "…称为细胞"."""
        defined: Flags = (
            (self._is_subject[first] & self._is_explained[last])
            | (self._after_article[first] & self._is_glossed[last])
            | (self._is_named[first] & self._ends[last])
        )
        # "The area of a circle is the…" defines no new name.
        return defined & np.equal(self._articles_so_far[first], self._articles_so_far[last])
