"""F1 on the held-out tenth of the training rows, at other thresholds: `python -m training.comments.thresholds DATA`.

The shifts in export.py are chosen from this table. Its columns are further shifts, in log-odds, of the shipped ones.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import typer
from scipy import special

from engines.comments import heads
from engines.comments.classifier import WEIGHTS, Classifier, load_classifier
from engines.comments.corpus import corpus_of
from engines.comments.records import OUTPUTS, Comment, Survey
from engines.comments.scoring import score_corpus
from engines.progress import silent
from engines.text.adapter import Vectors
from lti_tool.cli.terminal import print_rows
from training.comments.export import ASKED_SHIFT
from training.comments.rows import Row, answer_targets
from training.comments.sources import permitted_rows
from training.comments.written import REVIEW

_SHIFTS = np.array([-1.5, -1, -0.5, 0, 0.5, 1, 1.5])
_MIN_POSITIVES = 10


def _f1(targets: Vectors, logits: Vectors) -> Vectors:
    """At each shift."""
    known = ~np.isnan(targets)
    truth, flagged = targets[known] > 0.6, logits[known] + _SHIFTS[:, None] > 0
    return np.asarray(2 * (flagged & truth).sum(axis=1) / (flagged.sum(axis=1) + truth.sum()), np.float32)


def _scores(classifier: Classifier, rows: Sequence[Row]) -> Iterator[tuple[str, Vectors]]:
    questions = classifier.questions([row.question.text for row in rows])
    questions.asks[:, heads.ASKS.index("review")] = [row.question == REVIEW for row in rows]
    corpus = corpus_of(Survey([Comment(row.text, target=row.question.text) for row in rows]))
    scored = score_corpus(classifier, corpus, silent, questions)
    targets = np.array([answer_targets(row) for row in rows])
    for column, output in enumerate(OUTPUTS):
        if (targets[:, column] > 0.6).sum() >= _MIN_POSITIVES:
            yield output, _f1(targets[:, column], scored.logits[:, column])
    topics = special.logit(np.maximum.reduceat(scored.parts.topics, np.unique(scored.parts.comments, True)[1]))
    pairs = zip(targets[:, heads.TOPIC].T[:-1], topics.T[:-1], strict=True)
    if each := [_f1(truth, logits) for truth, logits in pairs if np.nansum(truth) >= _MIN_POSITIVES]:
        yield "topics", np.mean(each, axis=0)


def main(data: Path, weights: Path = WEIGHTS) -> None:
    classifier = load_classifier(folder=weights)
    held_out = [row for row in permitted_rows(data) if row.is_held_out]
    table = [
        (source, output, *(f"{f1:.2f}" for f1 in scores))
        for source in sorted({row.source for row in held_out})
        for output, scores in _scores(classifier, [row for row in held_out if row.source == source])
    ]
    for stance in ASKED_SHIFT:
        asked = dict(_scores(classifier, [row for row in held_out if stance in row.question.asks]))
        table.append(("when asked for", stance, *(f"{f1:.2f}" for f1 in asked[stance])))
    print_rows(("Source", "Output", *(f"{shift:+}" for shift in _SHIFTS)), table, "F1 on held-out rows")


if __name__ == "__main__":
    typer.run(main)
