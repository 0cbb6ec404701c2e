"""The one interface to comment triage."""

import numpy as np
from scipy import special

from engines.comments import published
from engines.comments.corpus import Corpus, corpus_of
from engines.comments.corrections import corrected
from engines.comments.grouping import group_comments
from engines.comments.judgement import judge
from engines.comments.model import load_model
from engines.comments.ranking import rank
from engines.comments.records import (
    LABELS,
    LABELS_TO_COMPARE,
    LABELS_TO_TRAIN,
    METHODS,
    PUBLISHED,
    Opinions,
    Survey,
    Triage,
    Verdict,
)
from engines.errors import TooFewLabels, UserError
from engines.progress import Progress, silent

__all__ = ["METHODS", "compare", "triage"]


def triage(
    survey: Survey,
    method: str = "auto",
    verdict: Verdict | None = None,
    opinions: Opinions | None = None,
    progress: Progress = silent,
) -> Triage:
    """Label, group and order a survey's comments. A published method decides its one label, and `auto` the others."""
    corpus = corpus_of(survey)
    shares = _shares(corpus, method, verdict)
    if not corpus.size:
        return Triage([], [], [], {}, tuned=True)
    model = load_model(progress)
    rows = np.arange(corpus.size)
    reading = model.read_closely(corpus.texts, np.unique(corpus.text_of[rows]).tolist(), progress)
    logits = corrected(model, reading, corpus, {column: corpus.labelled(column) for column in range(len(LABELS))})
    chances = special.expit(logits[corpus.text_of[rows]])

    heard = {name: each for name, each in (opinions or {}).items() if name in shares and len(each) == corpus.size}
    for name, share in shares.items():
        column = published.column_of(name)
        if name not in heard:
            words = published.word_vectors(model, corpus)
            heard[name] = published.predict(name, words, corpus.labelled(column), rows, progress).tolist()
        chances[:, column] += share * (np.array(heard[name]) - chances[:, column])

    before = judge(corpus, special.expit(reading.logits[corpus.text_of[rows]]))
    after = judge(corpus, chances, corpus.final_labels())
    grouping = group_comments(model, corpus, before, after, progress)
    assessments, first = rank(corpus, after, grouping)
    return Triage(assessments, grouping.themes, first, heard, model.tuned)


def compare(survey: Survey, progress: Progress = silent) -> Verdict:
    """Cross-validate each published method that has enough labels against `auto`. It can take minutes."""
    corpus = corpus_of(survey)
    counts = {method: published.rarer_answer(corpus, method) for method in PUBLISHED}
    if max(counts.values()) < LABELS_TO_COMPARE:
        raise TooFewLabels("A comparison", LABELS_TO_COMPARE, max(counts.values()), _each_way("junk or negative"))
    model = load_model(progress)
    reading = model.read(corpus.texts, progress)
    words = published.word_vectors(model, corpus)
    ready = [method for method, count in counts.items() if count >= LABELS_TO_COMPARE]
    return Verdict(tuple(published.trial(method, model, reading, words, progress) for method in ready))


def _shares(corpus: Corpus, method: str, verdict: Verdict | None) -> dict[str, float]:
    """The weight of each published method in use."""
    if method not in METHODS:
        raise UserError(f"There is no method named {method}. Choose from {', '.join(METHODS)}.")
    if method != "auto":
        if (count := published.rarer_answer(corpus, method)) < LABELS_TO_TRAIN:
            raise TooFewLabels(method, LABELS_TO_TRAIN, count, _each_way(PUBLISHED[method]))
        return {method: 1.0}
    return {
        trial.method: trial.share
        for trial in (verdict.trials if verdict else ())
        if trial.share and published.rarer_answer(corpus, trial.method) >= LABELS_TO_TRAIN
    }


def _each_way(label: str) -> str:
    return f"comments labelled each way, yes and no, for {label}"
