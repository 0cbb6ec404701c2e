"""GAT-SIROAN: a graph attention network over the SIROAN graph, trained on the teacher's grades. Imports torch.

Each of two single-head layers updates node i from its neighbours j and the features eⱼᵢ of their edges:

    mⱼᵢ = W hⱼ + U eⱼᵢ      αⱼᵢ = softmaxⱼ LeakyReLU(a·mⱼᵢ + b·W hᵢ)      hᵢ ← ELU(Σⱼ αⱼᵢ mⱼᵢ)

Every h starts as ones. A linear head on a submission's h predicts its teacher grade minus a starting grade, under
squared error with weight decay. Source: the GAT-SIROAN paper; docs/methods/grades.md lists where we depart from it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import softmax

from engines.common.arrays import Floats, Ints
from engines.common.networks import InitialiseFrom, seeded_generator
from engines.device import best_device
from engines.grades.arrays import CourseArrays
from engines.grades.siroan import EDGE_FEATURES, SCORE_SCALE, Relations, SiroanGraph, build
from engines.messages import _
from engines.progress import Progress, silent

INPUTS, WIDTH, LAYERS = 10, 64, 2
LEARNING_RATE = 0.02
BATCH = 20_000
"""Submissions predicted at a time, which bounds the memory."""


class GraphAttention(MessagePassing):
    """A single-head GAT layer whose messages carry the edge too; otherwise all-ones nodes would stay all alike."""

    def __init__(self, inputs: int) -> None:
        super().__init__(aggr="sum")
        self.node = nn.Linear(inputs, WIDTH)
        self.edge = nn.Linear(EDGE_FEATURES, WIDTH, bias=False)
        self.attend_source = nn.Linear(WIDTH, 1, bias=False)
        self.attend_target = nn.Linear(WIDTH, 1, bias=False)

    def forward(self, states: Tensor, targets: int, edges: Tensor, features: Tensor) -> Tensor:
        """The new states of the first `targets` nodes."""
        states = self.node(states)
        messages = states[edges[0]] + self.edge(features)
        shares = self.shares(messages, states[:targets], edges)
        updated: Tensor = self.propagate(edges, weighed=shares * messages, size=(len(states), targets))
        return updated

    def shares(self, messages: Tensor, targets: Tensor, edges: Tensor) -> Tensor:
        interest = nn.functional.leaky_relu(self.attend_source(messages) + self.attend_target(targets)[edges[1]], 0.2)
        shares: Tensor = softmax(interest, edges[1], num_nodes=len(targets))
        return shares

    def message(self, weighed: Tensor) -> Tensor:
        return weighed


@dataclass(frozen=True)
class Hyperparameters:
    """The defaults are the product's; the benchmark varies them."""

    relations: Relations = field(default_factory=Relations)
    layer: Callable[[int], nn.Module] = GraphAttention
    epochs: int = 150
    penalty: float = 1.0
    """On the squared weights, against the summed squared error, so that it matters less with more teacher grades."""
    device: str | None = None


@dataclass(frozen=True)
class Neighbourhood:
    """The subgraph that a batch of predictions needs. Each layer has its count of target nodes, edges and features."""

    nodes: int
    layers: list[tuple[int, Tensor, Tensor]]


class GatSiroan(nn.Module):
    def __init__(self, layer: Callable[[int], nn.Module]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layer(WIDTH if depth else INPUTS) for depth in range(LAYERS))
        self.head = nn.Linear(WIDTH, 1)

    def forward(self, around: Neighbourhood) -> Tensor:
        states = self.head.weight.new_ones(around.nodes, INPUTS)
        for layer, inputs in zip(self.layers, around.layers, strict=True):
            states = nn.functional.elu(layer(states, *inputs))
        shifts: Tensor = self.head(states)[:, 0]
        return shifts


def predict(
    arrays: CourseArrays, start: Floats, hyperparameters: Hyperparameters, progress: Progress = silent
) -> Floats:
    """A grade for each submission. The network learns how far the teacher's grade lies from `start`."""
    device = torch.device(hyperparameters.device) if hyperparameters.device else best_device()
    graph = build(arrays, hyperparameters.relations)
    with InitialiseFrom(seeded_generator()):
        network = GatSiroan(hyperparameters.layer)
    # Double precision, so that the order in which messages are added up does not show in a grade.
    network.to(device, torch.float64)
    labelled, row = np.unique(arrays.labels.submission, return_inverse=True)
    gaps = torch.as_tensor((arrays.labels.score - start[arrays.labels.submission]) / SCORE_SCALE, device=device)
    around, rows = _neighbourhood(graph, labelled, device), torch.as_tensor(row, device=device)

    optimiser = torch.optim.Adam(
        network.parameters(), LEARNING_RATE, weight_decay=hyperparameters.penalty / len(gaps), fused=True
    )
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, hyperparameters.epochs)
    for epoch in range(hyperparameters.epochs):
        if epoch % 10 == 0:
            progress(_("Training GAT-SIROAN"), epoch / hyperparameters.epochs)
        optimiser.zero_grad()
        nn.functional.mse_loss(network(around)[rows], gaps).backward()
        optimiser.step()
        schedule.step()

    with torch.no_grad():
        batches = np.array_split(np.arange(arrays.size), 1 + arrays.size // BATCH)
        shifts = torch.cat([network(_neighbourhood(graph, batch, device)) for batch in batches])
    grades: Floats = (start + SCORE_SCALE * shifts.cpu().numpy()).clip(0, 1)
    return grades


def _neighbourhood(graph: SiroanGraph, submissions: Ints, device: torch.device) -> Neighbourhood:
    """Renumber the nodes by their distance from the submissions, so that each layer updates only those needed."""
    number = np.full(graph.nodes, -1)
    number[submissions] = np.arange(len(submissions))
    reached, layers = len(submissions), []
    for _layer in range(LAYERS):
        edges = np.flatnonzero(number[graph.target] >= 0)
        new = np.unique(graph.source[edges][number[graph.source[edges]] < 0])
        number[new] = reached + np.arange(len(new))
        ends = torch.as_tensor(number[np.stack([graph.source[edges], graph.target[edges]])], device=device)
        layers.append((reached, ends, torch.as_tensor(graph.features[edges], device=device)))
        reached += len(new)
    return Neighbourhood(reached, layers[::-1])
