"""F1 of every method with 70% of the pairs known, under the paper's split and under a split by concept."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.concepts.protocol import Benchmark, arguments, load_benchmark
from benchmarks.concepts.rivals import METHODS
from benchmarks.measure import print_table
from engines.concepts.analysis import Analysis
from engines.concepts.answers import AnswerArrays

SPLITS = {"Split by pair": Benchmark.split_by_pair, "Split by concept": Benchmark.split_by_concept}


def _f1(method: str, analysis: Analysis, known: AnswerArrays, test: AnswerArrays) -> float:
    return float(f1_score(test.needed, METHODS[method](analysis, known, test) > 0))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--methods", nargs="+", default=list(METHODS), choices=list(METHODS))
    parser.add_argument("--processes", type=int, default=1)
    args = parser.parse_args()
    cases = [load_benchmark(args.data / name) for name in args.sets]
    with ProcessPoolExecutor(args.processes, multiprocessing.get_context("spawn")) as pool:
        runs = {
            (title, method, benchmark.name): [
                pool.submit(_f1, method, benchmark.analysis, *split(benchmark, seed)) for seed in range(args.splits)
            ]
            for (title, split), method, benchmark in product(SPLITS.items(), args.methods, cases)
        }

        def row(title: str, method: str) -> list[object]:
            means = [float(np.mean([run.result() for run in runs[title, method, name]])) for name in args.sets]
            return [method, *means, float(np.mean(means))]

        for title in SPLITS:
            print_table([title, *args.sets, "Mean"], (row(title, method) for method in args.methods))


if __name__ == "__main__":
    main()
