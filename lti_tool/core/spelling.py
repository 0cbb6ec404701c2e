"""Telling when two typed names are the same name."""

import unicodedata


def folded(name: str) -> str:
    """A comparison key that ignores case, spacing and the width of letters."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
