"""SubRip and WebVTT captions as marked text."""

import re
from collections import Counter
from html import unescape
from itertools import groupby

from lti_tool.core.documents.lines import joined, tidy_lines

_CUE = re.compile(r"^[\d:., ]+-->.*\n((?:.+\n?)*)", re.MULTILINE)
_STYLING_OR_SOUND = re.compile(r"</?[A-Za-z\d][^<>\n]{0,100}>|\{\\[^{}\n]{0,100}\}|(?<!\w)\[[^\[\]\n]{3,40}\]")
_TURN = re.compile(r"(?:>>|- )? ?(?:([^\W\da-z][\w.'-]*(?: [^\Wa-z][\w.'-]*){0,3})(?:: |：))?")
_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[A-Z])|(?<=[。！？])")


def captions_text(source: str) -> str:
    """The speech, with a line for each sentence."""
    cues = "\n".join(_CUE.findall(re.sub(r"\n[ \t]*\n(?=\d+\n)", "\n\n", source)))
    lines = tidy_lines(unescape(_STYLING_OR_SOUND.sub("", cues)).splitlines())
    turns = [turn for line in lines if (turn := _TURN.match(line))]
    labels = Counter(turn[1] for turn in turns)
    speech = (
        turn.string[turn.end() :] if not turn[1] or turn[1].isupper() or labels[turn[1]] > 1 else turn.string
        for turn in turns
    )
    # Rolling captions show each line again in the next cue.
    return _SENTENCE_END.sub("\n", joined(line for line, _ in groupby(speech)))
