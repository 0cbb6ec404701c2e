"""Describing written peer reviews, with the same model that reads survey answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
from scipy import special

from engines.comments.classifier import load_classifier
from engines.comments.corpus import corpus_of
from engines.comments.corrections import corrected_logits
from engines.comments.heads import ASKS, Questions
from engines.comments.records import OUTPUTS, Comment, Survey
from engines.comments.scoring import score_corpus
from engines.progress import Progress, silent
from engines.text.adapter import Vectors

ReviewLabel = Literal["problem", "suggestion", "praise", "specific", "unfavourable", "abusive", "cheating", "empty"]
REVIEW_LABELS: tuple[ReviewLabel, ...] = get_args(ReviewLabel)

_RENAMED = {"problem": "complaint", "unfavourable": "negative", "empty": "nothing"}
OUTPUT_OF = {label: _RENAMED.get(label, label) for label in REVIEW_LABELS}

_COLUMNS = [OUTPUTS.index(output) for output in OUTPUT_OF.values()]
_JUNK, _NOTHING, _COMPLAINT, _SUGGESTION = map(OUTPUTS.index, ["junk", "nothing", "complaint", "suggestion"])
_EMPTY = REVIEW_LABELS.index("empty")
_IS_SUBSTANCE = np.isin(REVIEW_LABELS, ["problem", "suggestion", "specific"])


@dataclass(frozen=True, slots=True)
class WrittenReview:
    text: str
    """Plain text."""
    labels: Mapping[ReviewLabel, bool] = field(default_factory=dict)
    """The teacher's corrections. Each is final for this review, passes to its repeats, and informs the rest."""


@dataclass(frozen=True, slots=True, eq=False)
class Criticism:
    """A sentence or clause that points out a problem or suggests a change."""

    start: int
    end: int
    probability: float
    vector: Vectors
    """A unit vector, for clustering."""


@dataclass(frozen=True, slots=True)
class ReviewDescription:
    labels: frozenset[ReviewLabel]
    """Those that apply. `cheating` is an allegation of it, and `empty` is blank, junk or "no comment"."""
    probabilities: Mapping[ReviewLabel, float]
    criticisms: Sequence[Criticism]


def describe_reviews(
    reviews: Sequence[WrittenReview], examples: Sequence[WrittenReview] = (), progress: Progress = silent
) -> list[ReviewDescription]:
    """One description for each review. The `examples` are corrected reviews from elsewhere, which are learned from."""
    if not reviews:
        return []
    corpus = corpus_of(Survey([Comment(each.text) for each in reviews], [Comment(each.text) for each in examples]))
    given = np.full((len(corpus.comments), len(OUTPUTS)), np.nan, np.float32)
    given[:, _COLUMNS] = [[each.labels.get(label, np.nan) for label in REVIEW_LABELS] for each in (*reviews, *examples)]
    questions = Questions.none(len(given))
    questions.asks[:, ASKS.index("review")] = 1

    classifier = load_classifier(progress)
    scored = score_corpus(classifier, corpus, progress, questions)
    scored.logits[:, _NOTHING] = scored.logits[:, [_NOTHING, _JUNK]].max(axis=1)
    chances = special.expit(corrected_logits(classifier, scored, corpus, given)[:, _COLUMNS].astype(float)).round(4)
    chances[corpus.blank] = np.arange(len(REVIEW_LABELS)) == _EMPTY
    final = corpus.passed_to_repeats(given[:, _COLUMNS])
    chances[(final[:, _IS_SUBSTANCE] == 1).any(axis=1), _EMPTY] = 0
    chances[:, _EMPTY] = np.where(np.isnan(final[:, _EMPTY]), chances[:, _EMPTY], final[:, _EMPTY])
    chances[np.ix_(chances[:, _EMPTY] >= 0.5, _IS_SUBSTANCE)] = 0
    chances = np.where(np.isnan(final), chances, final)

    parts, criticisms = scored.parts, dict[int, list[Criticism]]()
    critical = parts.flags[:, [_COMPLAINT, _SUGGESTION]].max(axis=1)
    for part in np.flatnonzero(critical >= 0.5):
        start, end = parts.spans[part].tolist()
        criticisms.setdefault(parts.comments[part], []).append(
            Criticism(start, end, float(critical[part]), parts.vectors[part])
        )
    descriptions = []
    for row, each in enumerate(chances[: len(reviews)].tolist()):
        by_label = dict(zip(REVIEW_LABELS, each, strict=True))
        labels = frozenset(label for label, chance in by_label.items() if chance >= 0.5)
        own = criticisms.get(row, []) if labels & {"problem", "suggestion"} else []
        descriptions.append(ReviewDescription(labels, by_label, own))
    return descriptions
