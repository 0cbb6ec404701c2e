"""How a format's reader marks structure, and how that is written in the text that the concepts engine reads.

A reader's marks are Unicode noncharacters, so that nothing which an author types is taken for one. In the finished
text a heading's line starts with "# ", and an emphasised or glossary term is wrapped in "**".
"""

import re
from collections.abc import Iterator

HEADING, OPEN, CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
MARKS = HEADING + OPEN + CLOSE
OMITTED = "…"
"""Stands in a sentence for code, a formula or an address."""

_MAX_INLINE_CODE, _MAX_TERM, _MAX_HEADING = 30, 60, 150
_TERM = re.compile(f"{OPEN}([^{CLOSE}]*){CLOSE}")
_EDGES = re.compile(r"([\s\"'“‘「]*)(.*?)([\s.,:;!?\"'”’」。，：；、]*)")
_WORD = re.compile(r"[^\W\d_]{2}|[\u3400-\u9fff]|[A-Z]\*")
_UNMARKED = str.maketrans("", "", MARKS)


def heading(text: str) -> str:
    return f"\n{HEADING}{' '.join(text.split())}\n"


def term(text: str) -> str:
    return f"{OPEN}{text}{CLOSE}"


def inline_code(code: str) -> str:
    """A name stays, as in "a `for` loop"."""
    return code if len(code) <= _MAX_INLINE_CODE else OMITTED


def unmarked(text: str) -> str:
    return text.translate(_UNMARKED)


def balanced_lines(text: str) -> Iterator[str]:
    """Emphasis may be nested, span lines or come letter by letter. In these lines it does none of that."""
    depth = 0
    for line in text.split("\n"):
        pieces = []
        for piece in re.split(f"([{OPEN}{CLOSE}])", line):
            if piece in (OPEN, CLOSE):
                depth = max(0, depth + (1 if piece == OPEN else -1))
            else:
                pieces.append(term(piece) if depth and piece else piece)
        yield re.sub(f"{CLOSE}( *){OPEN}", r"\1", "".join(pieces))


def written(line: str) -> str:
    """A balanced line with the engine's marks. An author's own "**" or "# " gives way to a look-alike."""
    line = line.replace("**", "∗∗")
    if HEADING in line and len(line) <= _MAX_HEADING:
        return "# " + " ".join(unmarked(line).split())
    line = " ".join(unmarked(_TERM.sub(_written_term, line)).split())
    return re.sub(r"^(#+) ", "\\1\xa0", line)


def _written_term(match: re.Match[str]) -> str:
    edges = len(match[1]) <= _MAX_TERM and _EDGES.fullmatch(match[1])
    if not edges or not _WORD.search(edges[2]) or "*" in edges[2][:-1]:
        return match[1]
    return f"{edges[1]}**{edges[2]}**{edges[3]}"
