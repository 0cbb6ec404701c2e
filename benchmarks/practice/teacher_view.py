"""Finding wrong answer keys, and tying problems to concepts: python -m benchmarks.practice.teacher_view DATA"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.measure import data_folder, print_table
from benchmarks.practice.classes import data_sets, history_of, load, with_students
from engines.practice.alerts import problem_reports
from engines.practice.catalogue import ProblemCatalogue
from engines.practice.records import Concept, Course
from engines.practice.ties.assign import tie
from lti_tool.core.spreadsheets import ColumnSpec, read_table

DRAWS = 20
WRONG_KEYS = 0.05


def wrong_key_rows(name: str, course: Course) -> Iterator[list[object]]:
    """With a wrong key, right answers are marked wrong, and one wrong answer in three happens to match it."""
    for size in (30, 100):
        planted, flagged = [], []
        for draw in range(DRAWS):
            rng = np.random.default_rng([size, draw])
            drawn = with_students(course, np.sort(rng.permutation(len(course.students))[:size]))
            tries, wrong_key = drawn.tries, rng.random(len(course.problems)) < WRONG_KEYS
            score = np.where(
                wrong_key[tries.problem], (tries.score < 1) & (rng.random(len(tries)) < 1 / 3), tries.score
            )
            history = history_of(replace(drawn, tries=replace(tries, score=score)))
            planted += wrong_key.tolist()
            flagged += [
                report.oddity is not None for report in problem_reports(history, ProblemCatalogue(course.problems))
            ]
        yield [f"{name}, {size}", *(float(np.mean(flagged, where=np.equal(planted, kind))) for kind in (True, False))]


def tie_rows(folder: Path) -> Iterator[list[object]]:
    """The teachers' tags are hidden, and then serve as the truth."""
    course = load(folder)
    table = read_table(folder / "concepts.csv", [ColumnSpec("tag"), ColumnSpec("description", required=False)])
    untagged = replace(course, problems=[replace(problem, tags=()) for problem in course.problems])
    named = [Concept(name) for name in table.texts("tag")]
    taught = [replace(each, excerpt=text) for each, text in zip(named, table.texts("description"), strict=True)]
    fifth = {each.id: each.tags for each in course.problems[::5]}
    for given, concepts, corrections in (
        ("names", named, {}),
        ("names and passages", taught, {}),
        ("those, and a fifth corrected", taught, fifth),
    ):
        ties = zip(course.problems, tie(replace(untagged, concepts=concepts, corrections=corrections)), strict=True)
        right = [
            [each.concept in problem.tags for each in own] for problem, own in ties if problem.id not in corrections
        ]
        yield [folder.name, given, sum(map(sum, right)) / sum(map(len, right)), sum(map(any, right)) / len(right)]


def main() -> None:
    data = data_folder(__doc__)
    rows = (row for each in data_sets(data, with_failures=True).items() for row in wrong_key_rows(*each))
    print_table(["Data, students", "Wrong keys flagged", "Other problems flagged"], rows)
    print()
    rows = (row for path in sorted(data.glob("*/concepts.csv")) for row in tie_rows(path.parent))
    print_table(["Data", "Given", "Ties that are the teachers'", "Problems with a right tie"], rows)


if __name__ == "__main__":
    main()
