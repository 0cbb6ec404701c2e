"""The chance that a problem practises a concept, by stacked logistic regression (Wolpert, 1992).

    first  = σ(a · signals)                  from the concept's name in the text, and the encoder's cosines
    chance = σ(b · (logit first, the neighbours' first, what the teacher said of the neighbours))

Neighbours are the problems with the closest text, and those just before and after in the course. `training.practice`
fits a and b.
"""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import expit

from engines.common.arrays import Floats
from engines.errors import UserError
from engines.practice.arrays import batches, best_columns
from engines.practice.encoder_texts import problem_text, truncate
from engines.practice.records import Concept, Problem, Tie
from engines.practice.ties.names import name_signals
from engines.progress import Progress, silent
from engines.text.encoder import shared_encoder, unit

Signals = Iterator[tuple[str, Floats]]
Given = Mapping[int, Sequence[str]]
"""The concepts that the teacher gave, by the problem's row."""

WEIGHTS = Path(__file__).with_name("weights.json")
LIKELY = 0.5
_MAX_CONCEPTS, _NEIGHBOURS, _NEARBY = 3, 10, 4
_KERNEL_WIDTH = 0.2
"""In cosines. A neighbour's weight falls by a factor of e over this distance."""


def guess(
    problems: Sequence[Problem], concepts: Sequence[Concept], given: Given, progress: Progress = silent
) -> list[list[Tie]]:
    evidence = Evidence(problems, concepts, progress)
    weights = _weights()["names alone" if evidence.cosines is None else "with the encoder"]
    first = log_odds(evidence.text_signals(), weights["first"])
    chances = expit(log_odds(evidence.neighbour_signals(first, given), weights["second"]))
    likely = best_columns(np.where(chances >= LIKELY, chances, -np.inf), _MAX_CONCEPTS)
    return [
        [Tie(concepts[column].name, round(float(chances[row, column]), 2)) for column in columns]
        for row, columns in enumerate(likely)
    ]


def log_odds(signals: Iterable[tuple[str, Floats]], weights: Mapping[str, float]) -> Floats:
    return np.asarray(sum(weights[name] * signal for name, signal in signals) + weights["intercept"])


class Evidence:
    """Each signal has a row for a problem, and a column for a concept."""

    def __init__(self, problems: Sequence[Problem], concepts: Sequence[Concept], progress: Progress = silent) -> None:
        self.concepts, self.texts = concepts, [problem_text(each) for each in problems]
        self.cosines: Floats | None = None
        self.similar = csr_array((len(problems), len(problems)), dtype=np.float32)
        if vectors := _vectors(self.texts, concepts, progress):
            self.cosines, self.similar = vectors[0] @ vectors[1].T, _similar(vectors[0])
        self.nearby = _nearby(problems)

    def text_signals(self) -> Signals:
        yield from name_signals(self.texts, self.concepts)
        if self.cosines is not None:
            yield "cosine", self.cosines
            yield "cosine_below_best", self.cosines.max(axis=1, keepdims=True) - self.cosines

    def neighbour_signals(self, first: Floats, given: Given) -> Signals:
        chances = expit(first)
        yield "first", first
        yield "below_best", first.max(axis=1, keepdims=True) - first
        columns, taught = {each.name: column for column, each in enumerate(self.concepts)}, np.zeros_like(chances)
        for row, names in given.items():
            taught[row, [columns[name] for name in names if name in columns]] = 1
        is_given = np.isin(np.arange(len(first)), list(given)).astype(np.float32)[:, None]
        for name, links in (("similar", self.similar), ("nearby", self.nearby)):
            yield name, np.sqrt(links @ chances / (links.sum(axis=1)[:, None] + 0.1))
            yield f"taught_{name}", links @ (taught - chances * is_given) / (links @ is_given + 0.5)


def _vectors(texts: Sequence[str], concepts: Sequence[Concept], progress: Progress) -> tuple[Floats, Floats] | None:
    try:
        encoder = shared_encoder(progress=progress)
    except UserError as error:
        logging.getLogger(__name__).warning("Problems are tied to concepts by name alone. %s", error)
        return None
    names = encoder.encode([each.name for each in concepts], progress)
    excerpts = encoder.encode([truncate(each.excerpt) for each in concepts], progress)
    return encoder.encode(texts, progress), unit(names + excerpts)


def _similar(vectors: Floats) -> csr_array:
    count, kept = len(vectors), min(_NEIGHBOURS, len(vectors))
    columns, cosines = np.zeros((count, kept), np.int64), np.zeros((count, kept), np.float32)
    for rows in batches(count, count // 10):
        table = vectors[rows] @ vectors.T
        np.fill_diagonal(table[:, rows], -np.inf)
        columns[rows] = np.argpartition(-table, kept - 1, axis=1)[:, :kept]
        cosines[rows] = np.take_along_axis(table, columns[rows], 1)
    weights = np.exp((cosines - 1) / _KERNEL_WIDTH)
    return csr_array((weights.ravel(), columns.ravel(), np.arange(count + 1) * kept), shape=(count, count))


def _nearby(problems: Sequence[Problem]) -> csr_array:
    """Within one activity, a problem's weight is the inverse of its distance."""
    count, activities = len(problems), np.array([each.activity for each in problems])
    after = csr_array((count, count), dtype=np.float32)
    for step in range(1, min(_NEARBY + 1, count)):
        weights = (activities[step:] == activities[:-step]).astype(np.float32) / step
        after += diags_array(weights, offsets=step, shape=(count, count))
    return csr_array(after + after.T)


@cache
def _weights() -> dict[str, dict[str, dict[str, float]]]:
    return dict(json.loads(WEIGHTS.read_text()))
