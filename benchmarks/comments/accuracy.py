"""Accuracy on each set's test rows: `python -m benchmarks.comments.accuracy DATA`.

"Corrected" is a teacher who reads half of the test rows and clicks only on mistakes; it is scored on the other half.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer
from sklearn.metrics import average_precision_score, f1_score

from benchmarks.comments.datasets import comments_of, unlabelled
from benchmarks.measure import print_table
from engines.comments.engine import triage
from engines.comments.records import Comment, Label, Survey, TriagedComment

_SETS = ("coursera", "edurabsa", "uit_vsfc", "forum_urgency", "youtube_spam")
_CLICKS = 15


def f1(truth: Sequence[Comment], found: Sequence[TriagedComment], label: Label) -> float:
    return float(f1_score([each.labels[label] for each in truth], [label in each.labels for each in found]))


def after_corrections(test: list[Comment], before: Sequence[TriagedComment], label: Label) -> float:
    """The change in F1."""
    comments = unlabelled(test)
    wrong = [row for row in range(0, len(test), 2) if test[row].labels[label] != (label in before[row].labels)]
    for row in wrong[:_CLICKS]:
        comments[row] = replace(comments[row], labels={label: test[row].labels[label]})
    after = triage(Survey(comments)).results
    return f1(test[1::2], after[1::2], label) - f1(test[1::2], before[1::2], label)


def rows(data: Path) -> Iterator[list[object]]:
    for folder in (data / name for name in _SETS):
        train, test = comments_of(folder, "train"), comments_of(folder, "test")
        draws = [[train[row] for row in np.random.default_rng(seed).permutation(len(train))[:50]] for seed in range(3)]
        none, everything, *some = (triage(Survey(unlabelled(test), each)).results for each in ([], train, *draws))
        for label in test[0].labels:
            truth = [each.labels[label] for each in test]
            flagged = [each for each, holds in zip(none, truth, strict=True) if holds]
            yield [
                folder.name,
                label,
                f1(test, none, label),
                float(average_precision_score(truth, [each.probabilities[label] for each in none])),
                float(np.mean([f1(test, each, label) for each in some])),
                f1(test, everything, label),
                f"{after_corrections(test, none, label):+.3f}",
                "" if label == "junk" else f"{np.mean(['junk' in each.labels for each in flagged]):.1%}",
            ]


def main(data: Path) -> None:
    header = ["Set", "Label", "F1", "PR-AUC", "F1, 50 labels", "F1, all labels", "Corrected", "Called junk"]
    print_table(header, rows(data))


if __name__ == "__main__":
    typer.run(main)
