"""Puts a survey's comments into themes."""

from dataclasses import dataclass

import numpy as np

from engines.comments import clustering
from engines.comments.classifier import Classifier
from engines.comments.corpus import Corpus, Rows
from engines.comments.decisions import ABUSIVE, COMPLAINT, Decisions
from engines.comments.records import Kind, Theme
from engines.progress import Progress
from engines.text.adapter import Vectors

_MIN_THEME_SIZE = 2


@dataclass(frozen=True)
class ThemeAssignment:
    themes: list[Theme]
    theme_of: Rows
    """For each comment, an index into `themes`, or -1."""
    typicality: Vectors
    """The cosine between each comment and the nearest theme's centroid."""
    excerpts: dict[int, str]


def find_themes(
    classifier: Classifier, corpus: Corpus, before: Decisions, after: Decisions, progress: Progress
) -> ThemeAssignment:
    """The clusters come from the decisions `before` the teacher's labels, so a correction moves only its comment."""
    is_seed = before.of_kind(Kind.COMPLAINT, Kind.SUGGESTION)
    rows = np.flatnonzero(is_seed | after.is_actionable)
    theme_of, typicality = np.full(corpus.size, -1, np.intp), np.zeros(corpus.size, np.float32)
    if not len(rows):
        return ThemeAssignment([], theme_of, typicality, {})

    # One excerpt for each distinct text, in an order and a spelling that do not depend on the order of the comments.
    rows = np.array(sorted(rows, key=lambda row: corpus.comments[row].text))
    _, first, excerpt_of_row = np.unique(corpus.text_of[rows], return_index=True, return_inverse=True)
    distinct_rows = rows[first]
    excerpts = clustering.excerpts_of(classifier, [corpus.comments[row].text for row in distinct_rows], progress)
    copies = np.bincount(excerpt_of_row)
    clusters, excerpt_typicality = clustering.cluster(
        excerpts.topics, copies, np.flatnonzero(is_seed[distinct_rows] & excerpts.stands_alone)
    )
    excerpt_of = np.zeros(corpus.size, np.intp)
    excerpt_of[rows] = excerpt_of_row
    typicality[rows] = excerpt_typicality[excerpt_of_row]

    members = after.is_actionable & ~after.of_kind(Kind.DISTRESS) & (excerpts.stands_alone[excerpt_of] | ~is_seed)
    cluster_of = np.where(members, clusters[excerpt_of], -1)
    complains = after.is_actionable & (after.probabilities[:, COMPLAINT] >= 0.5)
    quotable = after.of_kind(Kind.COMPLAINT, Kind.SUGGESTION) & (after.probabilities[:, ABUSIVE] < 0.5)
    found: list[Theme] = []
    sizes = np.bincount(cluster_of[cluster_of >= 0])
    for cluster in np.argsort(-sizes, kind="stable"):
        inside = cluster_of == cluster
        candidates = np.flatnonzero(inside & quotable)
        if sizes[cluster] < _MIN_THEME_SIZE or not len(candidates):
            continue
        own, place = np.unique(excerpt_of[candidates], return_index=True)
        texts = [excerpts.texts[index] for index in own]
        quality = (
            excerpt_typicality[own] + 0.05 * np.log(copies[own]) + clustering.shared_wording_bonus(classifier, texts)
        )
        complaints = int((inside & complains).sum())
        theme_of[inside] = len(found)
        found.append(
            Theme(
                clustering.theme_name(texts, quality),
                int(sizes[cluster]),
                complaints,
                complaints / max(int(complains.sum()), 1),
                tuple(int(candidates[place[each]]) for each in clustering.choose_quotes(excerpts.topics[own], quality)),
            )
        )

    def excerpt(row: int) -> str:
        text, shared = corpus.comments[row].text, excerpts.texts[excerpt_of[row]]
        return shared if shared in text else text.strip()

    return ThemeAssignment(
        found, theme_of, typicality, {row: excerpt(row) for row in np.flatnonzero(after.is_actionable).tolist()}
    )
