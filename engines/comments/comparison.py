"""Whether a published method beats `auto` on a course's own labels, by stratified three-fold cross-validation."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engines.comments import methods
from engines.comments.classifier import Classifier
from engines.comments.corpus import Rows
from engines.comments.corrections import corrected_logits
from engines.comments.records import Trial
from engines.comments.scoring import ScoredCorpus
from engines.comments.token_vectors import TokenVectors
from engines.common.arrays import Floats
from engines.common.comparison import clear_gain, cross_validate
from engines.progress import Progress

_FOLDS = 3


def run_trial(
    method: str, classifier: Classifier, scored: ScoredCorpus, tokens: TokenVectors, progress: Progress
) -> Trial:
    """The method is adopted, alone or half and half, if F1 rises and the squared error (Brier score) clearly falls."""
    corpus, column = tokens.corpus, methods.column_of(method)
    rows = corpus.labelled(column)
    truth = corpus.labels[rows, column] == 1

    def predict(fold: int, held: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        labels = np.full_like(corpus.labels, np.nan)
        labels[rows[~held], column] = truth[~held]
        auto = special.expit(corrected_logits(classifier, scored, corpus, labels)[rows[held], column])
        return auto, auto if held.all() else methods.predict(method, tokens, rows[~held], rows[held], progress)

    held_out = cross_validate(_folds(corpus.text_of[rows], truth), predict)
    auto_f1 = _f1(truth, held_out.auto)

    def beats_auto(blend: Floats) -> bool:
        return _f1(truth, blend) > auto_f1 and clear_gain((held_out.auto - truth) ** 2 - (blend - truth) ** 2)

    share = held_out.adopted_share((0.5, 1.0), lambda blend: -_f1(truth, blend), beats_auto)
    return Trial(method, len(rows), auto_f1, _f1(truth, held_out.published), _f1(truth, held_out.blend(0.5)), share)


def _folds(texts: Rows, truth: NDArray[np.bool_]) -> Rows:
    """Stratified, with every copy of a text in one fold."""
    distinct, text_of = np.unique(texts, return_inverse=True)
    order = np.lexsort((np.random.default_rng(0).random(len(distinct)), np.bincount(text_of, truth) > 0))
    return (np.argsort(order) % _FOLDS)[text_of]


def _f1(truth: NDArray[np.bool_], probabilities: Floats) -> float:
    flagged = probabilities >= 0.5
    return float(2 * (truth & flagged).sum() / (truth.sum() + flagged.sum()))
