"""Chooses the constants on all data sets but one, and scores them on that one."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cache

import numpy as np

from benchmarks.concepts.accuracy import recall
from benchmarks.concepts.protocol import PAPERS_SETS, Benchmark, arguments, load_benchmark, scores
from benchmarks.measure import print_table
from engines.concepts import auto
from engines.concepts.comparison import auc
from engines.concepts.extraction import SCORE_WEIGHTS, extract_concepts
from engines.concepts.gaussian_process import Variances
from engines.concepts.prior import PRIOR_INTERCEPT, PRIOR_WEIGHTS, shipped_prior

Constants = Mapping[str, float]
Score = Callable[[Benchmark, Constants], float]


def search(cases: Sequence[Benchmark], score: Score, start: Constants) -> Constants:
    """Halves or doubles one constant at a time, in two passes, and keeps a change only if it clearly gains."""
    best, most = start, np.mean([score(benchmark, start) for benchmark in cases])
    for name in list(start) * 2:
        for trial in [{**best, name: best[name] * factor} for factor in (0.5, 2)]:
            if (mean := np.mean([score(benchmark, trial) for benchmark in cases])) > most + 0.001:
                best, most = trial, mean
    return best


def _unanswered(benchmark: Benchmark, blend: Constants) -> float:
    pairs = benchmark.sample(0)
    return auc(
        pairs.needed, scores(benchmark.analysis.weighted_sum(np.array(list(blend.values()))) + PRIOR_INTERCEPT, pairs)
    )


def _answered(benchmark: Benchmark, variances: Constants) -> float:
    # Tied to the others, so that the kernel stays positive definite.
    opposite = -0.3 * (variances["prerequisite"] * variances["concept"]) ** 0.5
    whole = Variances(**variances, opposite_role=opposite, reversed_pair=variances["pair"] / 4)
    splits = map(benchmark.split_by_pair, range(6))
    odds = ((test, auto.fit(benchmark.analysis, known[:100], whole)[0]) for known, test in splits)
    return float(np.mean([auc(test.needed, scores(table, test)) for test, table in odds]))


def _found(benchmark: Benchmark, constants: Constants) -> float:
    found = extract_concepts(
        benchmark.corpus, 2 * len(benchmark.concepts), shipped_prior(), weights=SCORE_WEIGHTS | dict(constants)
    )
    return recall(benchmark, (concept.name for concept in found))


def _cached(score: Score, cases: Sequence[Benchmark]) -> Score:
    by_name = {benchmark.name: benchmark for benchmark in cases}
    cached = cache(lambda name, items: score(by_name[name], dict(items)))
    return lambda benchmark, constants: cached(benchmark.name, tuple(constants.items()))


def main() -> None:
    args = arguments(__doc__).parse_args()
    # The textbook chapter always takes part in the choice, since none of the paper's sets is like a textbook.
    textbook, *cases = (load_benchmark(args.data / name) for name in ("preap_networks", *PAPERS_SETS))
    free = {
        name: value for name, value in asdict(Variances()).items() if name not in ("opposite_role", "reversed_pair")
    }
    neutral = {
        "intercept": 0.3,
        "pair_feature": 0.1,
        "concept_feature": 0.03,
        "prerequisite": 1.0,
        "concept": 1.0,
        "pair": 1.0,
    }
    signs = {name: math.copysign(0.4, weight) for name, weight in PRIOR_WEIGHTS.items()}
    tasks: list[tuple[str, Score, Constants, Constants]] = [
        ("No answers: AUC", _unanswered, signs, PRIOR_WEIGHTS),
        ("100 answers: AUC", _answered, neutral, free),
        ("Concepts found", _found, {"known": 2.0}, {"known": SCORE_WEIGHTS["known"]}),
    ]
    rows = []
    for title, measure, start, shipped in tasks:
        score = _cached(measure, [textbook, *cases])
        chosen = [
            search([textbook, *(other for other in cases if other is not benchmark)], score, start)
            for benchmark in cases
        ]
        print(f"{title}: chosen on all sets, {search([textbook, *cases], score, start)}")
        for label, each in (("chosen without that set", chosen), ("as shipped", [shipped] * len(cases))):
            row = [score(benchmark, constants) for benchmark, constants in zip(cases, each, strict=True)]
            rows.append([f"{title}, {label}", *row, float(np.mean(row))])
    print_table(["", *PAPERS_SETS, "Mean"], rows)


if __name__ == "__main__":
    main()
