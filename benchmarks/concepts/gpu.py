"""HyperCPRL on the GPU against the CPU."""

from pathlib import Path

import numpy as np
import torch
from scipy.special import expit

from benchmarks.concepts.protocol import PAPERS_SETS, Benchmark, load_benchmark, scores
from benchmarks.measure import measure, print_table
from engines.common.arrays import Floats
from engines.concepts import hypercprl
from engines.concepts.comparison import auc
from engines.device import best_device


def _row(benchmark: Benchmark) -> list[object]:
    known, test = benchmark.split_by_pair(0)
    results: list[Floats] = []

    def seconds(device: str, repeats: int) -> float:
        def train() -> None:
            results.append(expit(scores(hypercprl.train(benchmark.analysis, known, device=torch.device(device)), test)))

        return measure(train, repeats).seconds

    times = seconds("cpu", 1), seconds(best_device().type, 2)
    on_cpu, on_gpu, again = results
    areas = auc(test.needed, on_cpu), auc(test.needed, on_gpu)
    if abs(areas[0] - areas[1]) > 0.02:
        raise SystemExit(f"{benchmark.name}: the AUC is {areas[0]:.3f} on the CPU, but {areas[1]:.3f} on the GPU")
    return [benchmark.name, *times, *areas, float(np.abs(on_cpu - on_gpu).mean()), np.array_equal(on_gpu, again)]


def report(data: Path) -> None:
    areas, differences = ("AUC on CPU", "AUC on GPU"), ("Mean difference in probability", "GPU repeats itself")
    rows = (_row(load_benchmark(data / name)) for name in PAPERS_SETS)
    print_table(["Set", "CPU, s", "GPU, s", *areas, *differences], rows)
