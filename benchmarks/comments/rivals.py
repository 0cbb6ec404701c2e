"""The two published methods against their papers' rivals: `python -m benchmarks.comments.rivals junk|negative DATA`.

Every network reads the plain encoder, since the shipped adapter has seen some of these rows.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer
from numpy.typing import NDArray
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score, recall_score
from sklearn.model_selection import LeaveOneGroupOut, StratifiedShuffleSplit
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from torch import Tensor
from torch.nn.functional import cross_entropy

from benchmarks.comments.sets import comments_of
from benchmarks.measure import print_table
from engines.comments import bert_gcn, textcnn_fdc
from engines.comments.corpus import Rows, corpus_of
from engines.comments.networks import WordVectors
from engines.comments.records import LABELS, Survey
from engines.device import best_device
from engines.progress import silent
from engines.text.encoder import shared_encoder
from engines.text.words import words as split_words

Method = Callable[[WordVectors, int, Rows, Rows], NDArray[np.float32]]

app = typer.Typer(add_completion=False)


def plain_loss(logits: Tensor, classes: Tensor, counts: Tensor) -> Tensor:
    return cross_entropy(logits, classes)


def reweighted_loss(logits: Tensor, classes: Tensor, counts: Tensor) -> Tensor:
    return (cross_entropy(logits, classes, reduction="none") * (counts.mean() / counts)[classes]).mean()


def cdt_loss(logits: Tensor, classes: Tensor, counts: Tensor) -> Tensor:
    return cross_entropy(logits / textcnn_fdc.temperatures(counts), classes)


def on_word_counts(model: Any, words: WordVectors, column: int, taught: Rows, asked: Rows) -> NDArray[np.float32]:
    texts = np.array(words.corpus.texts, object)[words.corpus.text_of]
    pipeline = make_pipeline(CountVectorizer(analyzer=split_words), model)
    return np.asarray(pipeline.fit(texts[taught], words.corpus.given[taught, column]).predict(texts[asked]))


def measures(truth: NDArray[np.bool_], flagged: NDArray[np.bool_]) -> list[float]:
    """F1, g-mean, balance and g-measure."""
    found, spared = recall_score(truth, flagged), recall_score(~truth, ~flagged)
    balance = 1 - np.hypot(1 - found, 1 - spared) / np.sqrt(2)
    return [f1_score(truth, flagged), np.sqrt(found * spared), balance, 2 * found * spared / (found + spared)]


def report(words: WordVectors, column: int, methods: dict[str, Method], splits: Iterable[Sequence[Rows]]) -> None:
    truth, pairs = words.corpus.given[:, column] == 1, list(splits)

    def row(name: str, method: Method) -> list[str]:
        scores = np.array([measures(truth[test], method(words, column, train, test) > 0.5) for train, test in pairs])
        return [name, *(f"{each.mean():.3f} ± {each.std():.3f}" for each in scores.T)]

    print_table(["Method", "F1", "g-mean", "balance", "g-measure"], (row(*each) for each in methods.items()))


def _read(folder: Path) -> WordVectors:
    words = WordVectors(corpus_of(Survey(comments_of(folder))), shared_encoder(), best_device())
    words.hold(np.arange(words.corpus.size), silent)
    return words


def _splits(words: WordVectors, column: int, count: int) -> Iterable[Sequence[Rows]]:
    truth = words.corpus.given[:, column]
    return list(StratifiedShuffleSplit(count, test_size=0.2, random_state=0).split(truth, truth))


@app.command()
def junk(data: Path, splits: int = 10) -> None:
    words, column = _read(data / "youtube_spam"), LABELS.index("junk")
    methods: dict[str, Method] = {
        "SVM": partial(on_word_counts, LinearSVC(random_state=0)),
        "Naive Bayes": partial(on_word_counts, MultinomialNB()),
        "GBDT": partial(on_word_counts, GradientBoostingClassifier(random_state=0)),
        "TextCNN": partial(textcnn_fdc.predict, progress=silent, loss=plain_loss),
        "bert-gcn without the graph": partial(bert_gcn.predict, progress=silent, use_graph=False),
        "bert-gcn": partial(bert_gcn.predict, progress=silent),
    }
    print(f"{splits} random splits")
    report(words, column, methods, _splits(words, column, splits))
    print("Leaving one video out")
    videos = [comment.target for comment in words.corpus.comments]
    report(words, column, methods, LeaveOneGroupOut().split(videos, groups=videos))


@app.command()
def negative(data: Path, name: str = "coursera", splits: int = 10) -> None:
    words, column = _read(data / name), LABELS.index("negative")
    losses = {"Plain": plain_loss, "Re-weighted": reweighted_loss, "CDT": cdt_loss, "FDC": textcnn_fdc.fdc_loss}
    methods: dict[str, Method] = {
        title: partial(textcnn_fdc.predict, progress=silent, loss=loss) for title, loss in losses.items()
    }
    report(words, column, methods, _splits(words, column, splits))


if __name__ == "__main__":
    print(f"torch {torch.__version__} on {best_device()}")
    app()
