"""ITSA: each student's social-interest factor, from how well they assess themselves and others."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import dijkstra

from engines.grades.layout import Floats, Layout, Scores, mean_by, sum_by

LEAST_SHARED = 2


def social_interest(layout: Layout) -> Floats:
    """|SA| − |PA| for each student, or 0 where either is undefined. Only `layout.labels` reveals teacher grades."""
    teacher = np.where(layout.labelled, layout.teacher_mean, np.nan)
    own = self_ability(layout.selves.where(layout.labelled[layout.selves.work]), teacher, len(layout.students))
    if np.isnan(own).all():
        return np.zeros(len(own))
    factor: Floats = np.abs(own) - np.abs(peer_ability(layout.peers, teacher, len(own)))
    return np.nan_to_num(factor)


def self_ability(selves: Scores, teacher: Floats, students: int) -> Floats:
    """Pearson's correlation of self scores with the teacher's above two items, else their cosine; NaN if undefined."""
    by, theirs = selves.by, teacher[selves.work]
    centred = (np.bincount(by, minlength=students) > 2)[by]
    x = selves.score - centred * mean_by(by, selves.score, students)[by]
    y = theirs - centred * mean_by(by, theirs, students)[by]
    lengths = np.sqrt(sum_by(by, x**2, students) * sum_by(by, y**2, students))
    return sum_by(by, x * y, students) / np.where(lengths > 1e-12, lengths, np.nan)


def peer_ability(peers: Scores, teacher: Floats, students: int) -> Floats:
    """Similarity to the teacher: direct over two shared items, else the best product along a chain; NaN if none."""
    graded = np.flatnonzero(~np.isnan(teacher))
    work, by = np.r_[peers.work, graded], np.r_[peers.by, np.full(len(graded), students)]
    score, nodes = np.r_[peers.score, teacher[graded]], students + 1

    # Every two scores of one submission.
    reviews = csr_array((np.ones(len(work)), (np.arange(len(work)), work)))
    pairs = coo_array(reviews @ reviews.T)
    first, second = pairs.row[by[pairs.row] < by[pairs.col]], pairs.col[by[pairs.row] < by[pairs.col]]
    links, link, shared = np.unique(by[first] * nodes + by[second], return_inverse=True, return_counts=True)
    similarity = mean_by(link, 1 - np.abs(score[first] - score[second]), len(links))[shared >= LEAST_SHARED]
    low, high = np.divmod(links[shared >= LEAST_SHARED], nodes)

    # The best product is the shortest path by −log; the small constant keeps a perfect link from reading as none.
    graph = csr_array((1e-12 - np.log(similarity.clip(1e-9, 1)), (low, high)), shape=(nodes, nodes))
    distance = dijkstra(graph, directed=False, indices=students)[:students]
    ability: Floats = np.where(np.isfinite(distance), np.exp(-distance), np.nan)
    ability[low[high == students]] = similarity[high == students]
    return ability
