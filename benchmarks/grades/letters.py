"""Grades as students get them, beside the plain mean's: python -m benchmarks.grades.letters DATA"""

from collections.abc import Iterator

import numpy as np

from benchmarks.grades.trials import SHARES, Rounds, read_sets, rounds
from benchmarks.measure import data_folder, print_table
from engines.common.arrays import Floats
from engines.grades import two_stage

BANDS = np.array([0.6, 0.7, 0.8, 0.9]) - 1e-9
"""Where D, C, B and A begin."""


def as_letters(grades: Floats, truth: Floats) -> list[float]:
    """How often the letter is the teacher's, F1 for an A, the spread against the teacher's, and the average's error."""
    ours, theirs = np.digitize(grades, BANDS), np.digitize(truth, BANDS)
    ours_top, theirs_top = ours == len(BANDS), theirs == len(BANDS)
    f1 = 2 * (ours_top & theirs_top).sum() / (ours_top.sum() + theirs_top.sum())
    return [(ours == theirs).mean(), f1, grades.std() / truth.std(), 100 * abs((grades - truth).mean())]


def figures(trials: Rounds) -> list[list[float]]:
    parts = []
    for trial in (trial for split in trials for trial in split):
        fit = two_stage.fit(trial.arrays)
        parts.append(np.c_[trial.arrays.peer_mean, fit.calibration.grade, fit.grades(), trial.truth][trial.hidden])
    *methods, truth = np.concatenate(parts).T
    return [as_letters(grades, truth) for grades in methods]


def main() -> None:
    sets = read_sets(data_folder(__doc__))

    def rows() -> Iterator[list[object]]:
        for share in SHARES:
            means = np.mean([figures(own) for own in rounds(sets, share, 10).values()], axis=0).tolist()
            for name, row in zip(("plain mean", "expected grades", "`auto`"), means, strict=True):
                yield [f"{share:.0%}", name, *row[:3], f"{row[3]:.1f}"]

    print_table(["Teacher grades", "Method", "Teacher's letter", "F1 for an A", "Spread", "Average's error"], rows())


if __name__ == "__main__":
    main()
