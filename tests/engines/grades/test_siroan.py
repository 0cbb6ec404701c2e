from dataclasses import replace

import numpy as np

from engines.grades.arrays import to_arrays
from engines.grades.records import Submission
from engines.grades.siroan import KINDS, Relations, build
from support.peer_grades import class_of, simulated


def edges(graph, kind):
    return np.flatnonzero(graph.features[:, KINDS.index(kind)])


def test_a_score_of_zero_is_an_edge():
    graph = build(to_arrays(class_of([0, 100])), Relations())
    assert len(edges(graph, "received")) == len(edges(graph, "gave")) == 2


def test_ownership_and_self_scores_enter_only_on_request():
    arrays = to_arrays(simulated())
    for relations, count in ((Relations(), 0), (Relations(ownership=True, self_scores=True), 2 * 180)):
        graph = build(arrays, relations)
        assert len(edges(graph, "owns")) == len(edges(graph, "self")) == count


def test_a_student_who_reviews_a_coauthor_carries_no_factor():
    course = simulated(graded=179)
    reviewed = next(r.submission for r in course.reviews if r.grader == "u0" and not r.is_self)
    together = [*course.submissions, Submission("project", "team", ("u0", f"u{reviewed[1:]}"))]
    for submissions, carries in ((course.submissions, True), (together, False)):
        arrays = to_arrays(replace(course, submissions=submissions))
        graph = build(arrays, Relations())
        assert (arrays.size + arrays.students.index("u0") in graph.target[edges(graph, "social")]) == carries
