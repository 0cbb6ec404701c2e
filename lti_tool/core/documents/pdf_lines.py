"""The lines of a PDF's page, with the type that they are set in."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lti_tool.core.documents import fonts
from lti_tool.core.documents.marks import CLOSE, OPEN, term

_WORD = re.compile(r"[^\W\u3040-\u9fff]+|[\u3040-\u9fff]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_SYMBOL_BULLET = re.compile(r"[\ue000-\uf8ff]")


@dataclass(frozen=True)
class Line:
    text: str
    """With its emphasis marked."""
    letters: str
    size: float
    height: float
    """Above the foot of the page, as a share of the page."""
    is_monospaced: bool
    is_mathematical: bool


def page_lines(page: Any) -> Iterator[Line]:
    from pypdfium2 import raw

    text_page = page.get_textpage()
    handle, (_, foot, _, top) = text_page.raw, page.get_bbox()
    # The text of a whole range can't be used: its places differ from the characters' own.
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(text_page.count_chars()))
    characters = "".join(chr(code) if code < 0x110000 else " " for code in codes)
    name, matrix = ctypes.create_string_buffer(256), raw.FS_MATRIX()

    def font_at(index: int) -> str:
        has_name = raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
        return name.value.decode("latin-1").rpartition("+")[2] if has_name else ""

    def size_at(index: int) -> float:
        raw.FPDFText_GetMatrix(handle, index, matrix)
        return float(round(raw.FPDFText_GetFontSize(handle, index) * math.hypot(matrix.c, matrix.d), 1))

    for line in re.finditer(r"[^\r\n]+", characters):
        words = [(word, font_at(word.start())) for word in _WORD.finditer(characters, *line.span())]
        if not words:
            continue
        pieces, end, shares = [], line.start(), Counter[str]()
        for word, font in words:
            pieces += [characters[end : word.start()], term(word[0]) if fonts.is_emphatic(font) else word[0]]
            end = word.end()
            shares[font] += len(word[0]) * (not word[0].isdigit())
        text = re.sub(f"{CLOSE}([-'’\x02\ufffe]){OPEN}", r"\1", "".join(pieces)) + characters[end : line.end()]
        # A broken font can give half of a surrogate pair, which can't be stored.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        longest = max(words, key=lambda each: len(each[0][0]))[0].start()
        prose = sum(len(word[0]) for word, font in words if word[0].isalpha() and not fonts.is_mathematical(font))
        yield Line(
            text=_SYMBOL_BULLET.sub(" ", text.translate(_LIGATURES)),
            letters="".join(filter(str.isalpha, text)),
            size=min(size_at(longest), max(size_at(words[0][0].start()), size_at(words[-1][0].start()))),
            height=(text_page.get_charbox(longest, loose=True)[1] - foot) / ((top - foot) or 1),
            is_monospaced=sum(n for font, n in shares.items() if fonts.is_monospaced(font)) > 0.9 * shares.total(),
            is_mathematical=prose < 4 and any(map(fonts.is_mathematical, shares)),
        )
