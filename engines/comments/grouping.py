"""Puts a survey's comments into themes."""

from dataclasses import dataclass

import numpy as np

from engines.comments import themes
from engines.comments.corpus import Corpus, Rows
from engines.comments.judgement import ABUSIVE, COMPLAINT, Judgement
from engines.comments.model import Model
from engines.comments.records import Kind, Theme
from engines.progress import Progress
from engines.text.adapter import Vectors

_SMALLEST_THEME = 2


@dataclass(frozen=True)
class Grouping:
    themes: list[Theme]
    theme_of: Rows
    """For each comment, an index into `themes`, or -1."""
    typical: Vectors
    excerpts: dict[int, str]


def group_comments(model: Model, corpus: Corpus, before: Judgement, after: Judgement, progress: Progress) -> Grouping:
    """Themes are drawn from the judgement `before` any label, so that a correction moves a comment and not the map."""
    shaping = before.of_kind(Kind.COMPLAINT, Kind.SUGGESTION)
    rows = np.flatnonzero(shaping | after.has_point)
    theme_of, typical = np.full(corpus.size, -1, np.intp), np.zeros(corpus.size, np.float32)
    if not len(rows):
        return Grouping([], theme_of, typical, {})

    # One point for each distinct text, in an order and a spelling that do not depend on the order of the comments.
    rows = np.array(sorted(rows, key=lambda row: corpus.comments[row].text))
    _, first, point_of_row = np.unique(corpus.text_of[rows], return_index=True, return_inverse=True)
    spoken = rows[first]
    points = themes.points_of(model, [corpus.comments[row].text for row in spoken], progress)
    copies = np.bincount(point_of_row)
    clusters, typical_points = themes.group(
        points.topics, copies, np.flatnonzero(shaping[spoken] & points.stands_alone)
    )
    point_of = np.zeros(corpus.size, np.intp)
    point_of[rows] = point_of_row
    typical[rows] = typical_points[point_of_row]

    members = after.has_point & ~after.of_kind(Kind.DISTRESS) & (points.stands_alone[point_of] | ~shaping)
    cluster_of = np.where(members, clusters[point_of], -1)
    complains = after.has_point & (after.chances[:, COMPLAINT] >= 0.5)
    quotable = after.of_kind(Kind.COMPLAINT, Kind.SUGGESTION) & (after.chances[:, ABUSIVE] < 0.5)
    found: list[Theme] = []
    sizes = np.bincount(cluster_of[cluster_of >= 0])
    for cluster in np.argsort(-sizes, kind="stable"):
        inside = cluster_of == cluster
        candidates = np.flatnonzero(inside & quotable)
        if sizes[cluster] < _SMALLEST_THEME or not len(candidates):
            continue
        own, place = np.unique(point_of[candidates], return_index=True)
        excerpts = [points.excerpts[point] for point in own]
        merit = typical_points[own] + 0.05 * np.log(copies[own]) + themes.in_shared_words(model, excerpts)
        complaints = int((inside & complains).sum())
        theme_of[inside] = len(found)
        found.append(
            Theme(
                themes.name(excerpts, merit),
                int(sizes[cluster]),
                complaints,
                complaints / max(int(complains.sum()), 1),
                tuple(int(candidates[place[each]]) for each in themes.quotes(points.topics[own], merit)),
            )
        )

    def excerpt(row: int) -> str:
        text, shared = corpus.comments[row].text, points.excerpts[point_of[row]]
        return shared if shared in text else text.strip()

    return Grouping(found, theme_of, typical, {row: excerpt(row) for row in np.flatnonzero(after.has_point).tolist()})
