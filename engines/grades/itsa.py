"""ITSA: each student's social-interest factor, |SA| − |PA|. Source: the GAT-SIROAN paper.

SA, self-assessment ability, is the agreement of their self scores with the teacher's. PA, peer-assessment ability, is
the mean of 1 − |their score − the teacher's| over shared submissions, or the best product of such similarities along
a chain of reviewers (by Dijkstra's algorithm).
"""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import dijkstra

from engines.common.arrays import Floats
from engines.grades.arrays import CourseArrays, Scores, mean_by, sum_by

LEAST_SHARED = 2


def social_interest(arrays: CourseArrays) -> Floats:
    """|SA| − |PA| for each student, or 0 where either is undefined. Only `arrays.labels` reveals teacher grades."""
    teacher = np.where(arrays.labelled, arrays.teacher_mean, np.nan)
    own = self_ability(
        arrays.self_reviews.where(arrays.labelled[arrays.self_reviews.submission]), teacher, len(arrays.students)
    )
    if np.isnan(own).all():
        return np.zeros(len(own))
    factor: Floats = np.abs(own) - np.abs(peer_ability(arrays.peers, teacher, len(own)))
    return np.nan_to_num(factor)


def self_ability(self_reviews: Scores, teacher: Floats, students: int) -> Floats:
    """Pearson's correlation of self scores with the teacher's above two items, else their cosine; NaN if undefined."""
    person, theirs = self_reviews.person, teacher[self_reviews.submission]
    centred = (np.bincount(person, minlength=students) > 2)[person]
    x = self_reviews.score - centred * mean_by(person, self_reviews.score, students)[person]
    y = theirs - centred * mean_by(person, theirs, students)[person]
    lengths = np.sqrt(sum_by(person, x**2, students) * sum_by(person, y**2, students))
    return sum_by(person, x * y, students) / np.where(lengths > 1e-12, lengths, np.nan)


def peer_ability(peers: Scores, teacher: Floats, students: int) -> Floats:
    """Similarity to the teacher: direct over two shared items, else the best product along a chain; NaN if none."""
    graded = np.flatnonzero(~np.isnan(teacher))
    submission, person = np.r_[peers.submission, graded], np.r_[peers.person, np.full(len(graded), students)]
    score, nodes = np.r_[peers.score, teacher[graded]], students + 1

    # Every two scores of one submission.
    reviews = csr_array((np.ones(len(submission)), (np.arange(len(submission)), submission)))
    pairs = coo_array(reviews @ reviews.T)
    first, second = pairs.row[person[pairs.row] < person[pairs.col]], pairs.col[person[pairs.row] < person[pairs.col]]
    links, link, shared = np.unique(person[first] * nodes + person[second], return_inverse=True, return_counts=True)
    similarity = mean_by(link, 1 - np.abs(score[first] - score[second]), len(links))[shared >= LEAST_SHARED]
    low, high = np.divmod(links[shared >= LEAST_SHARED], nodes)

    # The best product is the shortest path by −log; the small constant keeps a perfect link from reading as none.
    graph = csr_array((1e-12 - np.log(similarity.clip(1e-9, 1)), (low, high)), shape=(nodes, nodes))
    distance = dijkstra(graph, directed=False, indices=students)[:students]
    ability: Floats = np.where(np.isfinite(distance), np.exp(-distance), np.nan)
    ability[low[high == students]] = similarity[high == students]
    return ability
