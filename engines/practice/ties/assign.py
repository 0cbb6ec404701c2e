"""Each problem's concepts.

The teacher's corrections are final, and so are a problem's tags. A bank's category is often a whole chapter, so guesses
from the map are added to it, and it tells nothing about which concepts its questions lack.
"""

from collections.abc import Iterable

from engines.practice.records import Course, Tie
from engines.practice.ties.spelling import forms
from engines.progress import Progress, silent

_DIFFICULTY_TAGS = {"easy", "medium", "hard", "difficult", "简单", "容易", "中等", "困难", "fácil", "difícil"}


def tie(course: Course, progress: Progress = silent) -> list[list[Tie]]:
    """Best first. The teacher's concepts are spelt as the map has them, or else as they were first written."""
    mapped = {name.casefold(): each.name for each in course.concepts for name in (*each.aliases, each.name)}
    spellings: dict[str, str] = {}

    def spelt(name: str) -> str:
        in_map = next((mapped[each] for each in forms(name) if each in mapped), None)
        return in_map or spellings.setdefault(name.casefold(), name)

    own: list[list[str]] = []
    final: dict[int, list[str]] = {}
    for row, problem in enumerate(course.problems):
        tags = _topical(problem.tags)
        names = course.corrections.get(problem.id, [*_topical(problem.concepts), *tags])
        own.append(list(dict.fromkeys(map(spelt, names))))
        if tags or problem.id in course.corrections:
            final[row] = own[row]
    ties = [[Tie(name) for name in names] for names in own]
    if course.concepts and len(final) < len(course.problems):
        from engines.practice.ties.guessing import guess

        for row, guesses in enumerate(guess(course.problems, course.concepts, final, progress)):
            if row not in final:
                ties[row] += [each for each in guesses if each.concept not in own[row]]
    return ties


def _topical(names: Iterable[str]) -> list[str]:
    return [name for name in names if name.casefold() not in _DIFFICULTY_TAGS]
