"""LGCNR on the GPU against the CPU."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.special import expit

from benchmarks.measure import measure, print_table
from benchmarks.practice.simulation import simulate
from engines.common.arrays import Floats
from engines.device import best_device
from engines.practice.history import History
from engines.practice.lgcnr import Lgcnr
from engines.practice.similarity import text_topics

SIZES = ((300, 200), (5_000, 2_000), (20_000, 5_000))
TOLERANCE = 0.01
"""In the chance of success."""


def timed(history: History, topics: Floats, device: str) -> tuple[Floats, float]:
    models: list[Lgcnr] = []
    cost = measure(lambda: models.append(Lgcnr(history, topics, device=torch.device(device))))
    return expit(models[0].logits(np.arange(100))), cost.seconds


def rows() -> Iterator[list[object]]:
    gpu = best_device().type
    for students, problems in SIZES:
        course = simulate(students, problems)
        inputs = History(course.tries, students, problems), text_topics(course.problems)
        # The first run loads CUDA's kernels.
        first, _ = timed(*inputs, gpu)
        (on_gpu, gpu_seconds), (on_cpu, cpu_seconds) = timed(*inputs, gpu), timed(*inputs, "cpu")
        difference, between_runs = np.abs(on_cpu - on_gpu).max(), np.abs(first - on_gpu).max()
        yield [f"{students:,}", f"{problems:,}", cpu_seconds, gpu_seconds, f"{difference:.0e}", f"{between_runs:.0e}"]
        if difference > TOLERANCE:
            raise SystemExit("CUDA and the CPU disagree.")


def report() -> None:
    differences = "Largest difference from the CPU", "Between two GPU runs"
    print_table(["Students", "Problems", "CPU, seconds", "GPU, seconds", *differences], rows())
