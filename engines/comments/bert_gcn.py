"""Junk comments by BERT and a graph convolutional network, after Xiong Han's paper on junk in teaching evaluations.

Respondents u and targets v are the two sides of a graph, and each comment is an edge e. Each layer computes

    e ← ReLU(W [e; u; v])
    u ← ReLU(W' [u; mean over u's edges of [v; e]]), and likewise for v

and P(junk) = softmax(W'' [TextCNN(comment); e; u; v]). docs/methods/comments.md lists our departures from the paper.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing

from engines.comments.corpus import Rows
from engines.comments.respondent_graph import graph_of
from engines.comments.textcnn import TextCnn, deterministic, train
from engines.comments.token_vectors import TokenVectors
from engines.common.networks import InitialiseFrom
from engines.progress import Progress

_HIDDEN = 64
_LAYERS = 2
_SAMPLED_EDGES = 256


class NodeUpdate(MessagePassing):
    """Updates the nodes on one side from their edges and from the nodes at the far ends."""

    def __init__(self) -> None:
        super().__init__(aggr="mean")
        self.combine = nn.Linear(3 * _HIDDEN, _HIDDEN)

    def forward(self, neighbours: Tensor, nodes: Tensor, edge_index: Tensor, edges: Tensor) -> Tensor:
        gathered = self.propagate(edge_index, x=(neighbours, nodes), edges=edges)
        return torch.relu(self.combine(torch.cat([nodes, gathered], dim=1)))

    def message(self, x_j: Tensor, edges: Tensor) -> Tensor:
        return torch.cat([x_j, edges], dim=1)


class GraphLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.edges = nn.Linear(3 * _HIDDEN, _HIDDEN)
        self.respondents = NodeUpdate()
        self.targets = NodeUpdate()

    def forward(
        self, edges: Tensor, respondents: Tensor, targets: Tensor, edge_index: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        return (
            self.edges(_with_endpoints(edges, respondents, targets, edge_index)).relu(),
            self.respondents(targets, respondents, edge_index.flip(0), edges),
            self.targets(respondents, targets, edge_index, edges),
        )


class GraphNetwork(nn.Module):
    """[edge; respondent; target] for each edge, after the layers."""

    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.inputs = nn.ModuleList(nn.Linear(width, _HIDDEN) for width in widths)
        self.layers = nn.ModuleList(GraphLayer() for _ in range(_LAYERS))

    def forward(self, features: list[Tensor], edge_index: Tensor) -> Tensor:
        edges, respondents, targets = (layer(each) for layer, each in zip(self.inputs, features, strict=True))
        for layer in self.layers:
            edges, respondents, targets = layer(edges, respondents, targets, edge_index)
        return _with_endpoints(edges, respondents, targets, edge_index)


def _with_endpoints(edges: Tensor, respondents: Tensor, targets: Tensor, edge_index: Tensor) -> Tensor:
    return torch.cat([edges, respondents.index_select(0, edge_index[0]), targets.index_select(0, edge_index[1])], dim=1)


def predict(
    tokens: TokenVectors,
    column: int,
    train_rows: Rows,
    test_rows: Rows,
    progress: Progress,
    use_graph: bool = True,
    seed: int = 0,
) -> NDArray[np.float32]:
    """Learn a column of labels from `train_rows`, and give its probability for each of `test_rows`."""
    corpus, device = tokens.corpus, tokens.device
    train_rows = tokens.keep(train_rows, progress)
    graph = graph_of(corpus)
    sentences = tokens.encoder.encode(corpus.texts, progress) * np.float32(tokens.encoder.dimensions**0.5)
    classes = torch.from_numpy(corpus.labels[:, column] == 1).long().to(device)

    def edge_features(rows: Rows) -> Tensor:
        """Run the layers on the graph of these edges."""
        # Without the graph each comment has a blank respondent and target of its own.
        sides = (graph.respondent_of[rows], graph.target_of[rows]) if use_graph else (rows, rows)
        nodes, edge_index = zip(*(np.unique(side, return_inverse=True) for side in sides), strict=True)
        attributes = [
            table[some] if use_graph else np.zeros((len(some), table.shape[1]), np.float32)
            for table, some in zip((graph.respondents, graph.targets), nodes, strict=True)
        ]
        features = [torch.from_numpy(each).to(device) for each in (sentences[corpus.text_of[rows]], *attributes)]
        result: Tensor = graph_network(features, torch.from_numpy(np.stack(edge_index)).to(device))
        return result

    def loss(rows: Rows) -> Tensor:
        # A step sees all that its respondents wrote, and a sample of what others wrote on the targets.
        own_edges = np.flatnonzero(np.isin(graph.respondent_of, graph.respondent_of[rows]))
        nearby = np.union1d(own_edges, rng.integers(len(corpus.comments), size=_SAMPLED_EDGES))
        from_graph = edge_features(nearby)[np.searchsorted(nearby, rows)]
        logits = head(torch.cat([cnn(*tokens.padded(rows)), from_graph], dim=1))
        return nn.functional.cross_entropy(logits, classes[rows])

    rng, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    with InitialiseFrom(generator):
        cnn = TextCnn(tokens.encoder.dimensions, generator, sizes=(1, 2, 3))
        graph_network = GraphNetwork(sentences.shape[1], graph.respondents.shape[1], graph.targets.shape[1])
        head = nn.Linear(cnn.features + 3 * _HIDDEN, 2)
    with deterministic(device):
        train(nn.ModuleList([cnn, graph_network, head]).to(device), loss, tokens, train_rows, rng, progress)
        with torch.inference_mode():
            all_edges = edge_features(np.arange(len(corpus.comments)))
    return tokens.probabilities(
        test_rows, lambda rows, *batch: head(torch.cat([cnn(*batch), all_edges[rows]], dim=1)), progress
    )
