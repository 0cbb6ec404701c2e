"""What `auto` predicts before any answer.

log-odds(a → b) = PRIOR_INTERCEPT + Σₖ PRIOR_WEIGHTS[k] · xₖ[a, b]

Each pair feature xₖ but `in_name` is the output of an expert: a small logistic regression, trained on other courses,
over the signals of `name_signals.py` and `text_signals.py`.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.sparse import csr_array

from engines.concepts.arrays import Floats, standardise
from engines.concepts.name_signals import ReferenceGraph
from engines.text.encoder import unit

WEIGHTS = Path(__file__).with_name("weights")

PRIOR_WEIGHTS = {
    "names_lead": 0.3,
    "text_lead": 0.3,
    "names_close": 0.9,
    "text_close": 1.8,
    "breadth": 0.5,
    "in_name": 0.6,
}
"""The weight of each pair feature. `benchmarks.concepts.constants` shows how they were chosen."""
PRIOR_INTERCEPT = -1.7

_PRIOR_CORRELATION, _CORRELATION_FOR_FULL_WEIGHT, _PRIOR_SAMPLE_SIZE = 0.35, 0.25, 20
_MIN_ORDER_WEIGHT = 0.25


@dataclass(frozen=True)
class Prior:
    encoder: str
    experts: dict[str, dict[str, float]]
    """Each expert's weight for each of its signals."""
    reference: ReferenceGraph
    term_direction: Floats
    """From ordinary phrases towards concepts, among the encoder's vectors."""


@cache
def shipped_prior() -> Prior:
    settings, arrays = json.loads((WEIGHTS / "prior.json").read_text()), load_file(WEIGHTS / "prior.safetensors")
    size = len(arrays["vectors"])
    leads_to = csr_array((arrays["strength"].astype(np.float32), arrays["pairs"].astype(np.int32)), (size, size))
    reference = ReferenceGraph(unit(arrays["vectors"].astype(np.float32)), arrays["basic"], leads_to)
    return Prior(settings["encoder"], settings["experts"], reference, arrays["term_direction"])


def pair_features(signals: Mapping[str, Floats], experts: Mapping[str, Mapping[str, float]]) -> Floats:
    """A matrix of pairs for each entry of PRIOR_WEIGHTS."""

    def log_odds_of(expert: str) -> Floats:
        return np.asarray(sum(weight * signals[signal] for signal, weight in experts[expert].items()), np.float32)

    names_lead, order = log_odds_of("names_lead"), log_odds_of("order")
    order_weight = _weight_of_order(names_lead.mean(axis=1), order.mean(axis=1))
    text_lead = order_weight * order + (1 - order_weight) * log_odds_of("reliance")
    return np.stack(
        [
            names_lead,
            text_lead,
            log_odds_of("names_close"),
            log_odds_of("text_close"),
            log_odds_of("breadth"),
            signals["in_name"],
        ]
    )


def _weight_of_order(by_names: Floats, by_order: Floats) -> float:
    """How far the material's order is used as evidence: min(1, r / 0.25), and at least 0.25.

    r is the Pearson correlation between having a basic name and coming early, shrunk towards 0.35 as if by 20 more
    concepts. It is high in a textbook, and low in a collection of separate articles.
    """
    if not standardise(by_order).any():
        return 0
    correlation = (standardise(by_names) @ standardise(by_order) + _PRIOR_SAMPLE_SIZE * _PRIOR_CORRELATION) / (
        len(by_order) + _PRIOR_SAMPLE_SIZE
    )
    return float(np.clip(correlation / _CORRELATION_FOR_FULL_WEIGHT, _MIN_ORDER_WEIGHT, 1)) if by_names.any() else 1
