"""What follows from the answers as a graph, and how far this course's answers bear each rule out."""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.sparse.csgraph import shortest_path

from engines.concepts.answers import Answers
from engines.concepts.arrays import Floats, chance
from engines.concepts.study import Study

# Each rule's weight before the course's answers have tested it, and how firmly that is held.
_RULES = {
    "follows": (4.0, 0.3),
    "reverse_follows": (-3.0, 0.3),
    "implies_a_no": (-2.0, 0.3),
    "reverse_is_no": (0.0, 0.5),
    "two_steps": (0.5, 1.0),
    "like_a_yes": (0.5, 1.0),
}
_FIRMNESS = 2.0
ANSWERS_TO_TEST_RULES = 150
_ANSWERS_ON_A_CONCEPT = 3
_FOLDS = 10


class Graph:
    def __init__(self, answers: Answers, size: int) -> None:
        yes, no = (
            csr_array((np.ones(len(kind), np.float32), (kind.before, kind.after)), shape=(size, size))
            for kind in (answers[answers.needed], answers[~answers.needed])
        )
        reach = _reach(yes)
        onward = (reach + eye_array(size, dtype=np.float32)).T
        leading, following = (diags_array(1 / np.sqrt(yes.sum(axis=axis) + 1)) for axis in (1, 0))
        alike = leading @ yes @ yes.T @ leading @ yes + yes @ following @ yes.T @ yes @ following
        self.rules = [reach, reach.T, onward @ no @ onward, no.T, yes @ yes, alike]
        """A sparse table of pairs for each of _RULES."""
        self.degrees = np.log1p(np.stack([each.sum(axis=axis) for each in (yes, no, reach) for axis in (0, 1)], axis=1))

    def features(self, pairs: Answers) -> Floats:
        rules = np.stack([rule.tocsr()[pairs.before, pairs.after] for rule in self.rules], axis=1)
        return np.hstack([_strength(rules), self.degrees[pairs.before], self.degrees[pairs.after]])

    def applied(self, log_odds: Floats, weights: Floats) -> Floats:
        moved = log_odds.copy()
        for weight, rule in zip(weights, self.rules, strict=True):
            cells = rule.tocoo()
            moved[cells.row, cells.col] += weight * _strength(cells.data)
        return moved


def _strength(count: Floats) -> Floats:
    return np.log2(1 + count)


def _reach(yes: csr_array) -> csr_array:
    starts = np.flatnonzero(np.diff(yes.indptr))
    steps = shortest_path(yes, unweighted=True, indices=starts)
    rows, ends = np.nonzero(np.isfinite(steps) & (steps > 0))
    return csr_array((np.ones(len(rows), np.float32), (starts[rows], ends)), shape=yes.shape)


def with_rules(study: Study, answers: Answers, log_odds: Floats, left_out: Floats | None) -> Floats:
    """`left_out` is each answered pair's log-odds without its own answer. With it, the weights are learned."""
    graph = Graph(answers, len(log_odds))
    usual = graph.applied(log_odds, np.array([weight for weight, _ in _RULES.values()]))
    if left_out is None:
        return usual
    sizes = np.cumsum([len(_RULES), *[graph.degrees.shape[1]] * 2, len(study.opinions)])
    rules, rows, columns, opinions, (slope, base) = np.split(_learn(study, answers, left_out), sizes)
    learned = np.float32(1 + slope) * log_odds + study.weighted(opinions)
    learned += (graph.degrees @ rows + base)[:, None] + graph.degrees @ columns
    # The weights were learned on concepts that have answers, and would take the silence about others for a no.
    answered = np.bincount(np.append(answers.before, answers.after), minlength=len(log_odds))
    trust = np.minimum(answered / _ANSWERS_ON_A_CONCEPT, 1).astype(np.float32)
    blended: Floats = usual + trust[:, None] * trust * (graph.applied(learned, rules) - usual)
    return blended


def _learn(study: Study, answers: Answers, left_out: Floats) -> Floats:
    """Logistic regression on top of `left_out`. Each answer is described by a graph that lacks it."""
    folds = np.array_split(np.arange(len(answers)), _FOLDS)
    graphs = (Graph(answers[np.delete(np.arange(len(answers)), fold)], len(study.concepts)) for fold in folds)
    rules = np.vstack([graph.features(answers[fold]) for graph, fold in zip(graphs, folds, strict=True)])
    features = np.column_stack(
        [rules, study.opinions[:, answers.before, answers.after].T, left_out, np.ones(len(rules))]
    )
    usual, firmness = np.array([*_RULES.values(), *[(0, _FIRMNESS)] * (features.shape[1] - len(_RULES))]).T
    weights: Floats = usual.copy()
    for _ in range(100):
        likely = chance(left_out + features @ weights)
        curvature = features.T * np.maximum(likely * (1 - likely), 0.01) @ features + np.diag(firmness)
        step = np.linalg.solve(curvature, features.T @ (answers.needed - likely) - firmness * (weights - usual))
        weights += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 0.005:
            break
    return weights
