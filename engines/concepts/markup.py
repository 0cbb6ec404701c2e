"""What a document's text holds besides prose: headings, emphasis, exercises, and noise that is never a concept.

A heading's line starts with "# ", and an emphasised or glossary term is wrapped in "**". Text that was pasted into a
table may have neither, and may still hold code, formulas and addresses.
"""

import re
from collections.abc import Container

Span = tuple[int, int]

_NOISE = re.compile(
    r"""
      ```[^`]{0,20000}``` | ^~~~[^~]{0,20000}~~~                      # blocks of code
    | \$\$[^$]{1,2000}\$\$ | \$(?=[^\s\d$])[^$\n]{1,200}(?<=\S)\$     # formulas, but not prices
    | \\\([^\n]{1,300}?\\\) | \\\[[^\n]{1,300}?\\\] | \\[A-Za-z]+
    | </?[a-z]+(?:\ [a-z-]+=[^<>\n]{0,300})?/?> | &[a-z]{2,6};        # HTML
    | \[[A-Za-z]+(?:[\ _][A-Za-z]+)?\](?!\()                          # a caption's note on sounds, or a citation's key
    | (?:©|\([cC]\)\ \d{4}|[Cc]opyright\ \d{4})[^\n.]{0,40}
    | (?<![A-Za-z0-9_])(?:
        (?:https?://|www\.)[!-~]+                                     # addresses
      | [A-Za-z][A-Za-z0-9.+-]{0,60}@[A-Za-z0-9.-]+
      | [A-Za-z][A-Za-z0-9-]{0,60}(?:_\w|\.[a-z]{2}|::\w)[\w./:]*      # names of files and variables
      | [a-z][a-z0-9]{0,30}\((?!e?s\))[a-z0-9_,\ ]{0,20}\)             # calls
      | [a-z]{2,20}[A-Z][a-z][A-Za-z0-9]*
      | (?!ISO|IEEE|RFC|IFRS|ASC)[A-Z]{2,5}[\ -]?\d{3,5}[A-Z]?\b      # course codes
    )
    """,
    re.VERBOSE | re.MULTILINE | re.ASCII,
)
# The label of an exercise's part, on a line of its own or before its text. "Solutions" may be a chapter of chemistry.
_LABEL = re.compile(
    r"^[#*\d. ]{0,12}(?:solution|problem statement|learning (?:objective|outcome|goal|module)s?|解答)"
    r"(?=[*\d. ]{0,12}(?:$|[:：]|(?:using|by|with|part) ))",
    re.MULTILINE | re.IGNORECASE,
)
_CODE_SIGN = re.compile(
    r"[{}]|[=!+<>-]=|\+\+[;)]|\);|<-|\w\[\w|^\s*(?:#include|import [\w.]+$|def |>>>|//)|= ?\w.*;$", re.ASCII
)
_MAX_CODE_LINE, _CHARACTERS_PER_SIGN = 200, 40
_HEADING = re.compile(r"^#{1,6} .*", re.MULTILINE)
_EMPHASIS = re.compile(r"\*\*([^*\n]{1,100}\*?)\*\*")
_MARKS = re.compile(r"\*\*|^#{1,6} ", re.MULTILINE)
_EXERCISE = re.compile(
    r"^(?P<heading>#{1,6} )?[\W\d]{0,12}"
    r"(?:(?:worked |practice |review )?(?:example|exercise|question|homework|problem(?= \d|s? set)|activity(?= \d))s?\b"
    r"(?(heading)|[ *]{0,3}[\d:.])|例题|例 ?[\d一二三四五：]|练习|习题|思考题).*",
    re.MULTILINE | re.IGNORECASE,
)


def prose(text: str, kept: Container[str] = ()) -> str:
    """The text with its noise overwritten by punctuation, so that every word keeps its place.

    `kept` holds case-folded words, such as "node.js", that look like code but that a teacher has listed.
    """

    def blank(match: re.Match[str]) -> str:
        return match[0] if match[0].casefold().rstrip(".:") in kept else "|" * len(match[0])

    lines = _NOISE.sub(blank, _LABEL.sub(lambda label: "|" * len(label[0]), text)).split("\n")
    return "\n".join("|" * len(line) if _is_code(line) else line for line in lines)


def _is_code(line: str) -> bool:
    return len(line) <= _MAX_CODE_LINE and _CHARACTERS_PER_SIGN * len(_CODE_SIGN.findall(line)) > len(line)


def headings(text: str) -> list[Span]:
    return [match.span() for match in _HEADING.finditer(text)]


def emphases(text: str) -> list[Span]:
    return [match.span(1) for match in _EMPHASIS.finditer(text)]


def exercises(text: str) -> list[Span]:
    """A paragraph that opens as an example or an exercise, or all that stands under such a heading."""
    spans = []
    for match in _EXERCISE.finditer(text):
        end = match.end()
        if match["heading"]:
            end = following.start() if (following := _HEADING.search(text, end)) else len(text)
        spans.append((match.start(), end))
    return spans


def without_marks(text: str) -> str:
    return _MARKS.sub("", text)
