"""Rules that read the answers as a graph, such as transitivity.

log-odds(a → b) += Σᵣ wᵣ · log₂(1 + Cᵣ[a, b]), where Cᵣ counts the evidence for rule r. With Y and N as the matrices of
yeses and noes, and T as the transitive closure of Y:

    follows            T                         a chain of yeses leads from a to b
    reverse_follows    Tᵀ                        one leads from b to a
    implies_a_no       (T + I)ᵀ N (T + I)ᵀ       the edge would complete a path between a pair answered no
    reverse_is_no      Nᵀ                        b → a was answered no
    two_steps          Y Y                       paths of two yeses
    like_a_yes         Y Yᵀ Y, scaled by degree  concepts with similar answers have this edge

With enough answers, w is fitted to the course: a logistic regression with a Gaussian prior centred on the defaults.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.sparse.csgraph import shortest_path

from engines.common.arrays import Floats
from engines.common.logistic import fit_logistic
from engines.concepts.analysis import Analysis
from engines.concepts.answers import AnswerArrays

# The mean and the precision of the prior on each rule's weight.
_RULES = {
    "follows": (4.0, 0.3),
    "reverse_follows": (-3.0, 0.3),
    "implies_a_no": (-2.0, 0.3),
    "reverse_is_no": (0.0, 0.5),
    "two_steps": (0.5, 1.0),
    "like_a_yes": (0.5, 1.0),
}
_DEFAULT_PRECISION = 2.0
ANSWERS_TO_FIT_RULES = 150
_ANSWERS_FOR_FULL_WEIGHT = 3
_FOLDS = 10


class AnswerGraph:
    def __init__(self, answers: AnswerArrays, size: int) -> None:
        yes, no = (
            csr_array((np.ones(len(kind), np.float32), (kind.before, kind.after)), shape=(size, size))
            for kind in (answers[answers.needed], answers[~answers.needed])
        )
        closure = _transitive_closure(yes)
        onward = (closure + eye_array(size, dtype=np.float32)).T
        leading, following = (diags_array(1 / np.sqrt(yes.sum(axis=axis) + 1)) for axis in (1, 0))
        similar = leading @ yes @ yes.T @ leading @ yes + yes @ following @ yes.T @ yes @ following
        self.rules = [closure, closure.T, onward @ no @ onward, no.T, yes @ yes, similar]
        """The sparse matrix Cᵣ for each of _RULES."""
        self.degrees = np.log1p(
            np.stack([each.sum(axis=axis) for each in (yes, no, closure) for axis in (0, 1)], axis=1)
        )

    def features(self, pairs: AnswerArrays) -> Floats:
        rules = np.stack([rule.tocsr()[pairs.before, pairs.after] for rule in self.rules], axis=1)
        return np.hstack([_log_count(rules), self.degrees[pairs.before], self.degrees[pairs.after]])

    def add_to(self, log_odds: Floats, weights: Floats) -> Floats:
        moved = log_odds.copy()
        for weight, rule in zip(weights, self.rules, strict=True):
            cells = rule.tocoo()
            moved[cells.row, cells.col] += weight * _log_count(cells.data)
        return moved


def _log_count(count: Floats) -> Floats:
    return np.log2(1 + count)


def _transitive_closure(yes: csr_array) -> csr_array:
    starts = np.flatnonzero(np.diff(yes.indptr))
    distances = shortest_path(yes, unweighted=True, indices=starts)
    rows, ends = np.nonzero(np.isfinite(distances) & (distances > 0))
    return csr_array((np.ones(len(rows), np.float32), (starts[rows], ends)), shape=yes.shape)


def apply_rules(analysis: Analysis, answers: AnswerArrays, log_odds: Floats, leave_one_out: Floats | None) -> Floats:
    """Given `leave_one_out`, each answered pair's log-odds without its own answer, the weights are fitted."""
    graph = AnswerGraph(answers, len(log_odds))
    default = graph.add_to(log_odds, np.array([weight for weight, _ in _RULES.values()]))
    if leave_one_out is None:
        return default
    sizes = np.cumsum([len(_RULES), *[graph.degrees.shape[1]] * 2, len(analysis.pair_features)])
    rules, rows, columns, features, (slope, base) = np.split(_fit_weights(analysis, answers, leave_one_out), sizes)
    learned = np.float32(1 + slope) * log_odds + analysis.weighted_sum(features)
    learned += (graph.degrees @ rows + base)[:, None] + graph.degrees @ columns
    # The weights were fitted on concepts that have answers. For the others, they would read having none as a no.
    answered = np.bincount(np.append(answers.before, answers.after), minlength=len(log_odds))
    weight = np.minimum(answered / _ANSWERS_FOR_FULL_WEIGHT, 1).astype(np.float32)
    blended: Floats = default + weight[:, None] * weight * (graph.add_to(learned, rules) - default)
    return blended


def _fit_weights(analysis: Analysis, answers: AnswerArrays, leave_one_out: Floats) -> Floats:
    """Logistic regression with `leave_one_out` as its offset. An answer's features come from the other folds' graph."""
    folds = np.array_split(np.arange(len(answers)), _FOLDS)
    graphs = (AnswerGraph(answers[np.delete(np.arange(len(answers)), fold)], len(analysis.concepts)) for fold in folds)
    rules = np.vstack([graph.features(answers[fold]) for graph, fold in zip(graphs, folds, strict=True)])
    features = np.column_stack(
        [rules, analysis.pair_features[:, answers.before, answers.after].T, leave_one_out, np.ones(len(rules))]
    )
    default, precision = np.array([*_RULES.values(), *[(0, _DEFAULT_PRECISION)] * (features.shape[1] - len(_RULES))]).T
    (weights,) = fit_logistic(
        [features], answers.needed, leave_one_out, prior_mean=default, prior_precision=precision, tolerance=1e-9
    )
    return weights
