import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from scipy.special import expit, softmax

from engines.common.networks import InitialiseFrom, seeded_generator
from engines.practice.history import History
from engines.practice.lgcnr import WIDTH, Lgcnr, Refiner
from support.practice_logs import course_of, plain_problems

STUDENTS = 60
# Even problems are on an easy topic, and odd ones on a hard one.
TOPICS = np.eye(2)[np.arange(24) % 2]
BARELY_TRIED, UNTRIED = [20, 21], [22, 23]


def history():
    rng = np.random.default_rng(0)
    tries = [
        (f"s{student}", f"p{problem}", problem, rng.random() < (0.15 if problem % 2 else 0.85))
        for student in range(STUDENTS)
        for problem in range(20)
    ]
    tries += [(f"s{student}", f"p{problem}", problem, student) for student in (0, 1) for problem in BARELY_TRIED]
    return History(course_of(tries, plain_problems(24)).tries, STUDENTS, 24)


def logits(**options):
    return Lgcnr(history(), TOPICS, device=torch.device("cpu"), **options).logits(np.arange(STUDENTS))


@pytest.fixture(scope="module")
def alone():
    return logits()


def test_problems_with_the_same_answers_are_told_apart_by_their_neighbours(alone):
    easy, hard = expit(alone[:, BARELY_TRIED]).mean(axis=0)
    assert easy > hard + 0.2


def test_an_untried_problem_is_as_hard_as_its_neighbours(alone):
    easy, hard = expit(alone[:, UNTRIED]).mean(axis=0)
    assert hard < 0.3 < 0.7 < easy


def test_two_runs_in_threads_at_once_equal_a_run_alone(alone):
    together = threading.Barrier(2, timeout=60)

    def refiner(similarity):
        # Neither run draws its factors until both have begun to build.
        built = Refiner(similarity)
        together.wait()
        return built

    global_state = torch.get_rng_state()
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(logits, refiner=refiner) for _ in range(2)]
    assert all(np.array_equal(run.result(), alone) for run in runs)
    assert torch.equal(torch.get_rng_state(), global_state)


def test_the_refiner_follows_its_formula():
    rng = np.random.default_rng(0)
    features, vectors = rng.random((6, 3), np.float32), rng.normal(size=(6, WIDTH)).astype(np.float32)
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    similarity = features @ features.T
    with InitialiseFrom(seeded_generator()):
        refiner = Refiner(torch.from_numpy(similarity)).requires_grad_(False)

    edges = similarity * (similarity > similarity.mean())
    scale = edges.sum(axis=1) ** -0.5
    fused = vectors + np.tanh((scale[:, None] * edges * scale) @ vectors @ refiner.convolution.lin.weight.numpy().T)
    query, key, value = np.split(fused @ refiner.attention.weight.numpy().T, 3, axis=1)
    expected = fused + softmax(query @ key.T / np.sqrt(WIDTH), axis=1) @ value
    assert refiner(torch.from_numpy(vectors)).numpy() == pytest.approx(expected, abs=1e-5)
