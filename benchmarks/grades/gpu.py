"""GAT-SIROAN on the GPU against the CPU."""

from collections.abc import Iterator

import numpy as np

from benchmarks.grades.simulation import Scenario, simulate, with_teacher_grades
from benchmarks.measure import measure, print_table
from engines.common.arrays import Floats
from engines.device import best_device
from engines.grades.arrays import CourseArrays, to_arrays
from engines.grades.gat_siroan import Hyperparameters, predict

TOLERANCE = 0.01
"""In points out of 100."""


def timed(arrays: CourseArrays, device: str) -> tuple[Floats, float]:
    grades: list[Floats] = []
    cost = measure(lambda: grades.append(predict(arrays, arrays.peer_mean, Hyperparameters(device=device))), repeats=2)
    return grades[-1], cost.seconds


def rows() -> Iterator[list[object]]:
    for learners, graded in ((150, 30), (15_500, 500), (155_000, 500), (15_500, 3000)):
        arrays = to_arrays(with_teacher_grades(simulate(Scenario(students=learners, assignments=1), 0), graded))
        (on_cpu, cpu_seconds), (on_gpu, gpu_seconds) = timed(arrays, "cpu"), timed(arrays, best_device().type)
        difference = 100 * np.abs(on_cpu - on_gpu).max()
        yield [f"{learners:,}", f"{graded:,}", cpu_seconds, gpu_seconds, f"{difference:.0e}"]
        if difference > TOLERANCE:
            raise SystemExit("CUDA and the CPU disagree.")


def report() -> None:
    print_table(["Learners", "Teacher grades", "CPU, seconds", "GPU, seconds", "Largest difference, points"], rows())
