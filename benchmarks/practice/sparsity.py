"""LGCNR beside its paper's rivals, as answers grow sparse: python -m benchmarks.practice.sparsity DATA

LFM, BiasSVD and GCMC are each given three penalties, and keep the one that does best on a tenth of the answers.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.measure import data_folder, print_table
from benchmarks.practice.classes import data_sets, history_of, with_students
from engines.common.arrays import Floats
from engines.practice.history import History
from engines.practice.lgcnr import FACTORS, WIDTH, Lgcnr, Refiner, minimise
from engines.practice.records import Course
from engines.practice.similarity import LEVELS, text_topics, willingness

STUDENTS = 200
KEPT = (0.7, 0.35, 0.15, 0.05)
PENALTIES = (0.5, 2.0, 8.0)
_STEPS = 100
_NEIGHBOURS = 8


class Neighbourhood(nn.Module):
    """CNNR: a convolution over a fixed number of similar problems, in place of the graph and attention."""

    neighbours: Tensor

    def __init__(self, similarity: Tensor) -> None:
        super().__init__()
        self.register_buffer("neighbours", similarity.topk(_NEIGHBOURS).indices)
        self.convolution = nn.Conv1d(WIDTH, WIDTH, _NEIGHBOURS)

    def forward(self, problems: Tensor) -> Tensor:
        return problems + torch.tanh(self.convolution(problems[self.neighbours].transpose(1, 2))[..., 0])


def network(refiner: Callable[[Tensor], nn.Module], history: History, topics: Floats) -> Floats:
    chances = Lgcnr(history, topics, refiner=refiner).level_probabilities(np.arange(history.shape[0]))
    return np.tensordot(np.arange(LEVELS), chances, 1)


def factorisation(biased: bool, history: History, penalty: float) -> Floats:
    """LFM, or with biases BiasSVD."""
    student, problem, levels = _answers(history)
    students, problems = (nn.Parameter(0.1 * torch.randn(size, FACTORS + 1)) for size in history.shape)

    def table() -> Tensor:
        product = students[:, 1:] @ problems[:, 1:].T
        return product + levels.float().mean() + students[:, :1] + problems[:, 0] if biased else product

    def loss() -> Tensor:
        return (table()[student, problem] - levels).square().sum() + penalty * (
            students.square().sum() + problems.square().sum()
        )

    minimise(loss, [students, problems], _STEPS)
    return table().detach().numpy()


def gcmc(history: History, penalty: float) -> Floats:
    """A graph convolution for each level over the graph of students and problems, then a bilinear softmax."""
    student, problem, levels = _answers(history)
    graph = torch.zeros(LEVELS, *history.shape)
    graph[levels, student, problem] = 1
    graph /= (graph.sum((0, 2))[:, None] * graph.sum((0, 1))).clamp(min=1).sqrt()
    students, problems = (nn.Parameter(0.1 * torch.randn(LEVELS, size, FACTORS)) for size in history.shape)
    decoder, bias = nn.Parameter(0.3 * torch.randn(LEVELS, FACTORS, FACTORS)), nn.Parameter(torch.zeros(LEVELS))

    def logits(dropout: float) -> Tensor:
        edges = functional.dropout(graph, dropout)
        sides = torch.tanh((edges @ problems).sum(0)), torch.tanh((edges.mT @ students).sum(0))
        return (sides[0] @ decoder @ sides[1].T).permute(1, 2, 0) + bias

    def loss() -> Tensor:
        size = students.square().sum() + problems.square().sum() + decoder.square().sum()
        return functional.cross_entropy(logits(0.5)[student, problem], levels, reduction="sum") + penalty * size

    minimise(loss, [students, problems, decoder, bias], _STEPS)
    return (logits(0).softmax(dim=2) @ torch.arange(float(LEVELS))).detach().numpy()


def _answers(history: History) -> list[Tensor]:
    return [torch.from_numpy(each) for each in (history.answers.student, history.answers.problem, willingness(history))]


def errors(course: Course, kept: float, topics: Floats) -> list[float]:
    """The matrix's sparsity, and each method's RMSE on the same fifth of the answers."""
    whole = history_of(course)
    lot = np.random.default_rng(0).random(len(whole.answers))
    seen = History(whole.tries.where(lot[whole.answer_of] < kept), *whole.shape)
    levels, test, validation = willingness(whole), lot >= 0.8, (lot >= 0.7) & (lot < 0.8)

    def error(tables: list[Floats]) -> float:
        squares = [(each[whole.answers.student, whole.answers.problem] - levels) ** 2 for each in tables]
        return float(min(squares, key=lambda each: each[validation].mean())[test].mean() ** 0.5)

    torch.manual_seed(0)
    rivals: list[Callable[[History, float], Floats]] = [
        partial(factorisation, False),
        partial(factorisation, True),
        gcmc,
    ]
    return [
        1 - len(seen.answers) / np.prod(whole.shape),
        *(error([network(refiner, seen, topics)]) for refiner in (Refiner, Neighbourhood)),
        *(error([rival(seen, penalty) for penalty in PENALTIES]) for rival in rivals),
    ]


def rows(courses: dict[str, Course]) -> Iterator[list[object]]:
    for name, course in courses.items():
        sample, topics = (
            with_students(course, np.arange(min(STUDENTS, len(course.students)))),
            text_topics(course.problems),
        )
        for kept in KEPT:
            yield [name, *errors(sample, kept, topics)]


def main() -> None:
    courses = data_sets(data_folder(__doc__), with_failures=True)
    print_table(["Data", "Sparsity", "LGCNR", "CNNR", "LFM", "BiasSVD", "GCMC"], rows(courses))


if __name__ == "__main__":
    main()
