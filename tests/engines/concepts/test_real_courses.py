import numpy as np
import pytest

from benchmarks.concepts.accuracy import auc_after, frequent_phrases, mean_probability, recall
from benchmarks.concepts.protocol import load_benchmark
from engines.concepts.extraction import extract_concepts
from engines.concepts.prior import shipped_prior


@pytest.fixture(scope="module")
def benchmark(shared):
    return load_benchmark(shared / "data" / "concepts" / "mooc_ml")


@pytest.mark.parametrize(("answers", "least"), [(0, 0.85), (100, 0.88), (1000, 0.95)])
def test_pairs(benchmark, answers, least):
    splits = map(benchmark.split_by_pair, range(3))
    assert np.mean([auc_after(benchmark, known[:answers], test) for known, test in splits]) > least


@pytest.mark.parametrize("yeses", [0, 100])
def test_probabilities_average_the_share_of_pairs_that_are_related(benchmark, yeses):
    assert mean_probability(benchmark, benchmark.yes.shuffled()[:yeses]) == pytest.approx(
        benchmark.closure.mean(), abs=0.07
    )


def test_finding(benchmark):
    top = 2 * len(benchmark.concepts)
    ours = recall(benchmark, [concept.name for concept in extract_concepts(benchmark.corpus, top, shipped_prior())])
    assert ours > max(0.6, 1.7 * recall(benchmark, frequent_phrases(benchmark, top)))
