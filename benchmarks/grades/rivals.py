"""The methods that the GAT-SIROAN paper compares itself with, and its ablations."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from torch import Tensor
from torch_geometric.utils import degree

from engines.common.arrays import Floats
from engines.grades import two_stage
from engines.grades.arrays import CourseArrays, mean_by, positions_by_group, sum_by
from engines.grades.gat_siroan import GraphAttention, Hyperparameters, predict
from engines.grades.siroan import Relations

Method = Callable[[CourseArrays], Floats]
RANK_STEP, RANK_ROUNDS = 0.1, 100


def median(arrays: CourseArrays) -> Floats:
    groups = positions_by_group(arrays.peers.submission, arrays.size)
    return np.array([np.median(arrays.peers.score[rows]) if len(rows) else 0.0 for rows in groups])


def peer_rank(arrays: CourseArrays, anchored: bool = False) -> Floats:
    """Walsh's PeerRank, with α = β = 0.1: good students' reviews weigh more, and accurate reviewing earns credit.

    Anchored, it is our reading of RankwithTA: the teacher's grades replace the estimates in every round.
    """
    peers, authorship, students = arrays.peers, arrays.authorship, len(arrays.students)
    is_author = np.bincount(authorship.person, minlength=students) > 0
    is_reviewer = (np.bincount(peers.person, minlength=students) > 0).astype(float)
    reviews_too = sum_by(authorship.submission, is_reviewer[authorship.person], arrays.size) > 0
    grades = arrays.peer_mean
    for _ in range(RANK_ROUNDS):
        if anchored:
            grades = np.where(arrays.labelled, arrays.teacher_mean, grades)
        ability = np.where(
            is_author, mean_by(authorship.person, grades[authorship.submission], students), grades.mean()
        )
        weighted = mean_by(peers.submission, peers.score, arrays.size, ability[peers.person] + 1e-6)
        accuracy = mean_by(peers.person, 1 - np.abs(peers.score - grades[peers.submission]), students)
        credit = mean_by(
            authorship.submission, accuracy[authorship.person], arrays.size, is_reviewer[authorship.person]
        )
        grades = grades + RANK_STEP * (weighted - grades) + RANK_STEP * reviews_too * (credit - grades)
    return grades


def gcn_soan(arrays: CourseArrays) -> Floats:
    """With all-ones features, the released network is a logistic curve of the peer mean, so that is fitted."""
    known, wanted = arrays.peer_mean[arrays.labels.submission], arrays.labels.score

    def loss(line: Floats) -> float:
        # The slight pull on the slope keeps a fit to one or two grades defined.
        return float(np.sum((expit(line[0] * known + line[1]) - wanted) ** 2) + 0.002 * (line[0] - 3) ** 2)

    slope, intercept = minimize(loss, np.array([3.0, 0.0])).x
    grades: Floats = expit(slope * arrays.peer_mean + intercept)
    return grades


class Convolution(GraphAttention):
    """A GCN layer over the same messages: every neighbour counts the same."""

    def shares(self, messages: Tensor, targets: Tensor, edges: Tensor) -> Tensor:
        shares: Tensor = 1 / degree(edges[1], len(targets), messages.dtype)[edges[1], None]
        return shares


class EdgeBlind(GraphAttention):
    """The layer as the paper prints it: scores decide which edges exist, and enter no message."""

    def forward(self, states: Tensor, targets: int, edges: Tensor, features: Tensor) -> Tensor:
        return super().forward(states, targets, edges, 0 * features)


def auto(arrays: CourseArrays) -> Floats:
    return two_stage.fit(arrays).grades()


def edge_blind_network(arrays: CourseArrays) -> Floats:
    return predict(arrays, np.full(arrays.size, 0.5), Hyperparameters(layer=EdgeBlind))


def shipped_network(arrays: CourseArrays) -> Floats:
    fit = two_stage.fit(arrays)
    return predict(fit.arrays, fit.pooled.consensus.score, Hyperparameters())


def network(hyperparameters: Hyperparameters) -> Method:
    """From the plain mean, so that the network's own doing shows."""
    return lambda arrays: predict(arrays, arrays.peer_mean, hyperparameters)


UNSUPERVISED: dict[str, Method] = {"median": median, "PeerRank": peer_rank, "`auto`": auto}
SUPERVISED: dict[str, Method] = {
    "RankwithTA": partial(peer_rank, anchored=True),
    "GCN-SOAN": gcn_soan,
    "`gat-siroan`": shipped_network,
}
ABLATIONS: dict[str, Method] = {
    "GAT-SIROAN from the plain mean": network(Hyperparameters()),
    "… no SIR": network(Hyperparameters(Relations(social_interest=False))),
    "… GCN for GAT": network(Hyperparameters(layer=Convolution)),
    "… with O": network(Hyperparameters(Relations(ownership=True))),
    "… with self scores": network(Hyperparameters(Relations(self_scores=True))),
    "… with O and self scores": network(Hyperparameters(Relations(ownership=True, self_scores=True))),
}
AS_PRINTED: dict[str, Method] = {
    "GAT-SIROAN from the plain mean": network(Hyperparameters()),
    "… 1,500 epochs, no weight penalty": network(Hyperparameters(epochs=1500, penalty=0)),
    "… scores in no message": edge_blind_network,
}
