"""The SIROAN graph: students and submissions as nodes; assessments, ownership and social interest as edges."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from engines.grades.itsa import social_interest
from engines.grades.layout import Flags, Floats, Ints, Layout, Scores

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
class Graph:
    """Submissions are the first nodes, and students follow."""

    nodes: int
    source: Ints
    target: Ints
    features: Floats


def build(layout: Layout, relations: Relations) -> Graph:
    peers, selves, wrote, first_student = layout.peers, layout.selves, layout.authorship, layout.size
    nodes = layout.size + len(layout.students)
    course_level, level = layout.peers.score.mean(), layout.assignment_mean(layout.peer_mean)
    edges: list[tuple[Ints, Ints, Floats]] = []

    def add(kind: str, source: Ints, target: Ints, scores: Scores | None = None, factor: Floats | float = 0) -> None:
        features = np.zeros((len(source), EDGE_FEATURES))
        features[:, KINDS.index(kind)] = 1
        features[:, -2] = factor
        if scores is not None:
            features[:, -4] = (scores.score - course_level) / SCORE_SCALE
            features[:, -3] = (scores.score - level[scores.work]) / SCORE_SCALE
        if kind == "received":
            features[:, -1] = np.log(layout.weight_share * layout.review_count[peers.work])
        edges.append((source, target, features))

    add("loop", np.arange(nodes), np.arange(nodes))
    add("received", first_student + peers.by, peers.work, peers)
    add("gave", peers.work, first_student + peers.by, peers)
    for kind, scores, wanted in (("self", selves, relations.self_scores), ("owns", wrote, relations.ownership)):
        if wanted:
            add(kind, first_student + scores.by, scores.work, scores if kind == "self" else None)
            add(kind, scores.work, first_student + scores.by, scores if kind == "self" else None)
    if relations.social_interest:
        author = np.full(layout.size, -1)
        author[wrote.work] = wrote.by
        factor = social_interest(layout) * ~_reviewed_a_coauthor(layout)
        graded = peers.where((author[peers.work] >= 0) & (factor[peers.by] != 0))
        # Towards the grader only: the other way, an author's factor would come back to their own work.
        add("social", first_student + author[graded.work], first_student + graded.by, factor=factor[graded.by])
    source, target, features = zip(*edges, strict=True)
    return Graph(nodes, np.concatenate(source), np.concatenate(target), np.concatenate(features))


def _reviewed_a_coauthor(layout: Layout) -> Flags:
    """Such a student's self-assessment ability rests on a grade of the very author whom they review."""
    authors: dict[int, set[int]] = defaultdict(set)
    for scores in (layout.authorship, layout.selves):
        for work, student in zip(scores.work.tolist(), scores.by.tolist(), strict=True):
            authors[work].add(student)
    partners: dict[int, set[int]] = defaultdict(set)
    for group in authors.values():
        for student in group:
            partners[student] |= group
    found = np.zeros(len(layout.students), dtype=bool)
    for work, student in zip(layout.peers.work.tolist(), layout.peers.by.tolist(), strict=True):
        found[student] |= not partners[student].isdisjoint(authors[work])
    return found
