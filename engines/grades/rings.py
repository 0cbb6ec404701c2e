"""Rings: a few students who, in one assignment, review only each other. Nothing ties their marks to the class's.

In the graph that leads from each reviewer to the work reviewed, and from work to its authors, a closed group is a
strongly connected component that no edge leaves.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from engines.common.arrays import Ints
from engines.grades.arrays import CourseArrays, mean_by, sum_by

MAX_STUDENTS, MAX_SHARE = 12, 1 / 3
"""A larger closed group is a class, or a section of one."""
NOTABLE_POINTS, NOTABLE_Z_SCORE = 0.1, 2.5
"""Where the class is mostly in small groups, that is the teacher's plan, and only a group this far above is a ring."""


@dataclass(frozen=True)
class Rings:
    """Each ring has a number; −1 is for none."""

    of_submission: Ints
    of_review_set: Ints


def find_rings(arrays: CourseArrays) -> Rings:
    student, assignment, review_set = arrays.review_sets
    if not len(arrays.authorship):
        return Rings(np.full(arrays.size, -1), np.full(len(student), -1))
    from scipy.sparse.csgraph import connected_components  # Slow to import, and of no use without authors.

    # The nodes are the submissions, and then each reviewer in each assignment.
    width, authorship = len(arrays.assignments), arrays.authorship
    reviewers, authors = (
        student * width + assignment,
        authorship.person * width + arrays.assignment[authorship.submission],
    )
    reviews_too = np.isin(authors, reviewers)
    source = np.r_[arrays.size + review_set, authorship.submission[reviews_too]]
    target = np.r_[arrays.peers.submission, arrays.size + np.searchsorted(reviewers, authors[reviews_too])]
    nodes = arrays.size + len(student)
    graph = csr_array((np.ones(len(source)), (source, target)), shape=(nodes, nodes))
    groups, group = connected_components(graph, connection="strong")
    of_work, of_reviewer = group[: arrays.size], group[arrays.size :]

    closed = np.bincount(group[source[group[source] != group[target]]], minlength=groups) == 0
    members = np.bincount(of_reviewer, minlength=groups)[of_reviewer]
    small = closed[of_reviewer] & (members <= np.minimum(MAX_STUDENTS, MAX_SHARE * np.bincount(assignment)[assignment]))
    unusual = mean_by(assignment, small.astype(float), width)[assignment] < 0.5

    above = arrays.peer_mean - arrays.assignment_mean(arrays.peer_mean)
    z_scores = above / np.sqrt(arrays.assignment_mean(above**2) + 1e-12)
    high = (mean_by(of_work, above, groups) >= NOTABLE_POINTS) & (
        sum_by(of_work, z_scores, groups) > NOTABLE_Z_SCORE * np.sqrt(np.bincount(of_work, minlength=groups))
    )
    ring = np.where(np.isin(group, of_reviewer[small & (unusual | high[of_reviewer])]), group, -1)
    return Rings(ring[: arrays.size], ring[arrays.size :])
