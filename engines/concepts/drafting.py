"""From the odds of every pair to a map: no cycle, no implied edge, and nothing against the teacher's word."""

import numpy as np

from engines.concepts.answers import Answers
from engines.concepts.arrays import Flags, Floats, Ints
from engines.concepts.prior import BLEND
from engines.concepts.study import Study

Pair = tuple[int, int]

MOST_PREREQUISITES = 3
_CANDIDATES = 6
_LIKELY, _POSSIBLE = 0.0, -1.0
"""The log-odds that an edge needs, and that a concept's only edge needs."""
# The odds count indirect prerequisites too. A direct one is close to its concept, and not merely basic.
_DIRECTNESS = {"text_lead": 0.1, "names_close": 0.2, "text_close": 0.6, "breadth": -0.3, "in_name": 0.5}


class Paths:
    """Which concepts lead to which, a bit for each pair. Every concept leads to itself."""

    def __init__(self, size: int) -> None:
        self.bits = np.packbits(np.eye(size, dtype=bool), axis=1)

    def leads(self, start: int, end: int) -> bool:
        return bool(self.bits[start, end >> 3] & (128 >> (end & 7)))

    def sources(self, end: int) -> Ints:
        return (self.bits[:, end >> 3] & (128 >> (end & 7))).nonzero()[0]

    def add(self, start: int, end: int) -> None:
        self.bits[self.sources(start)] |= self.bits[end]


class Draft:
    def __init__(self, study: Study, answers: Answers, log_odds: Floats) -> None:
        size = len(study.concepts)
        self.taught: list[Pair] = []
        """The teacher's edges."""
        self.refused: list[Pair] = []
        paths, yes = Paths(size), answers[answers.needed]
        for before, after in zip(yes.before.tolist(), yes.after.tolist(), strict=True):
            if paths.leads(after, before):
                self.refused.append((before, after))
            else:
                self.taught.append((before, after))
                paths.add(before, after)

        answered = np.zeros((size, size), bool)
        answered[answers.before, answers.after] = True
        settled = np.unpackbits(paths.bits, axis=1, count=size).astype(bool)
        self.candidates = _candidates(study, log_odds, ~(answered | settled | settled.T))
        """The pairs that were considered, strongest first."""
        ruled = np.packbits(answered, axis=1)
        is_linked = np.bincount(answers.before, minlength=size) > 0
        prerequisites: list[list[int]] = [[] for _ in range(size)]
        for before, after in self.taught:
            prerequisites[after].append(before)
        drafted = []
        for before, after in self.candidates:
            has = len(prerequisites[after])
            if has >= MOST_PREREQUISITES or log_odds[before, after] < (_LIKELY if has else _POSSIBLE):
                continue
            if paths.leads(before, after) or paths.leads(after, before):
                continue
            # A new path between an answered pair would contradict a no, or make the teacher's edge an implied one.
            sources = paths.sources(before)
            if (ruled[sources[is_linked[sources]]] & paths.bits[after]).any():
                continue
            paths.bits[sources] |= paths.bits[after]
            prerequisites[after].append(before)
            drafted.append((before, after))
        self.drafted = [
            (before, after)
            for before, after in drafted
            if not any(other != before and paths.leads(before, other) for other in prerequisites[after])
        ]


def _candidates(study: Study, log_odds: Floats, is_open: Flags) -> list[Pair]:
    strength = log_odds + study.weighted(np.array([_DIRECTNESS.get(name, 0) for name in BLEND]))
    is_ahead = (log_odds > log_odds.T) | np.triu(log_odds == log_odds.T)
    strength = np.where(is_open & is_ahead, strength, -np.inf)
    most = min(_CANDIDATES, len(strength))
    before = np.argpartition(-strength, most - 1, axis=0)[:most].ravel()
    after = np.tile(np.arange(len(strength)), most)
    order = np.lexsort((after, before, -strength[before, after]))
    order = order[np.isfinite(strength[before, after][order])]
    return list(zip(before[order].tolist(), after[order].tolist(), strict=True))
