"""Whether an answer could name someone. There are other quotes, so a doubt is reason enough to pass one over."""

from collections.abc import Iterable
from functools import cache

import regex

from lti_tool.core.spelling import folded, plain

_WORD = regex.compile(r"[\p{L}\p{M}]{2,}")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}\p{Thai}]+")
_SENTENCE_END = regex.compile(r"[.!?\n]")
_CONTACT_OR_TITLE = regex.compile(
    r"@\w|\d(?:[ -]?\d){6}|\b(?:(?i:dr|dra|prof|mrs?|sra?|mme)\.? ?\p{Lu}|(?i:dr|mrs?)\.? \p{L}"
    r"|(?:Ms\.?|Miss|Sir|Madam|Herr|Frau|(?i:professor|profesora?|thầy|cô)) \p{Lu})"
)
_TITLES = ("老师", "老師", "教授", "同学", "助教", "先生", "さん", "교수", "선생")
_ALSO_NAMES = {"mark", "marks", "long", "hard", "page", "learn", "student", "teacher", "tutor", "lab", "class", "read"}


@cache
def _everyday_words() -> frozenset[str]:
    import stopwordsiso

    return frozenset({*stopwordsiso.stopwords(["en", "es", "vi"]), *_ALSO_NAMES})


class NameScreen:
    def __init__(self, names: Iterable[str] = ()) -> None:
        names = list(names)
        self._words = set(_WORD.findall(folded(" ".join(names))))
        self._words |= set(map(plain, self._words))
        self._unspaced: set[str] = set()
        for name in (each for each in names if not each.isascii()):
            if parts := _UNSPACED.findall(name):
                whole = "".join(parts)
                # The family name stands first unless the LMS keeps the two apart.
                titled = (family + title for family in {whole[0], *parts} for title in _TITLES)
                self._unspaced |= {
                    whole,
                    "".join(parts[::-1]),
                    whole[-2:],
                    *titled,
                    *(each for each in parts if each[1:]),
                }

    def names_someone(self, text: str) -> bool:
        if _CONTACT_OR_TITLE.search(text) or (not text.isascii() and any(each in text for each in self._unspaced)):
            return True
        sentences = _SENTENCE_END.split(_UNSPACED.sub(" ", text))
        return any(self._is_name(word, place) for each in sentences for place, word in enumerate(_WORD.findall(each)))

    def _is_name(self, word: str, place: int) -> bool:
        """An everyday word counts only with a capital, as Will does. One as short as An needs it in mid-sentence."""
        if word[0].isupper():
            return plain(word) in self._words and (place > 0 or len(word) > 3 or folded(word) not in _everyday_words())
        return len(word) > 2 and folded(word) in self._words and folded(word) not in _everyday_words()
