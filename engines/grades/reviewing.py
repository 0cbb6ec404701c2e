"""The grade for reviewing: a weighted mean of accuracy, completion and helpfulness, each out of 100."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    accuracy: int = 100
    completion: int = 0
    helpfulness: int = 0


def reviewing_grade(
    weights: Weights, accuracy: float | None, completion: float | None, helpfulness: float | None
) -> float | None:
    """A part that can't be judged is left out, and the others share its weight."""
    parts = (weights.accuracy, accuracy), (weights.completion, completion), (weights.helpfulness, helpfulness)
    known = [(weight, part) for weight, part in parts if weight and part is not None]
    total = sum(weight for weight, _ in known)
    return sum(weight / total * part for weight, part in known) if known else None
