"""Every method's error, as a share of the plain mean's: python -m benchmarks.grades.accuracy DATA"""

import argparse
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from benchmarks.grades import rivals
from benchmarks.grades.simulation import STRATEGIES, Scenario, simulate
from benchmarks.grades.trials import SHARES, Rounds, error, read_sets, relative_error, reveal, rounds
from benchmarks.measure import print_table
from engines.grades import two_stage
from engines.grades.layout import lay_out


def compare(title: str, sets: Mapping[str, Rounds], methods: Mapping[str, rivals.Method]) -> None:
    def rows() -> Iterator[list[object]]:
        points = [error(trials, lambda layout: layout.peer_mean) for trials in sets.values()]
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
        low, high = two_stage.interval(two_stage.fit(trial.layout).calibration)
        weak = trial.layout.peer_mean <= np.quantile(trial.layout.peer_mean[trial.hidden], 0.25)
        rows.append(np.c_[(low - 1e-9 <= trial.truth) & (trial.truth <= high + 1e-9), weak, high - low][trial.hidden])
    inside, weakest, width = np.concatenate(rows).T
    return f"{inside.mean():.0%}, {inside[weakest > 0].mean():.0%}, {100 * width.mean():.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--splits", type=int, default=10)
    arguments = parser.parse_args()
    sets = read_sets(arguments.data)
    real = {share: rounds(sets, share, arguments.splits) for share in SHARES}
    every = rivals.UNSUPERVISED | rivals.SUPERVISED
    compare("No teacher grades", real[0], rivals.UNSUPERVISED)
    compare("5% teacher grades", real[0.05], every)
    compare("20% teacher grades", real[0.2], every | rivals.ABLATIONS | rivals.AS_PRINTED)

    pooled = {share: [split for trials in own.values() for split in trials] for share, own in real.items()}
    intervals = ([f"{s:.0%}", *map(coverage, real[s].values()), coverage(pooled[s])] for s in SHARES)
    print_table(["Teacher grades", *sets, "all"], intervals)
    print()

    simulated = {
        strategy or "honest": [
            [reveal(lay_out(simulate(Scenario(strategy=strategy), seed)), 0.2, seed)]
            for seed in range(arguments.splits)
        ]
        for strategy in (None, *STRATEGIES)
    }
    compare("Simulated, 20% teacher grades", simulated, every | rivals.ABLATIONS)


if __name__ == "__main__":
    main()
