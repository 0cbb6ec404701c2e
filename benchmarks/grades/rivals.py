"""The methods that the GAT-SIROAN paper compares itself with, and its ablations."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from torch import Tensor
from torch_geometric.utils import degree

from engines.grades import two_stage
from engines.grades.gat_siroan import Attention, Recipe, predict
from engines.grades.layout import Floats, Layout, mean_by, members, sum_by
from engines.grades.siroan import Relations

Method = Callable[[Layout], Floats]
RANK_STEP, RANK_ROUNDS = 0.1, 100


def median(layout: Layout) -> Floats:
    groups = members(layout.peers.work, layout.size)
    return np.array([np.median(layout.peers.score[rows]) if len(rows) else 0.0 for rows in groups])


def peer_rank(layout: Layout, anchored: bool = False) -> Floats:
    """Walsh's PeerRank, with α = β = 0.1: good students' reviews weigh more, and accurate reviewing earns credit.

    Anchored, it is our reading of RankwithTA: the teacher's grades replace the estimates in every round.
    """
    peers, wrote, students = layout.peers, layout.authorship, len(layout.students)
    is_author = np.bincount(wrote.by, minlength=students) > 0
    is_reviewer = (np.bincount(peers.by, minlength=students) > 0).astype(float)
    reviews_too = sum_by(wrote.work, is_reviewer[wrote.by], layout.size) > 0
    grades = layout.peer_mean
    for _ in range(RANK_ROUNDS):
        if anchored:
            grades = np.where(layout.labelled, layout.teacher_mean, grades)
        standing = np.where(is_author, mean_by(wrote.by, grades[wrote.work], students), grades.mean())
        weighted = mean_by(peers.work, peers.score, layout.size, standing[peers.by] + 1e-6)
        accuracy = mean_by(peers.by, 1 - np.abs(peers.score - grades[peers.work]), students)
        credit = mean_by(wrote.work, accuracy[wrote.by], layout.size, is_reviewer[wrote.by])
        grades = grades + RANK_STEP * (weighted - grades) + RANK_STEP * reviews_too * (credit - grades)
    return grades


def gcn_soan(layout: Layout) -> Floats:
    """With all-ones features, the released network is a logistic curve of the peer mean, so that is fitted."""
    known, wanted = layout.peer_mean[layout.labels.work], layout.labels.score

    def loss(line: Floats) -> float:
        # The slight pull on the slope keeps a fit to one or two grades defined.
        return float(np.sum((expit(line[0] * known + line[1]) - wanted) ** 2) + 0.002 * (line[0] - 3) ** 2)

    slope, intercept = minimize(loss, np.array([3.0, 0.0])).x
    grades: Floats = expit(slope * layout.peer_mean + intercept)
    return grades


class Convolution(Attention):
    """A GCN layer over the same messages: every neighbour counts the same."""

    def shares(self, messages: Tensor, targets: Tensor, edges: Tensor) -> Tensor:
        shares: Tensor = 1 / degree(edges[1], len(targets), messages.dtype)[edges[1], None]
        return shares


class EdgeBlind(Attention):
    """The layer as the paper prints it: scores decide which edges exist, and enter no message."""

    def forward(self, states: Tensor, targets: int, edges: Tensor, features: Tensor) -> Tensor:
        return super().forward(states, targets, edges, 0 * features)


def auto(layout: Layout) -> Floats:
    return two_stage.fit(layout).calibration.grade


def shipped_network(layout: Layout) -> Floats:
    return predict(layout, two_stage.fit(layout).pooled.consensus.score, Recipe())


def network(recipe: Recipe) -> Method:
    """From the plain mean, so that the network's own doing shows."""
    return lambda layout: predict(layout, layout.peer_mean, recipe)


UNSUPERVISED: dict[str, Method] = {"median": median, "PeerRank": peer_rank, "`auto`": auto}
SUPERVISED: dict[str, Method] = {
    "RankwithTA": partial(peer_rank, anchored=True),
    "GCN-SOAN": gcn_soan,
    "`gat-siroan`": shipped_network,
}
ABLATIONS: dict[str, Method] = {
    "GAT-SIROAN from the plain mean": network(Recipe()),
    "… no SIR": network(Recipe(Relations(social_interest=False))),
    "… GCN for GAT": network(Recipe(layer=Convolution)),
    "… with O": network(Recipe(Relations(ownership=True))),
    "… with self scores": network(Recipe(Relations(self_scores=True))),
    "… with O and self scores": network(Recipe(Relations(ownership=True, self_scores=True))),
}
AS_PRINTED: dict[str, Method] = {
    "GAT-SIROAN from the plain mean": network(Recipe()),
    "… 1,500 epochs, no weight penalty": network(Recipe(epochs=1500, penalty=0)),
    "… scores in no message": lambda layout: predict(layout, np.full(layout.size, 0.5), Recipe(layer=EdgeBlind)),
}
