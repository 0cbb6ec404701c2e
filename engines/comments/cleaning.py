"""The forms of a comment that the engine works on. This module is light enough for the web process."""

import unicodedata
from collections.abc import Iterable

import regex

_REPEATED_CHARACTER = regex.compile(r"(\D)\1{4,}")
_INVISIBLE = regex.compile(r"[[\p{Cc}\p{Cs}\u00ad\u200b\u200e\u200f\u2060\ufeff]--\s]", regex.V1)
# A question mark can change the meaning, and a smiley may be all there is.
_PUNCTUATION = regex.compile(r"[\s.,!。、…'’\"“”~]+")
_CLAUSE_ENDS = regex.compile(
    r"(?<=[.!?…;؟।])(?<!\b(?:\p{L}|dr|mr|mrs|ms|prof|vs|etc)\.)\s+|(?<=[。！？；])|\n"
    r"|(?-i:(?<=\p{Ll}{2}[.!?])(?=\p{Lu}\p{Ll}|I ))"
    r"|\b(?:but|however|although|pero|aunque|aber|nhưng|tuy nhiên|но)\b,?|, (?:mais|mas|ma|though) "
    r"|[，,](?:但是|但|不过|不過|只是|就是|可惜)",
    regex.IGNORECASE,
)
_MIN_CLAUSE_BYTES = 6


def normalise(text: str) -> str:
    """What the encoder reads. Capitals and long runs of one letter would only fall apart into rare tokens."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).lower()
    return str(_REPEATED_CHARACTER.sub(r"\1\1\1\1", " ".join(text.split())))


def repeat_key(model_text: str) -> str:
    """The same for two comments that differ only in case, spacing and punctuation."""
    return _PUNCTUATION.sub(" ", model_text).strip() or model_text


def clause_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, split again where one turns on a "but"."""
    spans, end = [], 0
    for clause in clauses(text):
        start = text.index(clause, end)
        end = start + len(clause)
        spans.append((start, end))
    return spans


def clauses(text: str) -> list[str]:
    found = [
        clause
        for clause in (piece.strip().strip(" ,") for piece in _CLAUSE_ENDS.split(text))
        if len(clause.encode(errors="replace")) >= _MIN_CLAUSE_BYTES
    ]
    return found if len(found) > 1 else [text.strip()]


def encoded_forms(texts: Iterable[str]) -> set[str]:
    """Every text that may have a cached vector because of these comments."""
    return {normalise(piece) for text in texts for piece in {text, *clauses(text), *clauses(normalise(text))}}
