"""Every method's error, as a share of the plain mean's: python -m benchmarks.grades.accuracy DATA"""

import argparse
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from benchmarks.grades import rivals
from benchmarks.grades.simulation import STRATEGIES, Scenario, simulate
from benchmarks.grades.trials import SHARES, Rounds, Trial, error, read_sets, relative_error, reveal, rounds
from benchmarks.measure import print_table
from engines.grades import two_stage
from engines.grades.arrays import CourseArrays, to_arrays

PARTS = ("real", "intervals", "simulated", "as-printed")
EVERY = rivals.UNSUPERVISED | rivals.SUPERVISED


def compare(title: str, sets: Mapping[str, Rounds], methods: Mapping[str, rivals.Method]) -> None:
    def rows() -> Iterator[list[object]]:
        points = [error(trials, lambda arrays: arrays.peer_mean) for trials in sets.values()]
        yield ["mean, in points", *(f"{value:.1f}" for value in points), ""]
        for name, method in methods.items():
            ratios = [relative_error(trials, method) for trials in sets.values()]
            yield [name, *ratios, geometric_mean(ratios)]

    print_table([title, *sets, "all"], rows())
    print()


def coverage(trials: Rounds) -> str:
    """How often the interval holds the teacher's grade, overall and for the weakest quarter, and its width."""
    rows = []
    for trial in (trial for split in trials for trial in split):
        low, high = two_stage.fit(trial.arrays).interval()
        weak = trial.arrays.peer_mean <= np.quantile(trial.arrays.peer_mean[trial.hidden], 0.25)
        rows.append(np.c_[(low - 1e-9 <= trial.truth) & (trial.truth <= high + 1e-9), weak, high - low][trial.hidden])
    inside, weakest, width = np.concatenate(rows).T
    return f"{inside.mean():.0%}, {inside[weakest > 0].mean():.0%}, {100 * width.mean():.1f}"


def on_real_courses(sets: Mapping[str, list[CourseArrays]], splits: int) -> None:
    compare("No teacher grades", rounds(sets, 0, splits), rivals.UNSUPERVISED)
    compare("5% teacher grades", rounds(sets, 0.05, splits), EVERY)
    compare("20% teacher grades", rounds(sets, 0.2, splits), EVERY | rivals.ABLATIONS)


def intervals(sets: Mapping[str, list[CourseArrays]], splits: int) -> None:
    def row(share: float) -> list[str]:
        own = rounds(sets, share, splits).values()
        return [f"{share:.0%}", *map(coverage, own), coverage([split for trials in own for split in trials])]

    print_table(["Teacher grades", *sets, "all"], map(row, SHARES))
    print()


def on_simulated_classes(splits: int) -> None:
    def trial(strategy: str | None, seed: int) -> Trial:
        return reveal(to_arrays(simulate(Scenario(strategy=strategy), seed)), 0.2, seed)

    classes = {name or "honest": [[trial(name, seed)] for seed in range(splits)] for name in (None, *STRATEGIES)}
    compare("Simulated, 20% teacher grades", classes, EVERY | rivals.ABLATIONS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    sets = read_sets(arguments.data)
    if "real" in arguments.only:
        on_real_courses(sets, splits=10)
    if "intervals" in arguments.only:
        intervals(sets, splits=10)
    if "simulated" in arguments.only:
        on_simulated_classes(splits=4)
    if "as-printed" in arguments.only:
        compare("20% teacher grades, one split", rounds(sets, 0.2, splits=1), rivals.AS_PRINTED)


if __name__ == "__main__":
    main()
