"""What `auto` believes before any answer: a few small experts, trained on other courses, and their blend."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.sparse import csr_array

from engines.concepts.arrays import Floats, standard
from engines.concepts.names import Atlas
from engines.text.encoder import unit

WEIGHTS = Path(__file__).with_name("weights")

BLEND = {"names_lead": 0.3, "text_lead": 0.3, "names_close": 0.9, "text_close": 1.8, "breadth": 0.5, "in_name": 0.6}
"""The weight of each opinion in the log-odds. `benchmarks.concepts.constants` shows how they were chosen."""
BASE_RATE = -1.7

_USUAL_AGREEMENT, _ENOUGH_AGREEMENT, _CONCEPTS_TO_TELL = 0.35, 0.25, 20
_LEAST_TRUST = 0.25


@dataclass(frozen=True)
class Prior:
    encoder: str
    experts: dict[str, dict[str, float]]
    """Each expert's weight for each of its signals."""
    atlas: Atlas
    term_direction: Floats
    """From ordinary phrases towards concepts, among the encoder's vectors."""


@cache
def shipped_prior() -> Prior:
    settings, arrays = json.loads((WEIGHTS / "prior.json").read_text()), load_file(WEIGHTS / "prior.safetensors")
    size = len(arrays["vectors"])
    leads_to = csr_array((arrays["strength"].astype(np.float32), arrays["pairs"].astype(np.int32)), (size, size))
    atlas = Atlas(unit(arrays["vectors"].astype(np.float32)), arrays["basic"], leads_to)
    return Prior(settings["encoder"], settings["experts"], atlas, arrays["term_direction"])


def opinions(signals: Mapping[str, Floats], experts: Mapping[str, Mapping[str, float]]) -> Floats:
    """A table of pairs for each entry of BLEND."""

    def ask(expert: str) -> Floats:
        return np.asarray(sum(weight * signals[signal] for signal, weight in experts[expert].items()), np.float32)

    names_lead, order = ask("names_lead"), ask("order")
    trust = _trust_in_order(names_lead.mean(axis=1), order.mean(axis=1))
    text_lead = trust * order + (1 - trust) * ask("reliance")
    return np.stack([names_lead, text_lead, ask("names_close"), ask("text_close"), ask("breadth"), signals["in_name"]])


def _trust_in_order(by_names: Floats, by_order: Floats) -> float:
    """In material that builds up as a textbook does, concepts with basic names come early. In a reader, they do not."""
    if not standard(by_order).any():
        return 0
    agreement = (standard(by_names) @ standard(by_order) + _CONCEPTS_TO_TELL * _USUAL_AGREEMENT) / (
        len(by_order) + _CONCEPTS_TO_TELL
    )
    return float(np.clip(agreement / _ENOUGH_AGREEMENT, _LEAST_TRUST, 1)) if by_names.any() else 1
