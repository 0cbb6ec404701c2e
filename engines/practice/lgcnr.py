"""LGCNR: latent factors of willingness, refined over the graph of similar problems. Importing this imports torch.

A latent factor model fits willingness ≈ uₛ · vₚ. With V the problems' vectors and A their similarities above the mean:

    F = V + tanh(D^−½ A D^−½ V W)                   graph convolution
    Z = F + softmax(F Wq (F Wk)ᵀ / √d) F Wv         self-attention
    P(level l) = softmaxₗ(uₛᵀ Qₗ zₚ + biases)       bilinear decoder

Source: Luo Wenjie and Xiao Ziliang's recommendation algorithm for online judges, which combines knowledge points with
graph convolution, sections 3.2 and 3.3. docs/methods/practice.md lists our departures from it.
"""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import DenseGCNConv

from engines.common.arrays import Floats, Ints
from engines.common.networks import InitialiseFrom, seeded_generator
from engines.device import best_device
from engines.errors import TooFewLabels, UserError
from engines.messages import _
from engines.practice.arrays import batches, clipped_logit
from engines.practice.history import History
from engines.practice.records import ANSWERS_TO_TRAIN
from engines.practice.similarity import LEVELS, similarity_vectors, willingness
from engines.progress import Progress, silent

FACTORS = 8
# A problem's vector also holds its bias for each level, so that its neighbours can inform that too.
WIDTH = FACTORS + LEVELS
MAX_TRIED_PROBLEMS = 10_000
_FACTOR_STEPS, _NETWORK_STEPS = 40, 80
_FACTOR_PENALTY, _WEIGHT_PENALTY, _BIAS_PENALTY = 8.0, 10.0, 0.7


class Refiner(nn.Module):
    """A graph convolution and then self-attention over the problems, each with a skip connection."""

    def __init__(self, similarity: Tensor) -> None:
        super().__init__()
        self.register_buffer("edges", similarity * (similarity > similarity.mean()))
        self.convolution = DenseGCNConv(WIDTH, WIDTH)
        self.attention = nn.Linear(WIDTH, 3 * WIDTH, bias=False)

    def forward(self, problems: Tensor) -> Tensor:
        fused: Tensor = problems + torch.tanh(self.convolution(problems, self.edges, add_loop=False)[0])
        query, key, value = self.attention(fused)[None, None].chunk(3, dim=-1)
        return fused + functional.scaled_dot_product_attention(query, key, value)[0, 0]


class LgcnrNetwork(nn.Module):
    def __init__(self, students: int, problems: int, refiner: nn.Module) -> None:
        super().__init__()
        self.students = nn.Parameter(0.1 * torch.randn(students, FACTORS))
        self.problems = nn.Parameter(0.1 * torch.randn(problems, FACTORS))
        self.refiner = refiner
        self.decoder = nn.Parameter(torch.linspace(-1, 1, LEVELS)[:, None, None] * torch.eye(FACTORS))
        self.student_bias = nn.Parameter(torch.zeros(students, LEVELS))
        self.problem_bias = nn.Parameter(torch.zeros(problems, LEVELS))
        self.level_bias = nn.Parameter(torch.zeros(LEVELS))

    def problem_terms(self) -> tuple[Tensor, Tensor]:
        """For each problem and level: the vector that a student's is multiplied by, and the bias."""
        factors, bias = self.refiner(torch.cat([self.problems, self.problem_bias], dim=1)).split([FACTORS, LEVELS], 1)
        return torch.einsum("lij,pj->pli", self.decoder, factors), bias + self.level_bias

    def fit(self, student: Tensor, problem: Tensor, levels: Tensor, progress: Progress) -> None:
        centred = levels - levels.float().mean()
        with torch.no_grad():
            self.level_bias.copy_(torch.log(torch.bincount(levels, minlength=LEVELS) + 0.1))

        def factor_loss() -> Tensor:
            error = (self.students[student] * self.problems[problem]).sum(dim=1) - centred
            return error.square().sum() + _FACTOR_PENALTY * _squared_norm([self.students, self.problems])

        def network_loss() -> Tensor:
            vectors, bias = self.problem_terms()
            logits = (
                (vectors[problem] * self.students[student, None]).sum(dim=2)
                + bias[problem]
                + self.student_bias[student]
            )
            return (
                functional.cross_entropy(logits, levels, reduction="sum")
                + _FACTOR_PENALTY * _squared_norm([self.students, self.problems])
                + _WEIGHT_PENALTY * _squared_norm([self.decoder, *self.refiner.parameters()])
                + _BIAS_PENALTY * _squared_norm([self.student_bias, self.problem_bias])
            )

        minimise(factor_loss, [self.students, self.problems], _FACTOR_STEPS)
        minimise(network_loss, self.parameters(), _NETWORK_STEPS, progress)


