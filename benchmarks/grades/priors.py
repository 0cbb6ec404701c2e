"""Choose `auto`'s priors with each data set left out in turn: python -m benchmarks.grades.priors DATA"""

import argparse
from dataclasses import asdict
from pathlib import Path

import numpy as np

from benchmarks.grades.letters import as_letters
from benchmarks.grades.trials import SHARES, Rounds, read_sets, rounds
from benchmarks.measure import print_table
from engines.grades import two_stage
from engines.grades.priors import Priors

SEARCH_FACTOR = 2.5
"""Each candidate has every prior up to this many times smaller or larger than the shipped one."""


def figures(priors: Priors, trials: Rounds) -> list[float]:
    """The error as a share of the plain mean's, how often the letter is the teacher's, and F1 for an A."""
    grades, mean, truth = np.concatenate(
        [
            np.c_[two_stage.fit(trial.arrays, priors).grades(), trial.arrays.peer_mean, trial.truth][trial.hidden]
            for split in trials
            for trial in split
        ]
    ).T
    return [float(np.linalg.norm(grades - truth) / np.linalg.norm(mean - truth)), *as_letters(grades, truth)[:2]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--candidates", type=int, default=30)
    arguments = parser.parse_args()
    sets, rng = read_sets(arguments.data), np.random.default_rng(0)
    trials = [rounds(sets, share, 5) for share in SHARES]
    candidates = [
        Priors(**{name: value * SEARCH_FACTOR ** rng.uniform(-1, 1) for name, value in asdict(Priors()).items()})
        for _ in range(arguments.candidates)
    ]
    candidates.append(Priors())
    # By candidate, share of teacher grades, data set and figure. The three figures count equally.
    found = np.array([[[figures(c, own) for own in share.values()] for share in trials] for c in candidates])
    merit = (np.log(found) @ [-1, 1, 1]).sum(axis=1)
    chosen = [int(np.delete(merit[:-1], out, axis=1).sum(axis=1).argmax()) for out in range(len(sets))]
    held_out = np.mean([found[best, :, out] for out, best in enumerate(chosen)], axis=0)
    columns = held_out, np.median(found[:-1].mean(axis=2), axis=0), found[-1].mean(axis=1)
    print_table(
        ["Teacher grades", "Chosen without the set", "Median candidate", "Shipped"],
        (
            [f"{share:.0%}", *(", ".join(f"{value:.3f}" for value in column[row]) for column in columns)]
            for row, share in enumerate(SHARES)
        ),
    )
    print()
    print_table(
        ["Prior", "shipped", *(f"without {name}" for name in sets)],
        ([name, value, *(getattr(candidates[c], name) for c in chosen)] for name, value in asdict(Priors()).items()),
    )


if __name__ == "__main__":
    main()
