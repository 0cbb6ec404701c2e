"""Whether an answer could name someone. There are other quotes, so a doubt is reason enough to pass one over."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path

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
# Where a person's name would stand, in English. Capitals can't be relied on.
_AFTER_A_ROLE = regex.compile(
    r"\b(?:ta|gsi|tutor|prof|professor|teacher|lecturer|instructor|demonstrator|miss|ms|sir|madam|partner|classmate"
    r"|(?:thanks|kudos|props|shout ?out) to|thanks|thank you|asked|emailed|taught by|named|called)[,.]? "
    r"(?=(\p{L}{2,}+)(?!'t))"
)
_AS_A_PERSON = regex.compile(
    r"\b(\p{L}{2,})(?:'s\b| (?:sir|ma'?am|(?:(?:always|never|really|often|also|just) )?(?:explain(?:s|ed)|taught"
    r"|teaches|helped|said|says|told|replie[sd]|answered|speaks|spoke|talk(?:s|ed)|cares|knows|marked|graded|came"
    r"|(?:did|does)(?:n't)?|(?:is|was)(?: so| very| really| super| an?)* (?:rude|kind|patient|helpful|friendly|nice"
    r"|lovely|amazing|great|awesome|the best|the worst|approachable|knowledgeable|late|unfair|mean)))\b)"
)
_COMMON_NAMES = frozenset(Path(__file__).with_name("common_names.txt").read_text(encoding="utf-8").split())
"""They are too frequent to stand out as rare words, and have no other common meaning in English."""
_RARE = 3.3
"""On the Zipf scale: two in a million words."""
_ROLES = {"student", "teacher", "tutor", "lab", "class", "he", "she", "it", "who", "the"}
_ALSO_NAMES = {"mark", "marks", "long", "hard", "page", "learn", "read", *_ROLES}


@cache
def _everyday_words() -> frozenset[str]:
    import stopwordsiso

    return frozenset({*stopwordsiso.stopwords(["en", "es", "vi"]), *_ALSO_NAMES})


def _is_rare(word: str) -> bool:
    from wordfreq import zipf_frequency

    return all(zipf_frequency(each, "en", "small") < _RARE for each in (word, word.removesuffix("s")))


def _names_a_stranger(text: str) -> bool:
    """Someone who is on no list of the course's people, such as a guest, or anybody in an uploaded file."""
    text = plain(text).replace("’", "'")
    if not _COMMON_NAMES.isdisjoint(_WORD.findall(text)):
        return True
    return any(map(_is_rare, (*_AFTER_A_ROLE.findall(text), *_AS_A_PERSON.findall(text))))


class NameScreen:
    def __init__(self, names: Iterable[str] = ()) -> None:
        names = list(names)
        self._words = set(_WORD.findall(folded(" ".join(names))))
        self._words |= set(map(plain, self._words))
        self._pairs = {pair for name in names for pair in pairwise(_WORD.findall(plain(name)))}
        self._unspaced: set[str] = set()
        families: set[str] = set()
        for name in (each for each in names if not each.isascii()):
            if parts := _UNSPACED.findall(name):
                whole = "".join(parts)
                # The family name stands first unless the LMS keeps the two apart.
                families |= {whole[0], *parts}
                self._unspaced |= {whole, "".join(parts[::-1]), whole[-2:], *(each for each in parts if each[1:])}
        self._unspaced |= {family + title for family in families for title in _TITLES}
        self._lengths = set(map(len, self._unspaced))

    def names_someone(self, text: str) -> bool:
        if _CONTACT_OR_TITLE.search(text) or (not text.isascii() and self._has_unspaced_name(text)):
            return True
        if _names_a_stranger(text) or self._has_everyday_name(plain(text)):
            return True
        sentences = _SENTENCE_END.split(_UNSPACED.sub(" ", text))
        return any(self._is_name(word, place) for each in sentences for place, word in enumerate(_WORD.findall(each)))

    def _has_unspaced_name(self, text: str) -> bool:
        """A text has far fewer places than a large class has names."""
        return any(text[at : at + length] in self._unspaced for length in self._lengths for at in range(len(text)))

    def _has_everyday_name(self, text: str) -> bool:
        """In lower case, "will" is a name only beside its surname, or where it acts as a person does."""
        acting = self._words.intersection(_AS_A_PERSON.findall(text)) - _ROLES
        return bool(acting) or not self._pairs.isdisjoint(pairwise(_WORD.findall(text)))

    def _is_name(self, word: str, place: int) -> bool:
        """An everyday word counts only with a capital, as Will does. One as short as An needs it in mid-sentence."""
        if word[0].isupper():
            return plain(word) in self._words and (place > 0 or len(word) > 3 or folded(word) not in _everyday_words())
        return len(word) > 2 and folded(word) in self._words and folded(word) not in _everyday_words()
