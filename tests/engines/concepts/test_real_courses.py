import numpy as np
import pytest

from benchmarks.concepts.accuracy import auc_after, frequent_phrases, recall
from benchmarks.concepts.protocol import load_case
from engines.concepts.finding import best_concepts
from engines.concepts.prior import shipped_prior


@pytest.fixture(scope="module")
def case(shared):
    return load_case(shared / "data" / "concepts" / "mooc_ml")


@pytest.mark.parametrize(("answers", "least"), [(0, 0.81), (100, 0.85), (1000, 0.95)])
def test_pairs(case, answers, least):
    splits = map(case.split_by_pair, range(3))
    assert np.mean([auc_after(case, known[:answers], test) for known, test in splits]) > least


def test_finding(case):
    top = 2 * len(case.concepts)
    ours = recall(case, [concept.name for concept in best_concepts(case.corpus, top, shipped_prior())])
    assert ours > max(0.6, 1.7 * recall(case, frequent_phrases(case, top)))
