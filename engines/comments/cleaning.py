"""The forms of a comment that the engine works on. This module is light enough for the web process."""

import unicodedata
from collections.abc import Iterable

import regex

from engines.text import cache

_HELD_KEY = regex.compile(r"(\D)\1{4,}")
_INVISIBLE = regex.compile(r"[[\p{Cc}\p{Cs}\u00ad\u200b\u200e\u200f\u2060\ufeff]--\s]", regex.V1)
# A question mark can change the meaning, and a smiley may be all there is.
_DECORATION = regex.compile(r"[\s.,!。、…'’\"“”~]+")
_PART_ENDS = regex.compile(
    r"(?<=[.!?…;؟।])(?<!\b(?:\p{L}|dr|mr|mrs|ms|prof|vs|etc)\.)\s+|(?<=[。！？；])|\n"
    r"|(?-i:(?<=\p{Ll}{2}[.!?])(?=\p{Lu}\p{Ll}|I ))"
    r"|\b(?:but|however|although|pero|aunque|aber|nhưng|tuy nhiên|но)\b,?|, (?:mais|mas|ma|though) "
    r"|[，,](?:但是|但|不过|不過|只是|就是|可惜)",
    regex.IGNORECASE,
)
_SHORTEST_PART = 6


def for_model(text: str) -> str:
    """What the encoder reads. Capitals and held keys would only fall apart into rare tokens."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).lower()
    return str(_HELD_KEY.sub(r"\1\1\1\1", " ".join(text.split())))


def fold_key(model_text: str) -> str:
    """The same for two comments that differ only in case, spacing and punctuation."""
    return _DECORATION.sub(" ", model_text).strip() or model_text


def parts(text: str) -> list[str]:
    """Sentences, split again where one turns on a "but"."""
    found = [
        part
        for part in (piece.strip().strip(" ,") for piece in _PART_ENDS.split(text))
        if len(part.encode(errors="replace")) >= _SHORTEST_PART
    ]
    return found if len(found) > 1 else [text.strip()]


def forget(texts: Iterable[str]) -> None:
    """Erase every cached vector that came from these comments."""
    cache.forget(for_model(piece) for text in texts for piece in {text, *parts(text), *parts(for_model(text))})
