"""Following the queue, against grading at random: python -m benchmarks.grades.spot_checks DATA"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.grades.simulation import Scenario, simulate
from benchmarks.grades.trials import read_sets
from benchmarks.measure import print_table
from engines.common.arrays import Floats
from engines.grades import two_stage
from engines.grades.arrays import CourseArrays, to_arrays
from engines.grades.engine import next_to_grade

BATCH = 5
BUDGETS = (5, 15, 30)


def errors(arrays: CourseArrays, follow_queue: bool, seed: int) -> Iterator[Floats]:
    """At each budget, every grade's error. The teacher grades a batch at a time, and those then have none."""
    # The queue involves no chance, so each run lets it choose from a different half of the class.
    waiting = np.random.default_rng(seed).permutation(np.flatnonzero(arrays.labelled))[: arrays.labelled.sum() // 2]
    graded = np.zeros(arrays.size, dtype=bool)
    fit = two_stage.fit(arrays.with_labels(graded))
    for done in range(BATCH, max(BUDGETS) + 1, BATCH):
        graded[(next_to_grade(fit, waiting) if follow_queue else waiting)[:BATCH]] = True
        waiting = waiting[~graded[waiting]]
        if follow_queue or done in BUDGETS:
            fit = two_stage.fit(arrays.with_labels(graded))
        if done in BUDGETS:
            yield 100 * np.where(graded, 0, fit.grades() - arrays.teacher_mean)[arrays.labelled]


def figures(courses: Sequence[CourseArrays], follow_queue: bool, runs: int) -> list[str]:
    found = np.hstack([list(errors(course, follow_queue, seed)) for course in courses for seed in range(runs)])
    return [f"{each.mean():+.1f}, {np.sqrt(np.mean(each**2)):.1f}" for each in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=30)
    arguments = parser.parse_args()
    sets = {name: (courses, arguments.runs) for name, courses in read_sets(arguments.data).items()}
    sets["simulated"] = [to_arrays(simulate(Scenario(), seed)) for seed in range(100, 100 + arguments.runs)], 1
    rows = (
        [name, choice, *figures(courses, choice == "the queue", runs)]
        for name, (courses, runs) in sets.items()
        for choice in ("the queue", "at random")
    )
    print_table(["Data", "Choice", *(f"{budget} grades" for budget in BUDGETS)], rows)


if __name__ == "__main__":
    main()
