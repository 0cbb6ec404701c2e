"""Junk comments by BERT and a graph network whose edges are the comments (Xiong)."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing

from engines.comments.corpus import Rows
from engines.comments.networks import TextCnn, WordVectors, seeded, train
from engines.comments.respondents import graph_of
from engines.progress import Progress

_HIDDEN = 64
_LAYERS = 2
_SAMPLED_EDGES = 256


class Gather(MessagePassing):
    """Updates the nodes on one side from their edges and from the nodes at the far ends."""

    def __init__(self) -> None:
        super().__init__(aggr="mean")
        self.combine = nn.Linear(3 * _HIDDEN, _HIDDEN)

    def forward(self, far: Tensor, near: Tensor, ends: Tensor, edges: Tensor) -> Tensor:
        gathered = self.propagate(ends, x=(far, near), edges=edges)
        return torch.relu(self.combine(torch.cat([near, gathered], dim=1)))

    def message(self, x_j: Tensor, edges: Tensor) -> Tensor:
        return torch.cat([x_j, edges], dim=1)


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.edges = nn.Linear(3 * _HIDDEN, _HIDDEN)
        self.respondents = Gather()
        self.targets = Gather()

    def forward(
        self, edges: Tensor, respondents: Tensor, targets: Tensor, ends: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        return (
            self.edges(_with_ends(edges, respondents, targets, ends)).relu(),
            self.respondents(targets, respondents, ends.flip(0), edges),
            self.targets(respondents, targets, ends, edges),
        )


class Context(nn.Module):
    """[edge; respondent; target] for each edge, after the layers."""

    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.inputs = nn.ModuleList(nn.Linear(width, _HIDDEN) for width in widths)
        self.layers = nn.ModuleList(Layer() for _ in range(_LAYERS))

    def forward(self, features: list[Tensor], ends: Tensor) -> Tensor:
        edges, respondents, targets = (layer(each) for layer, each in zip(self.inputs, features, strict=True))
        for layer in self.layers:
            edges, respondents, targets = layer(edges, respondents, targets, ends)
        return _with_ends(edges, respondents, targets, ends)


def _with_ends(edges: Tensor, respondents: Tensor, targets: Tensor, ends: Tensor) -> Tensor:
    return torch.cat([edges, respondents.index_select(0, ends[0]), targets.index_select(0, ends[1])], dim=1)


def predict(
    words: WordVectors,
    column: int,
    taught: Rows,
    asked: Rows,
    progress: Progress,
    use_graph: bool = True,
    seed: int = 0,
) -> NDArray[np.float32]:
    """Learn a column of labels from the `taught` rows, and give its chance for the `asked` ones."""
    corpus, device = words.corpus, words.device
    taught = words.hold(taught, progress)
    graph = graph_of(corpus)
    sentences = words.encoder.encode(corpus.texts, progress) * np.float32(words.encoder.dimensions**0.5)
    classes = torch.from_numpy(corpus.given[:, column] == 1).long().to(device)

    def context_of(rows: Rows) -> Tensor:
        """Run the layers on the graph of these edges."""
        # Without the graph each comment has a blank respondent and target of its own.
        sides = (graph.respondent_of[rows], graph.target_of[rows]) if use_graph else (rows, rows)
        nodes, ends = zip(*(np.unique(side, return_inverse=True) for side in sides), strict=True)
        attributes = [
            table[some] if use_graph else np.zeros((len(some), table.shape[1]), np.float32)
            for table, some in zip((graph.respondents, graph.targets), nodes, strict=True)
        ]
        features = [torch.from_numpy(each).to(device) for each in (sentences[corpus.text_of[rows]], *attributes)]
        result: Tensor = context(features, torch.from_numpy(np.stack(ends)).to(device))
        return result

    def loss(rows: Rows) -> Tensor:
        # A step sees all that its respondents wrote, and a sample of what others wrote on the targets.
        theirs = np.flatnonzero(np.isin(graph.respondent_of, graph.respondent_of[rows]))
        nearby = np.union1d(theirs, rng.integers(len(corpus.comments), size=_SAMPLED_EDGES))
        around = context_of(nearby)[np.searchsorted(nearby, rows)]
        logits = head(torch.cat([reader(*words.padded(rows)), around], dim=1))
        return nn.functional.cross_entropy(logits, classes[rows])

    with seeded(seed, device) as rng:
        reader = TextCnn(words.encoder.dimensions, sizes=(1, 2, 3))
        context = Context(sentences.shape[1], graph.respondents.shape[1], graph.targets.shape[1])
        head = nn.Linear(reader.features + 3 * _HIDDEN, 2)
        train(nn.ModuleList([reader, context, head]).to(device), loss, words, taught, rng, progress)
        with torch.inference_mode():
            everywhere = context_of(np.arange(len(corpus.comments)))
    return words.chances(
        asked, lambda rows, *batch: head(torch.cat([reader(*batch), everywhere[rows]], dim=1)), progress
    )
