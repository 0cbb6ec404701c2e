"""What a font's name says about the text that is set in it."""

import re
from functools import lru_cache

_MONOSPACED = re.compile(r"(?i)mono(?!type)|courier|consol|menlo|monaco|typewriter|code(?<!unicode)|(?:cm|sf|tx)s?l?tt")
_EMPHATIC = re.compile(r"(?i)bold|ital|oblique|black|-medi(?!um)|-it$|(?:cm|sf)(?:ss)?(?:bx|ti|sl)")
_MATHEMATICAL = re.compile(r"(?i)math|cmmi|cmsy|cmex|msbm|symbol")
MOSTLY_MONOSPACED = 0.8
"""Past this share of a document, a monospaced font is its author's taste and no sign of code."""


def is_monospaced(font: str) -> bool:
    return bool(_MONOSPACED.search(font))


@lru_cache
def is_mathematical(font: str) -> bool:
    return bool(_MATHEMATICAL.search(font))


@lru_cache
def is_emphatic(font: str) -> bool:
    return bool(_EMPHATIC.search(font)) and not is_mathematical(font) and not is_monospaced(font)
