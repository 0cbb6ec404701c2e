"""Telling when two typed names are the same name."""

import unicodedata

_ACCENTS = dict.fromkeys(range(0x300, 0x370))
# Unicode does not take these apart into a letter and an accent.
_PLAIN = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "’": "'"}) | _ACCENTS


def folded(name: str) -> str:
    """A comparison key that ignores case, spacing and the width of letters."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def name_key(name: str) -> str:
    """Also ignores where the spaces are."""
    return folded(name).replace(" ", "")


def plain(text: str) -> str:
    """Without case and accents, so that "emile" finds "Émile", which sorts under E."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN)


def written_forms(name: str) -> list[str]:
    """An LMS may show 王芳 as "芳 王", but Chinese, Japanese and Korean names are typed family name first, unspaced."""
    parts = name.split()
    if len(parts) == 2 and all(unicodedata.east_asian_width(letter) == "W" for letter in "".join(parts)):
        return [name, parts[0] + parts[1], parts[1] + parts[0]]
    return [name]
