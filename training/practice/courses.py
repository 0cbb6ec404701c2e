"""Small courses of questions with their concepts. A language model wrote and labelled them.

A file's first line lists the concepts. Each other line is `concepts :: question // choices`.
"""

from pathlib import Path
from typing import NamedTuple

from engines.practice.records import Concept, Problem


class LabelledCourse(NamedTuple):
    name: str
    problems: list[Problem]
    concepts: list[Concept]
    ties: list[list[str]]


def written_courses() -> list[LabelledCourse]:
    return [_read(path) for path in sorted(Path(__file__).with_name("questions").glob("*.txt"))]


def _read(path: Path) -> LabelledCourse:
    concepts, *lines = path.read_text(encoding="utf-8").splitlines()
    labels, texts = zip(*(line.split(" :: ") for line in lines), strict=True)
    return LabelledCourse(
        path.stem,
        [Problem(str(row), text=text.replace(" // ", "\n")) for row, text in enumerate(texts)],
        [Concept(name) for name in concepts.split("; ")],
        [each.split("; ") if each else [] for each in labels],
    )
