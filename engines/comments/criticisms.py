"""The criticisms that reviewers make most often, by greedy (leader) clustering of their sentences' vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engines.comments.classifier import load_classifier
from engines.comments.cleaning import normalise
from engines.comments.heads import Questions
from engines.progress import Progress, silent

_SAME_POINT_COSINE = 0.55
_MAX_LEADERS = 800
_MAX_POINTS, _MAX_QUOTES = 4, 3
_QUOTE_CHARACTERS = 300


@dataclass(frozen=True, slots=True)
class CriticalSentence:
    text: str
    submission: str
    quotable: bool = True


@dataclass(frozen=True)
class CommonCriticism:
    submissions: int
    """How many got it."""
    quotes: tuple[str, ...]
    """The most typical first."""


def commonest(sentences: Sequence[CriticalSentence], progress: Progress = silent) -> list[CommonCriticism]:
    """Those that at least two submissions got, the commonest first."""
    if len(sentences) < 2:
        return []
    texts = [normalise(each.text) for each in sentences]
    vectors = load_classifier(progress).score(texts, Questions.none(len(texts)), progress).vectors
    near = vectors[:: -(-len(texts) // _MAX_LEADERS)] @ vectors.T >= _SAME_POINT_COSINE
    found = []
    for _ in range(_MAX_POINTS):
        members = np.flatnonzero(near[near.sum(axis=1).argmax()])
        if len(members) < 2:
            break
        near[:, members] = False
        typical_first = members[np.argsort(-vectors[members] @ vectors[members].mean(axis=0), kind="stable")]
        quotes = {
            texts[row].rstrip(".。"): sentences[row].text
            for row in typical_first
            if sentences[row].quotable and len(texts[row]) <= _QUOTE_CHARACTERS
        }
        submissions = len({sentences[row].submission for row in members.tolist()})
        if quotes and submissions > 1:
            found.append(CommonCriticism(submissions, tuple(quotes.values())[:_MAX_QUOTES]))
    return sorted(found, key=lambda each: -each.submissions)
