from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
import torch

from engines.grades.arrays import to_arrays
from engines.grades.engine import compare, grade
from engines.grades.gat_siroan import GraphAttention, Hyperparameters, predict
from engines.grades.records import CourseReviews, Review, TeacherGrade
from support.peer_grades import by_key, simulated

TRUTH = [45, 75] * 20


@pytest.fixture
def course():
    """Every essay has one review, of 60. Only the reviewer's other scores, two edges away, tell the essays apart.

    Odd and even reviewers differ in how widely they score sketches but not in their mean, so no bias shows.
    """
    reviews = []
    for n in range(40):
        reviews.append(Review("essay", f"{n}", f"u{n}", 60))
        others = (60, 60, 60, 60) if n % 2 else (20, 100, 20, 100)
        reviews += [Review("sketch", f"{n}-{turn}", f"u{n}", score) for turn, score in enumerate(others)]
    return CourseReviews(reviews, [TeacherGrade("essay", f"{n}", TRUTH[n]) for n in range(30)])


def test_the_comparison_adopts_it_where_only_message_passing_helps(course):
    assert compare(course).network_share == 1


def test_it_learns_what_only_a_reviewers_other_reviews_reveal(course):
    def errors(method):
        grades = by_key(grade(course, method))
        return np.array([abs(grades["essay", f"{n}"].grade - TRUTH[n]) for n in range(30, 40)])

    assert errors("gat-siroan").max() < 5
    assert errors("auto").mean() > 12


def test_attention_weighs_a_nodes_edges_by_a_softmax():
    layer = GraphAttention(3)
    with torch.no_grad():
        layer.attend_source.weight.fill_(1 / layer.attend_source.in_features)
    messages = torch.tensor([[2.0], [-5.0], [1.0]]).expand(-1, layer.attend_source.in_features)
    shares = layer.shares(messages, torch.zeros_like(messages[:2]), torch.tensor([[0, 1, 2], [0, 0, 1]]))
    assert shares[:, 0].tolist() == pytest.approx([*torch.tensor([2.0, -1.0]).softmax(0).tolist(), 1])


def test_two_runs_in_threads_equal_a_run_alone():
    arrays, in_step = to_arrays(simulated(students=20)), Barrier(2, timeout=60)

    def layer_built_in_step(inputs):
        in_step.wait()
        return GraphAttention(inputs)

    def run(layer):
        return predict(arrays, arrays.peer_mean, Hyperparameters(layer=layer, epochs=5))

    global_state, alone = torch.get_rng_state(), run(GraphAttention)
    with ThreadPoolExecutor(2) as pool:
        for together in pool.map(run, [layer_built_in_step] * 2):
            assert together == pytest.approx(alone, abs=1e-12)
    assert torch.equal(torch.get_rng_state(), global_state)
