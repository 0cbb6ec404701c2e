"""Taking apart the cells of a question with tick boxes, or with an "Other" box to type in."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

import regex

from lti_tool.core.spreadsheets import cells

# Forms put one of these between ticked boxes. A comma inside a choice is followed by a small letter, or is escaped.
_SEPARATORS = [
    regex.compile(each) for each in ("┋", r"\|", "\n", " {3}", ";", r"(?<![\\\d]),(?! ?\p{Ll})|(?<=\d),(?!\d{3})")
]
_OTHER = regex.compile(
    r"(?is)(?:others?|otr[oa]s?|outr[oa]s?|autres?|sonstiges?|andere?s?|altro|khác|其他|其它|その他|기타)"
    r"(?: ?[(（][^()（）]{0,40}[)）])?(?: ?[:：] ?| [-–] |〖)(.*?)〗?"
)
_SURELY_TYPED = 4
"""In words. A shorter answer that only one person gave may well be a choice."""


def typed_under_other(piece: str) -> str | None:
    """What follows a form's own mark for a typed answer, as in "Other: the podcast"."""
    return match[1].strip() if (match := _OTHER.fullmatch(piece)) else None


def ticked(answers: Collection[str]) -> dict[str, list[str]]:
    """The choices in each distinct cell. A cell is split only if its column shows that boxes were ticked."""
    for separator in _SEPARATORS:
        split = {answer: _pieces(answer, separator) for answer in answers}
        firsts = {pieces[0] for pieces in split.values()}
        ends_with_it = separator.pattern == ";" and all(answer.endswith(";") for answer in answers)
        if ends_with_it or any(piece in firsts for pieces in split.values() for piece in pieces[1:]):
            return split
        if separator.pattern == "┋" and any(len(pieces) > 1 for pieces in split.values()):
            return split
    return {answer: [answer] for answer in answers}


def times_chosen(answers: Counter[str], choices_in: Callable[[str], Iterable[str]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for answer, count in answers.items():
        counts.update(dict.fromkeys(choices_in(answer), count))
    return counts


def write_ins(column: Sequence[str]) -> dict[str, str]:
    """What somebody typed in a column of choices, without the boxes that they ticked, by the cell that holds it."""
    answers = Counter(filter(None, column))
    split = ticked(answers)
    counts = times_chosen(answers, split.__getitem__)
    found = {}
    for answer, pieces in split.items():
        marked = next((piece for piece in pieces if typed_under_other(piece) is not None), None)
        # Forms put what was typed last, and it may hold commas of its own.
        first = marked or next((piece for piece in pieces if counts[piece] == 1), None)
        if first is None:
            continue
        rest = answer[answer.index(first) :].strip("; ")
        typed = typed_under_other(rest) if marked else rest if cells.length(rest) >= _SURELY_TYPED else None
        if typed and not (cells.is_on_a_scale(typed) or cells.is_full_name(typed) or cells.is_address(typed)):
            found[answer] = typed
    return found


def _pieces(answer: str, separator: "regex.Pattern[str]") -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, separator.split(answer))))) or [answer]
