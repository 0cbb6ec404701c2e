"""Whether a phrase that the atlas lacks has the form of a term, and is no sentence fragment, name or signpost.

Chinese has jieba's parts of speech. English has none here, so a verb is told by its inflections in everyday text and
by the article that follows it, and the last words of the atlas's names serve as a list of nouns.
"""

import re

import numpy as np

from engines.common.arrays import Flags, Ints
from engines.concepts.corpus import Corpus, Separator
from engines.text.language import RAREST, is_han


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Words about the course, and not about its subject. The first kind spoils a phrase anywhere, and the second at its end.
_ADMINISTRATIVE = _set(
    "lecture slide chapter homework quiz exam midterm syllabus instructor professor prof dr university textbook video "
    "week semester today tutorial handout worksheet fig et al eq appendix acknowledgement copyright readme "
    "cont contd breakout jupyter colab "
    "monday tuesday wednesday thursday friday january february april june july august september october november "
    "december 课程 老师 同学 本章 本节 考试 课件 教材 大学 学院 章节 笔记 考点 例题 习题 练习"
)
SIGNPOSTS = _set(
    "example exercise introduction intro overview summary outline review recap conclusion reference reading note hint "
    "tip question answer objective goal outcome agenda content figure section part step lesson topic idea concept "
    "definition remark discussion detail basic takeaway preview motivation background intuition application "
    "advantage disadvantage pro con reason thing way kind lot bit fact issue author student course warning caution "
    "ii iii iv 概述 简介 介绍 小结 总结 引言 前言 概念 定义 特点 特征 优点 缺点 例子 示例 注意 参考 资料 "
    "内容 目录 目标 步骤 方面 情况 意义 应用 区别 分类 原因 要点 思路 含义 通论 总论 概论 背景 答案 部分 "
    "层面 时候 东西 作业"
)
_ADJECTIVE_OR_ADVERB = re.compile(
    r"(?<=...)(?:ly|[^e]ed|ous|[ai]ble|ful|less|ical|ive|al|ic|ar|est|i[sz]e|ify|n't|'s)$"
)
_ABSTRACT_NOUN = re.compile(r"(?<=....)(?:ism|ment|tion|ance|ity|ogy)$")
_VAGUE = _set(
    "simple basic easy good bad better best nice important interesting useful efficient specific particular classic "
    "typical usual original actual whole entire previous following different similar various possible main key "
    "fundamental elementary additional extra single full resulting corresponding observed same equal final "
    "higher lower larger smaller practical "
    "不同 具体 各种 主要 常见 重要 其他"
)
_ASPECTS = _set(
    "history type form role use nature origin importance implication consequence benefit limitation comparison "
    "realization implementation interpretation derivation"
)
"""Before "of", these make a heading about a concept, as in "History of federalism"."""
_OF = _set("of de del la du des d l di della da do dos das der von van")
_IMPERATIVES = _set("suppose consider assume let recall remember imagine explain describe define compute calculate")
_INSTRUCTIONS = _set("update approximate estimate evaluate apply use train solve find choose select reach")
_NUMBERED_PART = re.compile(r"第[一二三四五六七八九十百\d]+(?:[章节讲篇课]|部分|单元)")
_CHINESE_NOUN_TAGS = ("n", "vn", "an", "l", "j", "i", "eng", "x")
_CHINESE_GRAMMAR_TAGS = ("u", "p", "c", "d", "r", "f", "y", "t")
_MIN_VERB_COMMONNESS = 3.2


