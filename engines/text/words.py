"""Words, in languages with spaces and without. Chinese is segmented by jieba; Thai, Japanese and the like by ICU."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

import regex

Span = tuple[int, int]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}\u200c]*"
# Apostrophes and decimal points stay inside a word, and so do the signs in C++ and C#.
_WORD = regex.compile(
    rf"([{_UNSPACED}]+)|{_RUN}(?:(?:['’]|(?<=\d)[.,](?=\d)){_RUN})*(?:(?:\+\+|#)(?!{_LETTER}))?", regex.V1
)
_CHINESE = regex.compile(r"\p{Han}+")
_UNSPACED_LETTER = regex.compile(f"[{_UNSPACED}]")


def spans(text: str) -> list[Span]:
    """Where each word starts and ends."""
    found: list[Span] = []
    for match in _WORD.finditer(text):
        if match[1]:
            found.extend((match.start() + start, match.start() + end) for start, end in _segment(match[1]))
        else:
            found.append(match.span())
    return found


def words(text: str) -> list[str]:
    """The words, case-folded."""
    return [text[start:end].casefold().replace("’", "'") for start, end in spans(text)]


def join(parts: Iterable[str]) -> str:
    """Words as a phrase, with spaces only where the script has them."""
    phrase = ""
    for word in parts:
        tight = not phrase or (_UNSPACED_LETTER.match(phrase[-1]) and _UNSPACED_LETTER.match(word))
        phrase += word if tight else f" {word}"
    return phrase


def _segment(run: str) -> Iterator[Span]:
    if _CHINESE.fullmatch(run):
        import rjieba

        return ((start, end) for _, start, end in rjieba.tokenize(run))
    from icu4py.breakers import WordBreaker

    # Its own offsets count UTF-16 units, not characters.
    return pairwise(accumulate(map(len, WordBreaker(run, "und")), initial=0))