def minimise(loss: Callable[[], Tensor], parameters: Iterable[Tensor], steps: int, progress: Progress = silent) -> None:
    optimiser = torch.optim.Adam(parameters, lr=0.1)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for step in range(steps):
        progress(_("Training LGCNR"), step / steps)
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        schedule.step()


def _squared_norm(parameters: Iterable[Tensor]) -> Tensor:
    return torch.stack([each.square().sum() for each in parameters]).sum()


class Lgcnr:
    def __init__(
        self,
        history: History,
        topics: Floats,
        progress: Progress = silent,
        device: torch.device | None = None,
        refiner: Callable[[Tensor], nn.Module] = Refiner,
    ) -> None:
        answers = history.answers
        if len(answers) < ANSWERS_TO_TRAIN:
            raise TooFewLabels("lgcnr", ANSWERS_TO_TRAIN, len(answers), _("first tries"))
        tried, problem = np.unique(answers.problem, return_inverse=True)
        if len(tried) > MAX_TRIED_PROBLEMS:
            raise UserError(
                _(
                    "lgcnr takes at most {most} tried problems, not {count}. Use auto.",
                    most=MAX_TRIED_PROBLEMS,
                    count=len(tried),
                )
            )
        device, levels, features = device or best_device(), willingness(history), similarity_vectors(history, topics)
        nodes = torch.from_numpy(features[tried])
        with InitialiseFrom(seeded_generator()):
            network = LgcnrNetwork(history.shape[0], len(tried), refiner(nodes @ nodes.T))
        network.to(device)
        student, node, level = (torch.from_numpy(each).to(device) for each in (answers.student, problem, levels))
        network.fit(student, node, level, progress)

        sides = network.students, network.student_bias, *network.problem_terms()
        students, student_bias, vectors, bias = (each.detach().cpu().numpy() for each in sides)
        # Random starting values mean nothing for a student without answers.
        self._students, self._student_bias = students * (history.answer_counts > 0)[:, None], student_bias
        self._vectors, self._bias = (_for_all_problems(each, features, tried) for each in (vectors, bias))
        self._first_try = _first_try_rates(history, levels)

    def level_probabilities(self, students: Ints) -> Floats:
        """A table of willingness levels by students by problems."""
        logits = self._students[students] @ self._vectors.transpose(1, 2, 0)
        logits += self._bias.T[:, None] + self._student_bias[students].T[:, :, None]
        probabilities: Floats = softmax(logits, axis=0)
        return probabilities

    def logits(self, students: Ints) -> Floats:
        return clipped_logit((self.level_probabilities(students) * self._first_try[:, None]).sum(axis=0))


def _for_all_problems(values: Floats, features: Floats, tried: Ints) -> Floats:
    """A problem that nobody has tried takes the mean of its neighbours in the graph."""
    filled = np.empty((len(features), *values.shape[1:]), np.float32)
    filled[tried] = values
    new = np.setdiff1d(np.arange(len(features)), tried)
    for batch in batches(len(new), len(tried)):
        similarity = features[new[batch]] @ features[tried].T
        edges = similarity * (similarity >= similarity.mean(axis=1, keepdims=True)) + 1e-9
        filled[new[batch]] = np.tensordot(edges / edges.sum(axis=1, keepdims=True), values, 1)
    return filled


def _first_try_rates(history: History, levels: Ints) -> Floats:
    """How often each level, at each problem, came with a right first try."""
    answers, problems = history.answers, history.shape[1]
    cell = levels * problems + answers.problem
    count, right = (np.bincount(cell, each, LEVELS * problems).reshape(LEVELS, -1) for each in (None, answers.right))
    usual = right.sum(axis=1, keepdims=True) / np.maximum(count.sum(axis=1, keepdims=True), 1)
    rates: Floats = ((right + 5 * usual) / (count + 5)).astype(np.float32)
    return rates
