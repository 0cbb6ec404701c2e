"""Teacher grades saved by following the queue, against random choice: python -m benchmarks.grades.spot_checks DATA"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.grades.simulation import Scenario, simulate
from benchmarks.grades.trials import read_sets
from benchmarks.measure import print_table
from engines.grades import spot_checks, two_stage
from engines.grades.arrays import CourseArrays, Floats, to_arrays
from engines.grades.calibration import calibrate

STEPS = np.linspace(0, 0.4, 21)
"""The shares of the class that the teacher has graded; the queue is rebuilt at each."""
BUDGETS = (0.1, 0.2)


def curve(arrays: CourseArrays, follow_queue: bool, seed: int) -> Floats:
    """At each step: the summed squared error, the size of the class, and how much of it is still ungraded."""
    rng, peer_grades = np.random.default_rng(seed), two_stage.fit(arrays).peer_grades
    # The queue involves no chance, so each run gives it a different four fifths of the class.
    everyone = rng.permutation(np.flatnonzero(arrays.labelled))[: round(0.8 * arrays.labelled.sum())]
    waiting, graded, points = everyone, np.zeros(arrays.size, dtype=bool), []
    for share in STEPS:
        due = round(share * len(everyone)) - graded.sum()
        graded[waiting[:due]], waiting = True, waiting[due:]
        calibration = calibrate(arrays.with_labels(graded), peer_grades, two_stage.PRIORS)
        points.append([np.sum((calibration.grade - arrays.teacher_mean)[waiting] ** 2), len(everyone), len(waiting)])
        if follow_queue:
            waiting = spot_checks.queue(calibration, waiting)
    return np.array(points)


def savings(courses: Sequence[CourseArrays], runs: int) -> Iterator[str]:
    """For the whole class, and then for the ungraded work alone: the share of grades saved at each budget."""
    queue, chance = (
        np.sum([curve(course, follow, seed) for course in courses for seed in range(runs)], axis=0)
        for follow in (True, False)
    )
    for over in (1, 2):
        ours = np.minimum.accumulate(queue[:, 0] / queue[:, over])
        for budget in BUDGETS:
            target = np.interp(budget, STEPS, chance[:, 0] / chance[:, over])
            yield f"{1 - np.interp(-target, -ours, STEPS) / budget:.0%}" if ours[-1] <= target else "not reached"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=30)
    arguments = parser.parse_args()
    sets = {name: (courses, arguments.runs) for name, courses in read_sets(arguments.data).items()}
    sets["simulated"] = [to_arrays(simulate(Scenario(), seed)) for seed in range(100, 100 + 3 * arguments.runs)], 1
    header = [f"{over}, {budget:.0%} graded" for over in ("Whole class", "Ungraded work") for budget in BUDGETS]
    print_table(["Data", *header], ([name, *savings(*own)] for name, own in sets.items()))


if __name__ == "__main__":
    main()
