"""A written review's labels, from the text model's probabilities, its score and its writer's other reviews."""

from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum

import regex


class Label(StrEnum):
    PROBLEM = "problem"
    SUGGESTION = "suggestion"
    SPECIFIC = "specific"
    GENERIC = "generic"
    EMPTY = "empty"
    PASTED = "pasted"
    ABUSIVE = "abusive"
    CHEATING = "cheating"
    """It alleges cheating."""
    MISMATCH = "mismatch"
    """Its words and its score plainly disagree."""


SUBSTANCE = frozenset({Label.PROBLEM, Label.SUGGESTION, Label.SPECIFIC})
FLAGS = (Label.ABUSIVE, Label.CHEATING, Label.MISMATCH)
"""The labels that a teacher is told of."""

_DAMNING, _GLOWING = "damning", "glowing"
_SURE, _UNLIKELY = 0.9, 0.25
_HIGH_SCORE, _LOW_SCORE = 90.0, 35.0

_PASTED_SHARE = 0.85
_SHINGLE_BYTES, _PASTED_BYTES = 5, 20
_NEIGHBOURS = 30
_NOT_WORDS = regex.compile(r"[\W_]+")


def predictions(chances: Mapping[str, float]) -> list[str]:
    """What is worth keeping of the model's probabilities, for `labels_of`."""
    found: list[str] = [label for label in Label if chances.get(label, 0) >= 0.5]
    # The model is less sure of some languages and of a learner's, and its doubt must not count against the writer.
    if max(chances[label] for label in SUBSTANCE) < _UNLIKELY:
        found.append(Label.GENERIC)
    if chances["unfavourable"] >= _SURE > chances["praise"]:
        found.append(_DAMNING)
    if chances["praise"] >= _SURE and max(chances[Label.PROBLEM], chances[Label.SUGGESTION]) < _UNLIKELY:
        found.append(_GLOWING)
    return found


def labels_of(
    predicted: Collection[str], is_pasted: bool, percent: float | None, corrections: Mapping[str, bool] | None = None
) -> set[Label]:
    """A correction is final."""
    corrections = corrections or {}
    found = {Label(each) for each in predicted if each not in (_DAMNING, _GLOWING)}
    if is_pasted:
        found.add(Label.PASTED)
    found = {label for label in Label if corrections.get(label, label in found)}
    if found & SUBSTANCE:
        found -= {Label.GENERIC, Label.EMPTY}
    elif Label.EMPTY in found:
        found -= {Label.GENERIC, Label.PASTED}
    if percent is not None and Label.EMPTY not in found and Label.ABUSIVE not in found:
        # An allegation explains a low score, whatever else is said.
        glowing = _GLOWING in predicted and not found & {Label.PROBLEM, Label.CHEATING}
        if (_DAMNING in predicted and percent >= _HIGH_SCORE) or (glowing and percent <= _LOW_SCORE):
            found.add(Label.MISMATCH)
    return found


def pasted(texts: Sequence[str]) -> list[bool]:
    """For one reviewer's reviews of different work: whether nearly all of each is also in one of the others."""
    plain = [_NOT_WORDS.sub("", text.casefold()).encode(errors="replace") for text in texts]
    # "Well done" twice is generic, but shows no copying.
    order = sorted((row for row, text in enumerate(plain) if len(text) >= _PASTED_BYTES), key=plain.__getitem__)
    shingles = {
        row: {plain[row][at : at + _SHINGLE_BYTES] for at in range(len(plain[row]) - _SHINGLE_BYTES + 1)}
        for row in order
    }
    found = [False] * len(texts)
    for place, row in enumerate(order):
        for other in order[place + 1 : place + 1 + _NEIGHBOURS]:
            shared = len(shingles[row] & shingles[other])
            for each in (row, other):
                found[each] |= shared >= _PASTED_SHARE * len(shingles[each])
    return found
