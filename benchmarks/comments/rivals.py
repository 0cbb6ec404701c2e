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

from benchmarks.comments.datasets import comments_of
from benchmarks.measure import print_table
from engines.comments import bert_gcn, textcnn_fdc
from engines.comments.corpus import Rows, corpus_of
from engines.comments.records import LABELS, Survey
from engines.comments.token_vectors import TokenVectors
from engines.device import best_device
from engines.progress import silent
from engines.text.encoder import shared_encoder
from engines.text.words import words

Method = Callable[[TokenVectors, int, Rows, Rows], NDArray[np.float32]]

app = typer.Typer(add_completion=False)


def plain_loss(logits: Tensor, classes: Tensor, counts: Tensor) -> Tensor:
    return cross_entropy(logits, classes)


def reweighted_loss(logits: Tensor, classes: Tensor, counts: Tensor) -> Tensor:
    return (cross_entropy(logits, classes, reduction="none") * (counts.mean() / counts)[classes]).mean()


def cdt_loss(logits: Tensor, classes: Tensor, counts: Tensor) -> Tensor:
    return cross_entropy(logits / textcnn_fdc.temperatures(counts), classes)


def on_word_counts(
    model: Any, tokens: TokenVectors, column: int, train_rows: Rows, test_rows: Rows
) -> NDArray[np.float32]:
    texts = np.array(tokens.corpus.texts, object)[tokens.corpus.text_of]
    pipeline = make_pipeline(CountVectorizer(analyzer=words), model)
    return np.asarray(
        pipeline.fit(texts[train_rows], tokens.corpus.labels[train_rows, column]).predict(texts[test_rows])
    )


def measures(truth: NDArray[np.bool_], flagged: NDArray[np.bool_]) -> list[float]:
    """F1, g-mean, balance and g-measure."""
    sensitivity, specificity = recall_score(truth, flagged), recall_score(~truth, ~flagged)
    balance = 1 - np.hypot(1 - sensitivity, 1 - specificity) / np.sqrt(2)
    return [
        f1_score(truth, flagged),
        np.sqrt(sensitivity * specificity),
        balance,
        2 * sensitivity * specificity / (sensitivity + specificity),
    ]


def report(tokens: TokenVectors, column: int, methods: dict[str, Method], splits: Iterable[Sequence[Rows]]) -> None:
    truth, pairs = tokens.corpus.labels[:, column] == 1, list(splits)

    def row(name: str, method: Method) -> list[str]:
        scores = np.array([measures(truth[test], method(tokens, column, train, test) > 0.5) for train, test in pairs])
        return [name, *(f"{each.mean():.3f} ± {each.std():.3f}" for each in scores.T)]

    print_table(["Method", "F1", "g-mean", "balance", "g-measure"], (row(*each) for each in methods.items()))


def _read(folder: Path) -> TokenVectors:
    tokens = TokenVectors(corpus_of(Survey(comments_of(folder))), shared_encoder(), best_device())
    tokens.keep(np.arange(tokens.corpus.size), silent)
    return tokens


def _splits(tokens: TokenVectors, column: int, count: int) -> Iterable[Sequence[Rows]]:
    truth = tokens.corpus.labels[:, column]
    return list(StratifiedShuffleSplit(count, test_size=0.2, random_state=0).split(truth, truth))


@app.command()
def junk(data: Path, splits: int = 10) -> None:
    tokens, column = _read(data / "youtube_spam"), LABELS.index("junk")
    methods: dict[str, Method] = {
        "SVM": partial(on_word_counts, LinearSVC(random_state=0)),
        "Naive Bayes": partial(on_word_counts, MultinomialNB()),
        "GBDT": partial(on_word_counts, GradientBoostingClassifier(random_state=0)),
        "TextCNN": partial(textcnn_fdc.predict, progress=silent, loss=plain_loss),
        "bert-gcn without the graph": partial(bert_gcn.predict, progress=silent, use_graph=False),
        "bert-gcn": partial(bert_gcn.predict, progress=silent),
    }
    print(f"{splits} random splits")
    report(tokens, column, methods, _splits(tokens, column, splits))
    print("Leaving one video out")
    videos = [comment.target for comment in tokens.corpus.comments]
    report(tokens, column, methods, LeaveOneGroupOut().split(videos, groups=videos))


@app.command()
def negative(data: Path, name: str = "coursera", splits: int = 10) -> None:
    tokens, column = _read(data / name), LABELS.index("negative")
    losses = {"Plain": plain_loss, "Re-weighted": reweighted_loss, "CDT": cdt_loss, "FDC": textcnn_fdc.fdc_loss}
    methods: dict[str, Method] = {
        title: partial(textcnn_fdc.predict, progress=silent, loss=loss) for title, loss in losses.items()
    }
    report(tokens, column, methods, _splits(tokens, column, splits))


if __name__ == "__main__":
    print(f"torch {torch.__version__} on {best_device()}")
    app()
