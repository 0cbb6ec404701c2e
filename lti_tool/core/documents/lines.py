"""Text as one line for each heading or paragraph."""

import re
from collections.abc import Iterable

# Terminal colours come with pasted program output.
_INVISIBLE = re.compile(r"\x1b\[[\d;]{0,20}m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ufffe]")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3001-\u30ff\u3400-\u9fff\uff0c]")
_SENTENCE_ENDS = tuple(".!?:。！？：")


def tidy_lines(lines: Iterable[str]) -> list[str]:
    """Without blank lines, invisible characters or runs of spaces."""
    return [tidy for line in lines if (tidy := " ".join(_INVISIBLE.sub("", line).split()))]


def unwrapped(text: str) -> str:
    """Rejoins the lines that were broken only to fit a page."""
    lines = tidy_lines(text.splitlines())
    full = 0.7 * max(map(len, lines), default=0)
    parts = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if line.endswith(_SENTENCE_ENDS):
            joint = "\n"
        elif _UNSPACED.match(line[-1]) and _UNSPACED.match(following):
            joint = "" if len(line) >= max(full, 20) else "\n"
        else:
            joint = " " if len(line) >= 40 and (following[:1].islower() or len(line) >= full) else "\n"
        parts += [line, joint]
    return "".join(parts).strip()
