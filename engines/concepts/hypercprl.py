"""HyperCPRL (Zhang, Du and Dai): hypergraph convolutions, fusion, self-attention and two Siamese tasks.

1. Each of the hypergraphs H (`hypergraphs.py`) gets two layers of X ← Dv^(−1/2) H De⁻¹ Hᵀ Dv^(−1/2) X Θ, with a ReLU
   between them. Dv and De hold the degrees of the concepts and of the hyperedges.
2. Z is the element-wise maximum of the results, and Z ← Z + MultiHeadAttention(Z, Z, Z).
3. log-odds(a → b) = w · [a; b; a − b; a ⊙ b] + bias, where a and b are rows of ReLU(Z W).
4. A second such head predicts the order of the documents, each a weighted mean of its concepts. The loss is the sum of
   the two cross-entropies.

docs/methods/concepts.md lists the departures from the paper.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch_geometric.nn import DenseGCNConv

from engines.common.arrays import Floats, Ints
from engines.common.networks import InitialiseFrom, seeded_generator
from engines.concepts.analysis import Analysis
from engines.concepts.answers import AnswerArrays
from engines.concepts.hypergraphs import adjacency, hypergraphs
from engines.device import best_device
from engines.messages import _
from engines.progress import Progress, silent

WIDTH, HEADS = 128, 4
EPOCHS, PATIENCE = 600, 200
_DROPOUT = 0.6
_AVERAGED_EPOCHS = 50
_LEARNING_RATE = 0.001
_VALIDATE_EVERY = 7
"""The paper trains on 60% of the pairs and validates on 10%."""
_CHAPTER, _MAX_DOCUMENTS = 5, 500


class SiameseHead(nn.Module):
    """The log-odds of every ordered pair: a linear layer on [a; b; a − b; a ⊙ b], without building those rows."""

    def __init__(self) -> None:
        super().__init__()
        self.twin = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.head = nn.Linear(4 * WIDTH, 1)

    def forward(self, items: Tensor) -> Tensor:
        twins = self.twin(items)
        first, second, difference, product = self.head.weight.view(4, WIDTH)
        rows, columns = twins @ (first + difference), twins @ (second - difference)
        log_odds: Tensor = (twins * product) @ twins.T + rows[:, None] + columns + self.head.bias
        return log_odds


class HyperCprl(nn.Module):
    def __init__(self, inputs: int, views: int) -> None:
        super().__init__()
        self.first = nn.ModuleList(DenseGCNConv(inputs, WIDTH) for _view in range(views))
        self.second = nn.ModuleList(DenseGCNConv(WIDTH, WIDTH) for _view in range(views))
        self.attention = nn.MultiheadAttention(WIDTH, HEADS)
        self.concepts, self.documents = SiameseHead(), SiameseHead()

    def forward(self, vectors: Tensor, views: Sequence[Tensor], document_incidence: Tensor) -> tuple[Tensor, Tensor]:
        by_view = [
            second(first(vectors, view, add_loop=False).relu(), view, add_loop=False)
            for first, second, view in zip(self.first, self.second, views, strict=True)
        ]
        fused = torch.cat(by_view).amax(dim=0)
        fused = fused + self.attention(fused, fused, fused, need_weights=False)[0]
        return self.concepts(fused), self.documents(document_incidence @ fused)


def train(
    analysis: Analysis, answers: AnswerArrays, progress: Progress = silent, device: torch.device | None = None
) -> Floats:
    """The log-odds of every pair."""
    graphs = hypergraphs(analysis)
    return fit(analysis, [adjacency(each) for each in graphs.values()], graphs["document"], answers, progress, device)


def fit(
    analysis: Analysis,
    views: Sequence[Floats],
    document_incidence: Floats,
    answers: AnswerArrays,
    progress: Progress = silent,
    device: torch.device | None = None,
) -> Floats:
    """`views` are graphs over the concepts, and `document_incidence` has a column for each document."""
    device = device or best_device()

    def tensor(values: Floats) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=device)

    vectors = analysis.vectors.astype(np.float32)
    vectors = (vectors - vectors.mean(axis=0)) * vectors.shape[1] ** 0.5
    documents, order = _document_pairs(analysis, document_incidence, np.random.default_rng(0))
    inputs, graphs = tensor(vectors), [tensor(_with_self_loops(view)) for view in views]
    shares = tensor((document_incidence[:, documents] / document_incidence[:, documents].sum(axis=0)).T)
    # Each epoch's dropout mask is a slice of this, which is quick to take and the same on every device.
    rng = np.random.default_rng(0)
    masks = tensor((rng.random(2 * vectors.size) > _DROPOUT) / (1 - _DROPOUT))
    answers = answers.stratified()
    is_held = np.arange(len(answers)) % _VALIDATE_EVERY == 0
    training, validation = (tensor(_targets(answers[part], len(vectors))) for part in (~is_held, is_held))
    ordering = tensor(_targets(order, len(documents)))

    with InitialiseFrom(seeded_generator()):
        network = HyperCprl(vectors.shape[1], len(views))
    network.to(device)
    optimiser = torch.optim.Adam(network.parameters(), _LEARNING_RATE, fused=True)
    best = average = torch.zeros_like(training[0])
    least, best_epoch = float("inf"), 0
    for epoch in range(EPOCHS):
        progress(_("Training HyperCPRL"), epoch / EPOCHS)
        mask = masks[int(rng.integers(vectors.size)) :][: vectors.size].view_as(inputs)
        of_concepts, of_documents = network(inputs * mask, graphs, shares)
        average = average.lerp(of_concepts.detach(), max(1 / _AVERAGED_EPOCHS, 3 / (epoch + 3)))
        if (error := _brier_score(average, validation)) < least:
            best, least, best_epoch = average, error, epoch
        elif epoch >= best_epoch + PATIENCE:
            break
        optimiser.zero_grad()
        (_loss(of_concepts, training) + _loss(of_documents, ordering)).backward()
        optimiser.step()
    log_odds: Floats = best.cpu().numpy()
    return log_odds


def _with_self_loops(view: Floats) -> Floats:
    """Gives each concept as much of itself as of all its hyperedges. Without this, neighbours become alike."""
    degree = view.sum(axis=1)
    looped = view + np.diag(np.where(degree > 0, degree, 1))
    # The layer takes a degree under 1 for 1, and is otherwise blind to scale.
    scaled: Floats = looped / looped.sum(axis=1).min()
    return scaled


def _targets(pairs: AnswerArrays, size: int) -> Floats:
    """A matrix of labels and one of weights. Yeses and noes have equal total weight, as under oversampling."""
    targets = np.zeros((2, size, size), np.float32)
    kinds = np.bincount(pairs.needed, minlength=2)
    targets[:, pairs.before, pairs.after] = pairs.needed, 0.5 / kinds[pairs.needed.astype(int)]
    return targets


def _loss(log_odds: Tensor, targets: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(log_odds, targets[0], targets[1], reduction="sum")


def _brier_score(log_odds: Tensor, targets: Tensor) -> float:
    return float(((log_odds.sigmoid() - targets[0]) ** 2 * targets[1]).sum())


def _document_pairs(
    analysis: Analysis, document_incidence: Floats, rng: np.random.Generator
) -> tuple[Ints, AnswerArrays]:
    """Some documents, and pairs of them: yes if the second follows closely in the same course, no at random."""
    named = np.flatnonzero(document_incidence.sum(axis=0) > 0)
    documents = named[:: 1 + len(named) // _MAX_DOCUMENTS]
    course, position = analysis.document_order[documents].T
    step = np.unique(analysis.document_order[documents], axis=0, return_inverse=True)[1]
    precedes = (course[:, None] == course) & (position[:, None] < position)
    yes, others = np.flatnonzero(precedes & (step - step[:, None] <= _CHAPTER)), np.flatnonzero(~precedes)
    no = rng.permutation(others)[: len(yes)]
    before, after = np.divmod(np.concatenate([yes, no]), max(len(documents), 1))
    return documents, AnswerArrays(before, after, np.arange(len(before)) < len(yes))
