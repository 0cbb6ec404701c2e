"""The language of a text: which spellings are one word, and how ordinary each word is."""

import math
import re
import unicodedata
from collections import Counter
from functools import cache, cached_property

import Stemmer
import stopwordsiso
import wordfreq

COMMONEST = 7.0
RAREST = 2.5
"""The commonness of a word that the frequency lists lack."""

_FUNCTION_WORD, _EVERYDAY_VERB = 6.0, 4.3
_WORDFREQ_CODES = {"no": "nb", "hr": "sh", "tl": "fil"}
# The English stop list holds these, and terms are made of them.
_ENGLISH_NOUNS = (
    "area areas computer effect goods group groups html http index information interest join keys length line mean net "
    "novel null number numbers order point points problem problems research ring shell state states system test text "
    "value web width words work"
)
_ENGLISH_PLURALS = [
    (re.compile(ending), singular)
    for ending, singular in [
        (r"'s$", ""),
        (r"(?<=matr)ices$|(?<=append)ices$", "ix"),
        (r"(?<=vert)ices$|(?<=ind)ices$", "ex"),
        (r"(?<=the)ses$|(?<=aly)ses$", "sis"),
        (r"(?<=..)ies?$", "y"),
        (r"(?<=ss|sh|ch|us)es?$|(?<=x)es$|(?<=[gi]as)es$|(?<=^gas)es$", ""),
        (r"(?<=..[^s])(?<!.{3}[ui])(?<![gi]a)s$", ""),
    ]
]
_BRITISH = re.compile(r"(?<=...[iy])s(?=(e|ed|er|ing|ation)$)|(?<=...o)u(?=r(ing|ed|al)?$)")


def plain(word: str) -> str:
    """The word in NFKC form, case-folded, with a straight apostrophe."""
    return unicodedata.normalize("NFKC", word).casefold().replace("’", "'")


def is_han(word: str) -> bool:
    return "\u3400" <= word[0] <= "\u9fff"


class Language:
    def __init__(self, code: str) -> None:
        self.code = code
        self.stop_words = stop_words(code)

    @classmethod
    def of(cls, counts: Counter[str]) -> "Language":
        """The language whose stop words make up most of these plain words."""
        # Single Latin letters are variables in any language.
        common = [(word, count) for word, count in counts.most_common(300) if len(word) > 1 or not word.isascii()]
        codes = ["en", *sorted(stopwordsiso.langs())]
        return cls(max(codes, key=lambda code: sum(count for word, count in common if word in stop_words(code))))

    def stem(self, word: str) -> str:
        """The same for every inflection of a plain word."""
        if self._stemmer:
            return str(self._stemmer.stemWord(word))
        # Snowball's English goes too far: "computer" is not "computation".
        for ending, singular in _ENGLISH_PLURALS if word.endswith(("s", "e")) else ():
            word = ending.sub(singular, word)
        return _BRITISH.sub(lambda match: "z" * (match[0] == "s"), word)

    def commonness(self, word: str) -> float:
        """A plain word's Zipf frequency: log10 of its uses in a billion words of everyday text."""
        share = self._frequencies.get(word)
        return 9 + math.log10(share) if share else RAREST

    def is_function_word(self, word: str) -> bool:
        """Stop lists also hold words such as "force" in French, so the word must be very common too."""
        is_common = not self._frequencies or "'" in word or self.commonness(word) >= _FUNCTION_WORD
        return word in self.stop_words and is_common

    def is_filler(self, word: str) -> bool:
        """Seldom part of a term. Chinese puts no article between a verb and its object, so its verbs count too."""
        if self.code == "zh" and is_han(word) and self.commonness(word) >= _EVERYDAY_VERB:
            import rjieba

            return word in self.stop_words or [tag for _, tag in rjieba.tag(word)] in (["v"], ["d"], ["p"], ["c"])
        return word in self.stop_words

    @cached_property
    def _stemmer(self) -> Stemmer.Stemmer | None:
        try:
            return None if self.code == "en" else Stemmer.Stemmer(self.code, 0)
        except KeyError:
            return None

    @cached_property
    def _frequencies(self) -> dict[str, float]:
        code = _WORDFREQ_CODES.get(self.code, self.code)
        return wordfreq.get_frequency_dict(code, "small") if code in wordfreq.available_languages("small") else {}


@cache
def stop_words(code: str) -> frozenset[str]:
    return frozenset(stopwordsiso.stopwords(code)).difference(_ENGLISH_NOUNS.split() if code == "en" else ())
