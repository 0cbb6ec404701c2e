"""What `auto` predicts before any answer.

log-odds(a → b) = PRIOR_INTERCEPT + Σₖ PRIOR_WEIGHTS[k] · xₖ[a, b]

A pair feature xₖ is a signal from `name_signals.py`, `text_signals.py` or `atlas/signals.py`, or else the output of an
expert: a small logistic regression over several, trained on other courses. A "lead" says which of two concepts comes
first, and changes sign with their order. `similar_lead` averages the leads over similar concepts.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from engines.common.arrays import Floats
from engines.concepts.arrays import differences, standardise

WEIGHTS = Path(__file__).with_name("weights")

PRIOR_WEIGHTS = {
    "names_lead": 0.1,
    "text_lead": 0.25,
    "names_close": 1.0,
    "text_close": 1.8,
    "breadth": 0.55,
    "in_name": 0.7,
    "in_atlas": 0.4,
    "against_atlas": -0.4,
    "atlas_step": 0.5,
    "atlas_lead": 0.35,
    "similar_lead": 0.25,
    "in_definition": 0.1,
}
"""The weight of each pair feature. `benchmarks.concepts.constants` shows how they were chosen."""
PRIOR_INTERCEPT = -2.2

_PRIOR_CORRELATION, _CORRELATION_FOR_FULL_WEIGHT, _PRIOR_SAMPLE_SIZE = 0.35, 0.25, 20
_MIN_ORDER_WEIGHT = 0.25
_FULL_COVERAGE = 0.35
"""The share of a course's concepts that the atlas must know, for it to count in full."""
_UNCOVERED = 0.5
"""What a typical pair gets from the atlas's closeness, which is not centred."""


@dataclass(frozen=True)
class Prior:
    encoder: str
    experts: dict[str, dict[str, float]]
    """Each expert's weight for each of its signals."""
    basic_direction: Floats
    """From advanced concepts towards basic ones, among the encoder's vectors."""
    term_direction: Floats
    """From ordinary phrases towards concepts, among the encoder's vectors."""


@cache
def shipped_prior() -> Prior:
    settings, arrays = json.loads((WEIGHTS / "prior.json").read_text()), load_file(WEIGHTS / "prior.safetensors")
    return Prior(settings["encoder"], settings["experts"], arrays["basic_direction"], arrays["term_direction"])


def pair_features(signals: Mapping[str, Floats], experts: Mapping[str, Mapping[str, float]], kernel: Floats) -> Floats:
    """A matrix of pairs for each entry of PRIOR_WEIGHTS. `kernel` holds the concepts' similarities."""

    def log_odds_of(expert: str) -> Floats:
        return np.asarray(sum(weight * signals[signal] for signal, weight in experts[expert].items()), np.float32)

    names_lead, order = log_odds_of("names_lead"), log_odds_of("order")
    order_weight = _weight_of_order(names_lead.mean(axis=1), order.mean(axis=1))
    text_lead = order_weight * order + (1 - order_weight) * log_odds_of("reliance")
    # Where the atlas lacks the subject, its nearest entries are noise, and the text and the names must do more.
    coverage = min(1.0, float(signals["known"].mean()) / _FULL_COVERAGE)
    atlas_lead, text_lead = coverage * log_odds_of("atlas_lead"), (2 - coverage) * text_lead
    names_close = coverage * log_odds_of("atlas_close") + (1 - coverage) * (log_odds_of("names_close") + _UNCOVERED)
    similar = kernel**3 / (kernel**3).sum(axis=1, keepdims=True)
    return np.stack(
        [
            names_lead,
            text_lead,
            names_close,
            log_odds_of("text_close"),
            log_odds_of("breadth"),
            signals["in_name"],
            signals["in_atlas"],
            signals["in_atlas"].T,
            signals["atlas_step"],
            atlas_lead,
            differences(similar @ (names_lead + text_lead + 2 * atlas_lead).mean(axis=1)),
            signals["in_definition"],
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
