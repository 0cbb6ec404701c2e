"""The last step for every format: what is not prose goes, and the reader's marks become the engine's."""

import re
from collections import Counter

from lti_tool.core.documents.formulas import is_formula, without_tex
from lti_tool.core.documents.lines import tidy_lines
from lti_tool.core.documents.marks import HEADING, MARKS, OMITTED, balanced_lines, term, unmarked, written

_ADDRESS = re.compile(
    r"(?<![A-Za-z0-9.+_-])(?:(?:(?:https?|ftp)://|www\.|doi:)[!-~]*[A-Za-z0-9/]"
    r"|[A-Za-z0-9.+_-]{1,64}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63})+)"
)
_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_SOUNDS = (
    "inaudible|unintelligible|indistinct|unknown|crosstalk|cough|laugh|chuckle|applause|music|noise|sound|silence"
    "|blank_audio|foreign|clears throat|音乐|掌声|笑声|听不清"
)
_CAPTION_NOISE = re.compile(
    rf"\[ ?(?i:{_SOUNDS})[^\]\n]{{0,20}}\]|\((?i:inaudible|laughter|laughs|applause|coughs)\)|[♪♫]"
    rf"|\[{_TIME}\]|{_TIME} --> {_TIME}|^\d\d?:\d\d:\d\d\S*|^>>(?!>)"
)
_SPEAKER = re.compile(rf"^[{MARKS} ]*([A-Z][A-Z.'-]+(?: [A-Z\d][A-Z.'-]*){{0,3}})[{MARKS}]?:", re.MULTILINE)
_ROLES = ("PROFESSOR", "INSTRUCTOR", "LECTURER", "TEACHER", "STUDENT", "AUDIENCE", "SPEAKER", "NARRATOR")
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page|slide|第) ?\d+ ?(?:(?:of|/) ?\d+|页)?\W*")
# Markdown leaves these as they are next to Chinese punctuation, and plain text always does.
_TYPED_EMPHASIS = re.compile(r"(?<![A-Za-z0-9*)])\*\*(?!\s)([^*\n]{1,100})\*\*(?![A-Za-z0-9])")
_EMPTY_BRACKETS = re.compile(rf" ?[(（<]{OMITTED}[)）>]")
_LETTER = re.compile(r"[^\W\d_]")


def prose(marked: str) -> str:
    """A line for each heading or paragraph of a reader's text."""
    text = without_tex("\n".join(tidy_lines(marked.split("\n"))))
    text = _TYPED_EMPHASIS.sub(lambda match: term(match[1]), _without_speakers(text))
    lines = (_EMPTY_BRACKETS.sub("", _ADDRESS.sub(OMITTED, line)) for line in balanced_lines(text))
    return "\n".join(map(written, filter(_is_prose, (_CAPTION_NOISE.sub("", line) for line in lines))))


def _without_speakers(text: str) -> str:
    """A transcript's labels are in capitals: a role, or a full name that keeps coming back."""
    turns = Counter(_SPEAKER.findall(text))

    def replaced(match: re.Match[str]) -> str:
        words = match[1].split()
        is_speaker = words[0] in _ROLES or (len(words) > 1 and words[-1].isalpha() and turns[match[1]] >= 3)
        return re.sub(f"[^{MARKS}]", "", match[0]) if is_speaker else match[0]

    return _SPEAKER.sub(replaced, text)


def _is_prose(line: str) -> bool:
    text = unmarked(line)
    return bool(_LETTER.search(text)) and not _PAGE_NUMBER.fullmatch(text) and (HEADING in line or not is_formula(text))
