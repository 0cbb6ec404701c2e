"""Running a published method by name. Each imports torch, which takes seconds, so only when it is used."""

from typing import TYPE_CHECKING

from engines.comments.classifier import Classifier
from engines.comments.corpus import Corpus, Rows
from engines.comments.records import LABEL_OF_METHOD, LABELS
from engines.progress import Progress
from engines.text.adapter import Vectors

if TYPE_CHECKING:
    from engines.comments.token_vectors import TokenVectors


def column_of(method: str) -> int:
    return LABELS.index(LABEL_OF_METHOD[method])


def minority_count(corpus: Corpus, method: str) -> int:
    """How many comments are marked yes for the method's label, or no if that is fewer."""
    answers = corpus.labels[corpus.labelled(column_of(method)), column_of(method)]
    return int(min(answers.sum(), (1 - answers).sum()))


def token_vectors(classifier: Classifier, corpus: Corpus) -> "TokenVectors":
    from engines.comments.token_vectors import TokenVectors
    from engines.device import best_device

    return TokenVectors(corpus, classifier.encoder, best_device())


def predict(method: str, tokens: "TokenVectors", train_rows: Rows, test_rows: Rows, progress: Progress) -> Vectors:
    if method == "bert-gcn":
        from engines.comments import bert_gcn

        return bert_gcn.predict(tokens, column_of(method), train_rows, test_rows, progress)
    from engines.comments import textcnn_fdc

    return textcnn_fdc.predict(tokens, column_of(method), train_rows, test_rows, progress)
