"""Choose `auto`'s priors with each data set left out in turn: python -m benchmarks.grades.priors DATA"""

import argparse
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from benchmarks.grades.trials import SHARES, read_sets, relative_error, rounds
from benchmarks.measure import print_table
from engines.grades import two_stage
from engines.grades.arrays import CourseArrays, Floats
from engines.grades.priors import Priors

SEARCH_FACTOR = 2.5
"""Each candidate has every prior up to this many times smaller or larger than the shipped one."""


def grades(priors: Priors, arrays: CourseArrays) -> Floats:
    return two_stage.fit(arrays, priors).grades()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--candidates", type=int, default=60)
    arguments = parser.parse_args()
    sets, rng = read_sets(arguments.data), np.random.default_rng(0)
    trials = [rounds(sets, share, 10) for share in SHARES]
    candidates = [
        Priors(**{name: value * SEARCH_FACTOR ** rng.uniform(-1, 1) for name, value in asdict(Priors()).items()})
        for _ in range(arguments.candidates)
    ]
    # By candidate, share of teacher grades, and data set.
    errors = np.array(
        [[[relative_error(own, partial(grades, c)) for own in share.values()] for share in trials] for c in candidates]
    )
    chosen = [int(np.log(np.delete(errors, out, axis=2)).sum(axis=(1, 2)).argmin()) for out in range(len(sets))]
    held_out = np.array([errors[best, :, out] for out, best in enumerate(chosen)]).T.tolist()
    typical = np.median(np.exp(np.log(errors).mean(axis=2)), axis=0).tolist()
    print_table(
        ["Teacher grades", *sets, "all", "all, median candidate"],
        (
            [f"{s:.0%}", *row, geometric_mean(row), usual]
            for s, row, usual in zip(SHARES, held_out, typical, strict=True)
        ),
    )
    print()
    print_table(
        ["Prior", "shipped", *(f"without {name}" for name in sets)],
        ([name, value, *(getattr(candidates[c], name) for c in chosen)] for name, value in asdict(Priors()).items()),
    )


if __name__ == "__main__":
    main()