class NounPhrases:
    def __init__(self, corpus: Corpus, nouns: frozenset[str]) -> None:
        self._corpus, self._nouns = corpus, nouns
        is_article = corpus.is_article[corpus.token]
        is_joined = corpus.separator == Separator.SPACE
        self._after_article: Flags = np.roll(is_article, 1) & is_joined
        self._before_article: Flags = np.roll(is_article & is_joined, -1)
        self._after_function_word: Flags = np.roll(corpus.is_function_word[corpus.token], 1) & is_joined
        self._ends_clause: Flags = np.roll(corpus.separator > Separator.SPACE, -1)
        is_lower = np.array([word.islower() for word in corpus.vocabulary], bool)
        self._seen_in_lower_case = np.isin(corpus.hash, corpus.hash[is_lower])
        self._mid_sentence: Flags = (corpus.separator < Separator.SENTENCE) & (corpus.prominence == 0)

    def holds(self, first: Ints, last: Ints, is_marked: bool) -> bool:
        """Of the phrase with these occurrences. A marked one is defined, emphasised or a whole heading."""
        corpus = self._corpus
        tokens = corpus.token[first[0] : last[0] + 1].tolist()
        stems = [corpus.stems[token] for token in tokens]
        if not _ADMINISTRATIVE.isdisjoint(stems) or stems[-1] in SIGNPOSTS or len(set(stems)) < len(stems):
            return False
        if "/" in corpus.text(first[0], last[0]) or "versus" in stems or "vs" in stems:
            return False
        if any(stem[0].isdigit() or (stem[-1].isdigit() and len(stem) < 4) for stem in stems):
            return False
        if corpus.language.code == "zh":
            return self._is_chinese_term(tokens, is_marked)
        if any(corpus.is_filler[token] and not self._may_be_inside(token) for token in tokens[1:-1]):
            return False
        if len("".join(stems)) < 3 and stems[0].isascii():
            return False
        if corpus.language.code == "en":
            return not self._is_proper_name(first, last) and self._is_english_term(tokens, first, last, is_marked)
        # German capitalises every noun.
        is_name = corpus.language.code != "de" and self._is_proper_name(first, last)
        # An article or a preposition often stands before a noun, and seldom before a verb.
        is_noun = (is_marked and len(tokens) == 1) or self._after_function_word[first].mean() >= 0.3
        return is_noun and not (is_name or corpus.is_filler[tokens[0]] or corpus.is_filler[tokens[-1]])

    def _is_proper_name(self, first: Ints, last: Ints) -> bool:
        """A person, place or product. "French Revolution" ends in a common noun, and "Ada Brown" does not."""
        corpus, token = self._corpus, int(self._corpus.token[last[0]])
        if (corpus.stems[token] in self._nouns and first[0] < last[0]) or _ABSTRACT_NOUN.search(corpus.stems[token]):
            return False
        endings = [corpus.vocabulary[each] for each in corpus.token[last[self._mid_sentence[first]][:50]].tolist()]
        if not endings:
            return not self._seen_in_lower_case[token] and corpus.vocabulary[token][:3].istitle()
        return sum(word[:3].istitle() for word in endings) > 0.8 * len(endings)

    def _is_english_term(self, tokens: list[int], first: Ints, last: Ints, is_marked: bool) -> bool:
        corpus = self._corpus
        words, head = [corpus.plain[token] for token in tokens], corpus.stems[tokens[-1]]
        if len(words) > 1 and (corpus.stems[tokens[0]] in SIGNPOSTS or self._before_article[last].mean() > 0.4):
            return False
        if words[1:2] == ["of"] and corpus.stems[tokens[0]] in _ASPECTS:
            return False
        if head not in self._nouns and (corpus.is_filler[tokens[-1]] or _ADJECTIVE_OR_ADVERB.search(words[-1])):
            return False
        if words[0] in _IMPERATIVES or (words[0] in _VAGUE and not (is_marked and len(first) >= 5)):
            return False
        follows_article = bool(self._after_article[first].mean() >= 0.15)
        # "Update policy network" is a step to take, and "update rule" is a term.
        if words[0] in _INSTRUCTIONS and len(words) > 2 and corpus.separator[first[0] + 1] != Separator.HYPHEN:
            return False
        if self._is_verb(head):
            # "The node holds" is never singular, as a noun would be, and seldom ends a clause.
            is_third_person = all(corpus.plain[each] != head for each in corpus.token[last[:50]].tolist())
            is_plural = is_marked or (len(last) >= 3 and self._ends_clause[last].mean() >= 0.25)
            if is_third_person and not (is_plural and head in self._nouns):
                return False
            if head not in self._nouns and not follows_article:
                return False
        opening = words[0]
        is_action = self._is_verb(opening) or (opening.endswith("ing") and opening not in self._nouns)
        is_hyphened = len(words) > 1 and corpus.separator[first[0] + 1] == Separator.HYPHEN
        if len(words) > 1 and is_action and opening not in self._nouns and not (follows_article or is_hyphened):
            return False
        if not corpus.is_filler[tokens[0]] or corpus.is_function_word[tokens[0]] or is_hyphened:
            return True
        return is_marked and (follows_article or opening in self._nouns)

    def _may_be_inside(self, token: int) -> bool:
        corpus = self._corpus
        return corpus.plain[token] in _OF or (corpus.stems[token] in self._nouns and not corpus.is_function_word[token])

    def _is_verb(self, word: str) -> bool:
        """Whether its -ing form is in everyday use."""
        commonness = self._corpus.language.commonness
        forms = (word + "ing", word.removesuffix("e") + "ing", word + word[-1] + "ing")
        return max(map(commonness, forms)) > max(_MIN_VERB_COMMONNESS, commonness(word) - 1.5, RAREST)

    def _is_chinese_term(self, tokens: list[int], is_marked: bool) -> bool:
        import rjieba

        corpus = self._corpus
        words = [corpus.vocabulary[token] for token in tokens]
        # Other Latin words are glosses, or come from code.
        if any(not is_han(word) and not word.isupper() for word in words) or not any(map(is_han, words)):
            return False
        if "".join(words)[-2:] in SIGNPOSTS or words[0] in _VAGUE or _NUMBERED_PART.match("".join(words)):
            return False
        tags = [tag for _, tag in rjieba.tag("".join(words))]
        if any(tag.startswith(_CHINESE_GRAMMAR_TAGS) for tag in tags) or corpus.is_function_word[tokens].any():
            return False
        if is_marked:
            return tags[-1].startswith((*_CHINESE_NOUN_TAGS, "v")) and not corpus.is_filler[tokens[0]]
        is_name = tags[0].startswith(("nr", "ns", "nt")) and len("".join(words)) <= 3
        is_whole = len(words[-1]) > 1 or len(words) > 1
        return (
            is_whole and not is_name and tags[-1].startswith(_CHINESE_NOUN_TAGS) and not corpus.is_filler[tokens].any()
        )
