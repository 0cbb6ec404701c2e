"""Model-written, model-labelled prerequisite maps of common subjects. A line reads "concept: prerequisite, ..."."""

from pathlib import Path

from engines.concepts.records import Concept, PairAnswer
from training.concepts.datasets import DataSet

FOLDER = Path(__file__).with_name("subjects")


def read_subject_maps(pattern: str = "*.txt") -> list[DataSet]:
    subjects = []
    for path in sorted(FOLDER.glob(pattern)):
        for section in path.read_text(encoding="utf-8").split("# ")[1:]:
            title, *lines = section.strip().splitlines()
            pairs = [
                PairAnswer(prerequisite, concept, True)
                for concept, prerequisites in (line.split(": ") for line in lines)
                for prerequisite in prerequisites.split(", ")
            ]
            names = sorted({name for pair in pairs for name in (pair.prerequisite, pair.concept)})
            subjects.append(DataSet(title, [], [Concept(name) for name in names], pairs))
    return subjects
