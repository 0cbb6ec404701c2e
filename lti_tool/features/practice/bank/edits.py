"""Which question of a new export is an edit of which stored one. No export says, and an LMS gives an edit a new id."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from lti_tool.features.practice.bank.exported import Place

_SIMILAR, _WORDS_COMPARED = 0.6, 200


class Version(NamedTuple):
    fingerprint: str
    name: str
    text: str
    id_number: str
    keys: Sequence[str]
    places: Sequence[Place]


Clue = Callable[[Version], Iterable[Hashable]]


def find_edits(stored: Sequence[Version], exported: Sequence[Version], repeated: set[Place]) -> dict[str, str]:
    """The stored fingerprint for each exported one that replaces it. Neither list has a question of the other.

    `repeated` are the categories that have a question in both. Elsewhere a name or a stem alone proves nothing, since
    two files can each have a "Q1" and a "Which is true?".
    """

    def in_repeated(each: Version) -> Iterator[Place]:
        return (place for place in each.places if place in repeated)

    def by_name(each: Version) -> list[Hashable]:
        return [(place, each.name) for place in each.places]

    clues: list[Clue] = [
        lambda each: [(place, each.id_number) for place in each.places if each.id_number],
        lambda each: [(each.name, key) for key in each.keys],
        lambda each: [(place, key) for place in in_repeated(each) for key in each.keys],
        lambda each: [(place, each.name, each.text) for place in each.places],
        lambda each: [(place, each.text) for place in in_repeated(each)],
        by_name,
    ]
    old, new = ({each.fingerprint: each for each in side} for side in (stored, exported))
    found = {}
    for clue in clues:
        for before, after in _sole_pairs(_by_clue(old.values(), clue), _by_clue(new.values(), clue)):
            unpaired = before.fingerprint in old and after.fingerprint in new
            if unpaired and (clue is not by_name or _is_similar(before.text, after.text)):
                found[new.pop(after.fingerprint).fingerprint] = old.pop(before.fingerprint).fingerprint
    return found


def _by_clue(versions: Iterable[Version], clue: Clue) -> dict[Hashable, list[Version]]:
    found = defaultdict(list)
    for each in versions:
        for value in clue(each):
            found[value].append(each)
    return found


def _sole_pairs(
    old: Mapping[Hashable, Sequence[Version]], new: Mapping[Hashable, Sequence[Version]]
) -> list[tuple[Version, Version]]:
    return [(old[value][0], own[0]) for value, own in new.items() if len(own) == len(old.get(value, ())) == 1]


def _is_similar(first: str, second: str) -> bool:
    # Chinese and Japanese have no spaces, so a text with few is compared by its characters.
    parts = (text.split() if first.count(" ") > 3 else list(text) for text in (first, second))
    before, after = (each[:_WORDS_COMPARED] for each in parts)
    return SequenceMatcher(None, before, after, autojunk=False).ratio() >= _SIMILAR
