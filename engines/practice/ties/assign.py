"""Each problem's concepts. The teacher's corrections come first, then their categories and tags, then a guess."""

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

    given: dict[int, list[str]] = {}
    for row, problem in enumerate(course.problems):
        own = [name for name in (*problem.concepts, *problem.tags) if name.casefold() not in _DIFFICULTY_TAGS]
        if own or problem.id in course.corrections:
            names = course.corrections.get(problem.id, own)
            given[row] = list(dict.fromkeys(map(spelt, names)))
    guesses: list[list[Tie]] = [[] for _ in course.problems]
    if course.concepts and len(given) < len(course.problems):
        from engines.practice.ties.guessing import guess

        guesses = guess(course.problems, course.concepts, given, progress)
    return [[Tie(name) for name in given[row]] if row in given else each for row, each in enumerate(guesses)]
