from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import numpy as np
import pytest
import torch
from torch_geometric.nn import DenseGCNConv

from engines.common.networks import InitialiseFrom, seeded_generator
from engines.concepts import engine, hypercprl
from engines.concepts.analysis import Analysis
from engines.concepts.answers import AnswerArrays
from engines.concepts.comparison import auc
from engines.concepts.hypergraphs import adjacency, hypergraphs
from engines.concepts.records import Concept, Verdict
from support.textbooks import BAKING, BAKING_CONCEPTS, chapters, made_up_course, probabilities

DOCUMENTS, CONCEPTS, ANSWERS = made_up_course()
KNOWN, TEST = ANSWERS[:400], ANSWERS[400:]
PAIRS = [(each.prerequisite, each.concept) for each in TEST]


@pytest.fixture(scope="module")
def course():
    return engine.analyse_course(DOCUMENTS, CONCEPTS)


def test_it_learns_and_is_stored_with_the_analysis(course, monkeypatch):
    trained = Analysis.from_bytes(engine.train_hypercprl(course, KNOWN).to_bytes())
    monkeypatch.delattr(hypercprl, "train")
    probability = probabilities(trained, PAIRS, KNOWN, "hypercprl")
    assert auc(np.array([each.needed for each in TEST]), probability) > 0.9
    assert probabilities(trained, PAIRS, KNOWN, verdict=Verdict(400, 0.5, 0.9, 0.9, 1)) == pytest.approx(probability)


def test_it_repeats_itself_and_leaves_torch_s_seed_alone(course, monkeypatch):
    monkeypatch.setattr(hypercprl, "EPOCHS", 5)
    state = torch.get_rng_state()
    assert engine.draw_map(course, KNOWN, "hypercprl") == engine.draw_map(course, KNOWN[::-1], "hypercprl")
    assert torch.equal(state, torch.get_rng_state())


def test_two_runs_in_threads_at_once_equal_a_run_alone(course, monkeypatch):
    monkeypatch.setattr(hypercprl, "EPOCHS", 5)
    answers = AnswerArrays.of(KNOWN, course.index)
    alone = hypercprl.train(course, answers)
    # The threads wait for each other before each head is built and before each epoch, so their draws interleave.
    barrier, head = Barrier(2, timeout=60), hypercprl.SiameseHead

    def head_in_step():
        barrier.wait()
        return head()

    monkeypatch.setattr(hypercprl, "SiameseHead", head_in_step)
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(hypercprl.train, course, answers, lambda *_: barrier.wait()) for _ in range(2)]
    assert [np.array_equal(run.result(), alone) for run in runs] == [True, True]


def test_an_undertrained_network_loses_the_comparison(course, monkeypatch):
    monkeypatch.setattr(hypercprl, "EPOCHS", 2)
    verdict = engine.compare(course, KNOWN)
    assert (verdict.answers, verdict.hypercprl_share) == (400, 0)
    assert verdict.auto_auc > 0.9 > verdict.hypercprl_auc


def test_it_trains_on_a_course_that_never_names_its_concepts(monkeypatch):
    monkeypatch.setattr(hypercprl, "EPOCHS", 2)
    assert np.isfinite(engine.train_hypercprl(engine.analyse_course([], CONCEPTS), KNOWN).hypercprl_log_odds).all()


def test_the_convolution_is_the_paper_s():
    incidence = 1 + np.random.default_rng(0).random((5, 3), np.float32)
    nodes, edges = np.diag(incidence.sum(axis=1) ** -0.5), np.diag(1 / incidence.sum(axis=0))
    layer, features = DenseGCNConv(4, 2, bias=False), torch.randn(5, 4)
    expected = nodes @ incidence @ edges @ incidence.T @ nodes @ layer.lin(features).detach().numpy()
    assert layer(features, torch.tensor(adjacency(incidence)), add_loop=False)[0].detach().numpy() == pytest.approx(
        expected, abs=1e-5
    )


def test_the_siamese_head_is_the_paper_s():
    head, items = hypercprl.SiameseHead(), torch.randn(2, hypercprl.WIDTH)
    a, b = head.twin(items)
    assert head(items)[0, 1].item() == pytest.approx(head.head(torch.cat([a, b, a - b, a * b])).item(), abs=1e-5)


def test_a_concept_with_no_answers_takes_after_its_neighbours_in_the_hypergraph(course, monkeypatch):
    """The vectors are noise, so only the convolution can tell which group a new concept is in."""
    monkeypatch.setattr(hypercprl, "EPOCHS", 60)
    size = len(course.concepts)
    group, is_new = np.arange(size) % 2, np.arange(size) >= size - 10
    noise = replace(course, vectors=np.random.default_rng(0).normal(size=(size, 64)) / 8)
    before, after = np.nonzero(~np.eye(size, dtype=bool))
    answers = AnswerArrays(before, after, group[before] < group[after])
    known, test = answers[~is_new[before] & ~is_new[after]], answers[is_new[before] & is_new[after]]
    log_odds = hypercprl.fit(noise, [adjacency(np.eye(2)[group])], np.zeros((size, size)), known)
    assert auc(test.needed, log_odds[test.before, test.after]) > 0.99


def test_self_attention_lets_unconnected_concepts_inform_each_other():
    generator = seeded_generator()
    with InitialiseFrom(generator):
        network = hypercprl.HyperCprl(inputs=4, views=1)
    vectors, alone = torch.randn(3, 4, generator=generator), torch.eye(3)
    with_third, with_another = (
        network(vectors * torch.tensor([[1], [1], [sign]]), [alone], alone)[0][0, 1].item() for sign in (1, -1)
    )
    assert abs(with_third - with_another) > 1e-5


def test_the_order_of_the_documents_takes_part_in_training(course, monkeypatch):
    monkeypatch.setattr(hypercprl, "EPOCHS", 5)
    answers, unordered = AnswerArrays.of(KNOWN, course.index), replace(course, document_order=0 * course.document_order)
    assert not np.allclose(hypercprl.train(course, answers), hypercprl.train(unordered, answers), atol=1e-3)


def test_the_hypergraphs():
    course = engine.analyse_course(chapters(BAKING), [Concept(name) for name in BAKING_CONCEPTS])
    graphs, number = hypergraphs(course), course.index
    assert np.flatnonzero(graphs["document"][number["sourdough starter"]]).tolist() == [2, 4]
    assert graphs["structure"][number["yeast"], number["sourdough starter"]] > 0
    assert graphs["structure"][number["dough"], number["oven spring"]] == 0
    assert set(np.ceil(2 * graphs["semantic"]).flat) == {0, 2}
