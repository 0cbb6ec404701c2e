"""Text as one line for each heading or paragraph."""

import re
from collections.abc import Iterable

from lti_tool.core.documents.marks import unmarked

# Terminal colours come with pasted program output.
_INVISIBLE = re.compile(r"\x1b\[[\d;]{0,20}m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ufffe]")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3001-\u30ff\u3400-\u9fff\uff0c]")
_SENTENCE_ENDS = tuple(".!?:。！？：")
_BULLETS = tuple("•▪●■◦▶►")


def tidy_lines(lines: Iterable[str]) -> list[str]:
    """Without blank lines, invisible characters or runs of spaces."""
    return [tidy for line in lines if (tidy := " ".join(_INVISIBLE.sub("", line).split()))]


def shortened(text: str, most: int) -> str:
    """At most this many characters, the last of which shows a cut."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def joined(lines: Iterable[str]) -> str:
    """As one line, with no space where the script has none."""
    return re.sub(f"(?<={_UNSPACED.pattern})\n(?={_UNSPACED.pattern})", "", "\n".join(lines)).replace("\n", " ")


def unwrapped(text: str, narrowest: int = 40) -> str:
    """Rejoins the lines that were broken only to fit a page, or a column of at least `narrowest` characters."""
    lines = tidy_lines(text.splitlines())
    bare = [unmarked(line) or " " for line in lines]
    full = 0.7 * max(map(len, bare), default=0)
    parts = []
    for marked, line, following in zip(lines, bare, [*bare[1:], ""], strict=False):
        if line.endswith(_SENTENCE_ENDS) or following.startswith(_BULLETS):
            joint = "\n"
        elif _UNSPACED.match(line[-1]) and _UNSPACED.match(following):
            joint = "" if len(line) >= max(full, 20) else "\n"
        else:
            joint = " " if len(line) >= (narrowest if following[:1].islower() else max(full, 40)) else "\n"
        parts += [marked, joint]
    return "".join(parts).strip()
