"""The graph of respondents and targets, with attributes that come from the responses alone."""

from dataclasses import dataclass

import numpy as np

from engines.comments.corpus import Corpus, Rows
from engines.text.adapter import Vectors

# Shorter answers, such as "too fast", coincide without anyone copying.
_MIN_COPY_BYTES = 40


@dataclass(frozen=True)
class RespondentGraph:
    """Each row of the corpus is an edge."""

    respondent_of: Rows
    target_of: Rows
    respondents: Vectors
    targets: Vectors


def graph_of(corpus: Corpus) -> RespondentGraph:
    people: dict[str | int, int] = {}
    respondent_of = np.array(
        [people.setdefault(comment.respondent or row, len(people)) for row, comment in enumerate(corpus.comments)]
    )
    target_of = np.unique([comment.target for comment in corpus.comments], return_inverse=True)[1]
    size = np.array([len(text.encode()) for text in corpus.texts])[corpus.text_of]
    pairs, pair_of, times = np.unique(
        np.stack([respondent_of, corpus.text_of]), axis=1, return_inverse=True, return_counts=True
    )
    repeated = (times[pair_of] > 1) & (size > 0)
    copied = (np.bincount(pairs[1])[corpus.text_of] > 1) & (size >= _MIN_COPY_BYTES)

    def node_features(node_of: Rows) -> Vectors:
        answers = np.bincount(node_of)
        shares = [np.bincount(node_of, each) / answers for each in (repeated, copied, np.log1p(size), size == 0)]
        return np.column_stack([np.log(answers), *shares])

    known = corpus.survey.respondents
    unknown = [np.nan] * len(next(iter(known.values()), []))
    extra = np.array([known.get(key, unknown) if isinstance(key, str) else unknown for key in people], float)
    attributes = np.hstack([node_features(respondent_of), extra])
    return RespondentGraph(respondent_of, target_of, _z_scores(attributes), _z_scores(node_features(target_of)))


def _z_scores(columns: Vectors) -> Vectors:
    """Standard scores, with 0 for what is unknown."""
    known = np.ma.masked_invalid(columns)
    scores = (known - known.mean(axis=0)) / (known.std(axis=0) + 1e-6)
    return np.asarray(scores.filled(0).clip(-4, 4), np.float32)
