"""Running the published methods, and finding out whether they help on a course's own labels."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engines.comments.corpus import Corpus, Rows
from engines.comments.corrections import corrected
from engines.comments.logistic import Floats
from engines.comments.model import Model, Reading
from engines.comments.records import LABELS, PUBLISHED, Trial
from engines.progress import Progress
from engines.text.adapter import Vectors

if TYPE_CHECKING:
    from engines.comments.networks import WordVectors

_FOLDS = 3


def column_of(method: str) -> int:
    return LABELS.index(PUBLISHED[method])


def rarer_answer(corpus: Corpus, method: str) -> int:
    """How many comments are marked yes for the method's label, or no if that is fewer."""
    answers = corpus.given[corpus.labelled(column_of(method)), column_of(method)]
    return int(min(answers.sum(), (1 - answers).sum()))


def word_vectors(model: Model, corpus: Corpus) -> "WordVectors":
    from engines.comments.networks import WordVectors
    from engines.device import best_device

    return WordVectors(corpus, model.encoder, best_device())


def predict(method: str, words: "WordVectors", taught: Rows, asked: Rows, progress: Progress) -> Vectors:
    if method == "bert-gcn":
        from engines.comments import bert_gcn

        return bert_gcn.predict(words, column_of(method), taught, asked, progress)
    from engines.comments import textcnn_fdc

    return textcnn_fdc.predict(words, column_of(method), taught, asked, progress)


def trial(method: str, model: Model, reading: Reading, words: "WordVectors", progress: Progress) -> Trial:
    corpus, column = words.corpus, column_of(method)
    rows = corpus.labelled(column)
    truth = corpus.given[rows, column] == 1
    fold_of = _folds(corpus.text_of[rows], truth)
    ours, theirs = np.zeros((2, len(rows)))
    for fold in np.unique(fold_of):
        held = fold_of == fold
        logits = corrected(model, reading, corpus, {column: rows[~held]})
        ours[held] = special.expit(logits[corpus.text_of[rows[held]], column])
        theirs[held] = predict(method, words, rows[~held], rows[held], progress) if not held.all() else ours
    blends = {share: (1 - share) * ours + share * theirs for share in (0.0, 0.5, 1.0)}
    f1 = {share: _f1(truth, chances >= 0.5) for share, chances in blends.items()}
    helpful = [share for share in (0.5, 1.0) if f1[share] > f1[0] and _clearly_closer(truth, blends[share], ours)]
    return Trial(method, len(rows), f1[0], f1[1], f1[0.5], max(helpful, key=f1.__getitem__, default=0.0))


def _folds(texts: Rows, truth: NDArray[np.bool_]) -> Rows:
    """Stratified, with every copy of a text in one fold."""
    distinct, text_of = np.unique(texts, return_inverse=True)
    order = np.lexsort((np.random.default_rng(0).random(len(distinct)), np.bincount(text_of, truth) > 0))
    return (np.argsort(order) % _FOLDS)[text_of]


def _f1(truth: NDArray[np.bool_], flagged: NDArray[np.bool_]) -> float:
    return float(2 * (truth & flagged).sum() / (truth.sum() + flagged.sum()))


def _clearly_closer(truth: NDArray[np.bool_], challenger: Floats, holder: Floats) -> bool:
    """Whether its squared error is lower by two standard errors."""
    gains = (holder - truth) ** 2 - (challenger - truth) ** 2
    return bool(gains.mean() > 2 * gains.std() / np.sqrt(len(gains)))
