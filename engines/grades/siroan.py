"""The SIROAN graph: students and submissions as nodes; assessments, ownership and social interest as edges.

The GAT-SIROAN paper's adjacency matrix is [[SIR, O + A], [(O + A)ᵀ, 0]] + I, with social interest SIR, ownership O
and assessments A. Here it is a list of edges, and their values are features.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from engines.common.arrays import Flags, Floats, Ints
from engines.grades.arrays import CourseArrays, Scores
from engines.grades.itsa import social_interest

# An edge carries its kind, its score against the course's and the assignment's mean, its factor, and its weight.
KINDS = ("loop", "received", "gave", "self", "owns", "social")
EDGE_FEATURES = len(KINDS) + 4
SCORE_SCALE = 0.2


@dataclass(frozen=True)
class Relations:
    """Which relations the graph holds. The defaults keep a grade independent of its author's other grades."""

    social_interest: bool = True
    ownership: bool = False
    self_scores: bool = False


@dataclass(frozen=True)
class SiroanGraph:
    """Submissions are the first nodes, and students follow."""

    nodes: int
    source: Ints
    target: Ints
    features: Floats


def build(arrays: CourseArrays, relations: Relations) -> SiroanGraph:
    peers, self_reviews, authorship, first_student = arrays.peers, arrays.self_reviews, arrays.authorship, arrays.size
    nodes = arrays.size + len(arrays.students)
    course_mean, class_mean = arrays.peers.score.mean(), arrays.assignment_mean(arrays.peer_mean)
    edges: list[tuple[Ints, Ints, Floats]] = []

    def add(kind: str, source: Ints, target: Ints, scores: Scores | None = None, factor: Floats | float = 0) -> None:
        features = np.zeros((len(source), EDGE_FEATURES))
        features[:, KINDS.index(kind)] = 1
        features[:, -2] = factor
        if scores is not None:
            features[:, -4] = (scores.score - course_mean) / SCORE_SCALE
            features[:, -3] = (scores.score - class_mean[scores.submission]) / SCORE_SCALE
        if kind == "received":
            features[:, -1] = np.log(arrays.weight_share * arrays.review_count[peers.submission])
        edges.append((source, target, features))

    add("loop", np.arange(nodes), np.arange(nodes))
    add("received", first_student + peers.person, peers.submission, peers)
    add("gave", peers.submission, first_student + peers.person, peers)
    for kind, scores, wanted in (
        ("self", self_reviews, relations.self_scores),
        ("owns", authorship, relations.ownership),
    ):
        if wanted:
            add(kind, first_student + scores.person, scores.submission, scores if kind == "self" else None)
            add(kind, scores.submission, first_student + scores.person, scores if kind == "self" else None)
    if relations.social_interest:
        author = np.full(arrays.size, -1)
        author[authorship.submission] = authorship.person
        factor = social_interest(arrays) * ~_reviewed_a_coauthor(arrays)
        graded = peers.where((author[peers.submission] >= 0) & (factor[peers.person] != 0))
        # Towards the grader only: the other way, an author's factor would come back to their own work.
        add(
            "social",
            first_student + author[graded.submission],
            first_student + graded.person,
            factor=factor[graded.person],
        )
    source, target, features = zip(*edges, strict=True)
    return SiroanGraph(nodes, np.concatenate(source), np.concatenate(target), np.concatenate(features))


def _reviewed_a_coauthor(arrays: CourseArrays) -> Flags:
    """Such a student's self-assessment ability rests on a grade of the very author whom they review."""
    authors: dict[int, set[int]] = defaultdict(set)
    for scores in (arrays.authorship, arrays.self_reviews):
        for submission, student in zip(scores.submission.tolist(), scores.person.tolist(), strict=True):
            authors[submission].add(student)
    partners: dict[int, set[int]] = defaultdict(set)
    for group in authors.values():
        for student in group:
            partners[student] |= group
    found = np.zeros(len(arrays.students), dtype=bool)
    for submission, student in zip(arrays.peers.submission.tolist(), arrays.peers.person.tolist(), strict=True):
        found[student] |= not partners[student].isdisjoint(authors[submission])
    return found
