"""The paper's rivals and ablations. Given the known pairs, each scores the test pairs above or below 0."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from scipy.special import logit
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch_geometric.nn import VGAE, GCNConv

from engines.common.arrays import Floats
from engines.concepts import auto, hypercprl
from engines.concepts.analysis import Analysis
from engines.concepts.answers import AnswerArrays
from engines.concepts.arrays import cosine_similarities
from engines.concepts.hypergraphs import adjacency, hypergraphs
from engines.concepts.records import DECISION_THRESHOLD
from engines.device import best_device

Method = Callable[[Analysis, AnswerArrays, AnswerArrays], Floats]
_THRESHOLD = logit(DECISION_THRESHOLD)


def _auto(analysis: Analysis, known: AnswerArrays, test: AnswerArrays) -> Floats:
    margin: Floats = auto.fit(analysis, known)[0][test.before, test.after] - _THRESHOLD
    return margin


def _hypercprl(
    analysis: Analysis, known: AnswerArrays, test: AnswerArrays, views: tuple[str, ...], pairwise: bool = False
) -> Floats:
    graphs = hypergraphs(analysis)
    if pairwise:
        # The paper's GCN variant. Here two concepts are joined directly by the documents that they share.
        chosen = [graphs["structure"], graphs["semantic"], cosine_similarities(graphs["document"])]
    else:
        chosen = [adjacency(graphs[view]) for view in views]
    margin: Floats = hypercprl.fit(analysis, chosen, graphs["document"], known)[test.before, test.after] - _THRESHOLD
    return margin


def _classify(
    model: BaseEstimator, features: Callable[[AnswerArrays], Floats], known: AnswerArrays, test: AnswerArrays
) -> Floats:
    yes = np.flatnonzero(known.needed)
    balanced = known + known[np.resize(yes, max(0, len(known) - 2 * len(yes)))]
    scaler = StandardScaler().fit(features(balanced))
    model = clone(model).fit(scaler.transform(features(balanced)), balanced.needed)
    rows = scaler.transform(features(test))
    return np.asarray(
        model.predict_proba(rows)[:, 1] - 0.5 if hasattr(model, "predict_proba") else model.decision_function(rows)
    )


def _features(analysis: Analysis, known: AnswerArrays, test: AnswerArrays, model: BaseEstimator) -> Floats:
    """The paper's features need Wikipedia, so these classifiers get `auto`'s own."""

    def features(pairs: AnswerArrays) -> Floats:
        parts = [
            analysis.pair_features[:, pairs.before, pairs.after].T,
            analysis.concept_features[pairs.before],
            analysis.concept_features[pairs.after],
        ]
        return np.hstack(parts, dtype=float)

    return _classify(model, features, known, test)


def _degrees(analysis: Analysis, known: AnswerArrays, test: AnswerArrays) -> Floats:
    """No text at all: only how many other known yeses and noes each of the two concepts has, in each role."""
    counts = np.zeros((2, len(analysis.concepts), len(analysis.concepts)))
    counts[known.needed.astype(int), known.before, known.after] = 1
    leading, following = counts.sum(axis=2), counts.sum(axis=1)

    def features(pairs: AnswerArrays) -> Floats:
        own = counts[:, pairs.before, pairs.after]
        parts = [leading[:, pairs.before] - own, following[:, pairs.after] - own]
        rows: Floats = np.log1p(np.vstack([*parts, following[:, pairs.before], leading[:, pairs.after]]).T)
        return rows

    return _classify(LogisticRegression(), features, known, test)


class _Encoder(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.hidden, self.mean, self.log_spread = GCNConv(inputs, 64), GCNConv(64, 32), GCNConv(64, 32)

    def forward(self, vectors: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.hidden(vectors, edges).relu()
        return self.mean(hidden, edges), self.log_spread(hidden, edges)


def _vgae(analysis: Analysis, known: AnswerArrays, test: AnswerArrays) -> Floats:
    """An inner product has no direction, so each concept's code is half for each role."""
    torch.manual_seed(0)
    device = best_device()
    vectors = torch.tensor(analysis.vectors.astype(np.float32), device=device)
    vectors = (vectors - vectors.mean(dim=0)) * vectors.shape[1] ** 0.5
    pairs, asked = (torch.tensor(np.stack([each.before, each.after]), device=device) for each in (known, test))
    labels = torch.tensor(known.needed, device=device)
    edges = torch.cat([pairs[:, labels], pairs[:, labels].flip(0)], dim=1)
    model = VGAE(_Encoder(vectors.shape[1])).to(device)

    def decode(which: Tensor) -> Tensor:
        leading, following = model.encode(vectors, edges).chunk(2, dim=1)
        log_odds: Tensor = (leading[which[0]] * following[which[1]]).sum(dim=1)
        return log_odds

    optimiser, balance = torch.optim.Adam(model.parameters(), 0.01), (~labels).sum() / labels.sum()
    for _ in range(200):
        optimiser.zero_grad()
        loss = binary_cross_entropy_with_logits(decode(pairs), labels.float(), pos_weight=balance)
        (loss + model.kl_loss() / len(vectors)).backward()
        optimiser.step()
    model.eval()
    return decode(asked).detach().cpu().numpy()


_VIEWS = ("structure", "semantic", "document")
METHODS: dict[str, Method] = {
    "auto": _auto,
    "HyperCPRL": partial(_hypercprl, views=_VIEWS),
    **{f"… {view} view only": partial(_hypercprl, views=(view,)) for view in _VIEWS},
    "… GCN variant": partial(_hypercprl, views=_VIEWS, pairwise=True),
    "VGAE": _vgae,
    "Random forest": partial(_features, model=RandomForestClassifier(random_state=0)),
    "Logistic regression": partial(_features, model=LogisticRegression(max_iter=1000)),
    "Linear SVM": partial(_features, model=LinearSVC(random_state=0)),
    "Naive Bayes": partial(_features, model=GaussianNB(var_smoothing=0.1)),
    "Degrees only": _degrees,
}
