"""Both stages of the model in engines/practice/ties/guessing.py."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from engines.common.arrays import Floats
from engines.common.logistic import fit_logistic
from engines.practice.ties.guessing import Evidence, log_odds
from training.practice.courses import LabelledCourse

_GIVEN_SHARES = (0, 0, 0.15, 0.3, 0.5)
_SHUFFLED_RUNS = 1
"""Some courses are in no order, so the neighbours in the list must not be trusted blindly."""
_NEVER_AGAINST = ("similar", "nearby")
"""Some written courses ask once about each concept, which would teach that like problems have unlike concepts."""
_PRIOR_PRECISION = 0.05


def fit_weights(courses: Sequence[LabelledCourse], evidence: Sequence[Evidence]) -> dict[str, dict[str, float]]:
    truths = [np.array([[each.name in own for each in course.concepts] for own in course.ties]) for course in courses]
    signals = [dict(each.text_signals()) for each in evidence]
    first = _regress(signals, truths)
    rng, second, targets = np.random.default_rng(0), [], []
    for course, own, text, truth in zip(courses, evidence, signals, truths, strict=True):
        for run, share in enumerate(_GIVEN_SHARES):
            is_hidden = rng.random(len(truth)) >= share
            given = {row: names for row, names in enumerate(course.ties) if not is_hidden[row]}
            seen = copy(own)
            if run < _SHUFFLED_RUNS:
                order = rng.permutation(len(truth))
                seen.nearby = own.nearby[order][:, order]
            found = seen.neighbour_signals(log_odds(text.items(), first), given)
            second.append({name: signal[is_hidden] for name, signal in found})
            targets.append(truth[is_hidden])
    return {"first": first, "second": _regress(second, targets)}


def _regress(signals: Sequence[dict[str, Floats]], truths: Sequence[Floats]) -> dict[str, float]:
    table = np.column_stack([np.concatenate([each[name].ravel() for each in signals]) for name in signals[0]])
    targets = np.concatenate([each.ravel() for each in truths])
    blocks = [table, np.ones((len(table), 1))]
    names = [*signals[0], "intercept"]
    lowest = np.where(np.isin(names, _NEVER_AGAINST), 0, -np.inf)
    weights = fit_logistic(blocks, targets, prior_precision=_PRIOR_PRECISION, lowest=lowest, tolerance=1e-10)
    return dict(zip(names, np.concatenate(weights).round(2).tolist(), strict=True))
