"""Each source of evidence, on material where it is the only one."""

import numpy as np
import pytest

from engines.concepts import engine
from engines.concepts.corpus import Corpus
from engines.concepts.mentions import find_mentions
from engines.concepts.prior import PRIOR_WEIGHTS, pair_features, shipped_prior
from engines.concepts.records import Concept, Document
from engines.concepts.text_signals import TextSignals
from support.textbooks import made_up_course


def log_odds_without_text(names):
    analysis = engine.analyse_course([], [Concept(name) for name in names])
    rows = [analysis.index[name] for name in names]
    return analysis.prior_log_odds[np.ix_(rows, rows)]


def test_a_name_comes_before_a_longer_name_that_holds_it():
    log_odds = log_odds_without_text(["tree", "binary tree", "violin", "pepper"])
    assert log_odds[0, 1] == log_odds[~np.eye(4, dtype=bool)].max() > log_odds[1, 0] + 1


def test_the_atlas_gives_the_order_where_word_frequency_misleads():
    names = "multiplication power electron current fraction percentage atom molecule derivative integral neuron memory"
    log_odds = log_odds_without_text(names.split())
    atom, molecule, derivative, integral = range(6, 10)
    assert log_odds[derivative, integral] > log_odds[integral, derivative]
    assert log_odds[atom, molecule] > log_odds[molecule, atom]


def test_reversing_the_material_moves_every_pair_towards_its_reverse():
    documents, concepts, _ = made_up_course(8)
    forward, backward = (
        engine.analyse_course([Document(each.id, sign * each.position, each.text) for each in documents], concepts)
        for sign in (-1, 1)
    )
    rows = [forward.index[concept.name] for concept in concepts]
    gain = (forward.prior_log_odds - backward.prior_log_odds)[np.ix_(rows, rows)]
    assert (gain[np.triu_indices(8, 1)] > 0).all()


def test_concepts_among_the_same_words_share_a_topic_though_no_document_names_both():
    contexts = ["is tuned for the concert", "is chopped for the soup", "is moored in the harbour"]
    names = ["violin", "cello", "onion", "leek", "yacht", "ferry"]
    corpus = Corpus([Document(name, n, f"The {name} {contexts[n // 2]}.") for n, name in enumerate(names)])
    topics = TextSignals(corpus, find_mentions(corpus, [Concept(name) for name in names]), 6).signals()["topics"]
    assert topics.argmax(axis=1).tolist() == [1, 0, 3, 2, 5, 4]


@pytest.mark.parametrize(("agreement", "weight"), [(1, 1), (-1, 0.25)])
def test_the_material_s_order_counts_less_where_basic_names_come_last(agreement, weight):
    experts = shipped_prior().experts
    order = np.arange(50.0) - np.arange(50.0)[:, None]
    signals = {name: np.zeros_like(order) for expert in [*experts.values(), PRIOR_WEIGHTS] for name in expert}
    features = pair_features(
        signals | {"first": order, "basic": agreement * order, "known": np.ones(50)}, experts, np.eye(50)
    )
    from_text = features[list(PRIOR_WEIGHTS).index("text_lead")]
    assert from_text == pytest.approx(weight * experts["order"]["first"] * order, abs=1e-4)
