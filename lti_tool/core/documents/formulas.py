"""Formulas. A displayed one is left out, and one inside a sentence stays only if it is a few symbols."""

import re
from functools import cache, lru_cache
from typing import Any

from lti_tool.core.documents.marks import OMITTED, unmarked

_MAX_SOURCE, _MAX_SYMBOLS = 60, 20
_DISPLAYED = re.compile(
    r"\$\$(?P<dollars>[^$]{1,3000})\$\$|\\\[(?:[^\\]|\\[^\[\]]|\\\\\[){1,3000}+\\\]"
    r"|\\begin\{(?P<name>(?:equation|align|eqnarray|gather|multline)\*?)\}(?:(?!\\begin\{(?P=name)).){0,3000}?"
    r"\\end\{(?P=name)\}",
    re.DOTALL,
)
# Pandoc's rule tells dollars round a formula from prices.
_INLINE = re.compile(r"\\\(([^\n]{1,500}?)\\\)|(?<![A-Za-z0-9$])\$(?!\s)([^$\n]{1,500})(?<!\s)\$(?![A-Za-z0-9])")
_RELATION = re.compile(r"[=≠≈≡≤≥∑∏∫∂√∈⊆∝]")
_WORDS = re.compile(r"(?!log|exp|sin|cos|tan|max|min|lim)\b[^\W\d_\U0001d400-\U0001d7ff]{3,}|[\u3040-\u9fff]{2}")


def without_tex(text: str) -> str:
    """For text with the delimiters that MathJax reads. Moodle's authors put $$ inside sentences too."""

    def displayed(match: re.Match[str]) -> str:
        is_alone = text[match.start() - 1 : match.start()] in "\n" and text[match.end() : match.end() + 1] in "\n"
        return "" if is_alone else inline_tex(match["dollars"]) if match["dollars"] else OMITTED

    return _INLINE.sub(lambda match: inline_tex(match[1] or match[2]), _DISPLAYED.sub(displayed, text))


@lru_cache(4096)
def inline_tex(source: str) -> str:
    if len(source) > _MAX_SOURCE:
        return OMITTED
    try:
        return inline_symbols(_converter().latex_to_text(source) if re.search(r"[\\{]", source) else source)
    except Exception:  # pylatexenc meets a command that lacks its argument with errors of many kinds.
        return OMITTED


def inline_symbols(symbols: str) -> str:
    symbols = " ".join(unmarked(symbols).split())
    return symbols if 0 < len(symbols) <= _MAX_SYMBOLS and not re.search("[a-z]{4}", symbols) else OMITTED


def is_formula(line: str) -> bool:
    """Whether a line that was typed or typeset is an equation with hardly a word."""
    if not _RELATION.search(line):
        return False
    words = _WORDS.findall(line)
    return len(words) < 3 and 2 * sum(map(len, words)) < len(line.replace(" ", ""))


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text(strict_latex_spaces="based-on-source")
