"""From the odds of every pair to a map: no cycle, no implied draft, and nothing against the teacher's word."""

from collections import Counter
from copy import deepcopy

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

    def indirect(self, edges: list[Pair]) -> set[Pair]:
        """Of the edges that made these paths, those whose ends a longer path joins too."""
        onward = self.bits & ~Paths(len(self.bits)).bits
        beyond = Paths(len(self.bits))
        for start, end in edges:
            beyond.bits[start] |= onward[end]
        return {edge for edge in edges if beyond.leads(*edge)}


class Draft:
    def __init__(self, study: Study, answers: Answers, log_odds: Floats) -> None:
        size = len(study.concepts)
        self.taught: list[Pair] = []
        """The teacher's edges, which a longer path may imply as well."""
        self.refused: list[Pair] = []
        paths, yes = Paths(size), answers[answers.needed]
        for before, after in zip(yes.before.tolist(), yes.after.tolist(), strict=True):
            if paths.leads(after, before):
                self.refused.append((before, after))
            else:
                self.taught.append((before, after))
                paths.add(before, after)

        denied, no = np.zeros((size, size), bool), answers[~answers.needed]
        denied[no.before, no.after] = True
        settled = np.unpackbits(paths.bits, axis=1, count=size).astype(bool)
        self.candidates = _candidates(study, log_odds, ~(denied | settled | settled.T))
        """The pairs that were considered, strongest first."""
        # A yes on an indirect pair must use up none of its concept's places, and only a draft shows which those are.
        direct, drafted = self._drawn(deepcopy(paths), denied, log_odds, [])
        self.drafted = self._drawn(paths, denied, log_odds, direct)[1] if direct else drafted

    def _drawn(
        self, paths: Paths, denied: Flags, log_odds: Floats, direct: list[Pair]
    ) -> tuple[list[Pair], list[Pair]]:
        """Of the teacher's edges and of the drafted ones, those that the others do not imply."""
        noes, has_noes = np.packbits(denied, axis=1), denied.sum(axis=1) > 0
        places_used = Counter(after for _, after in direct)
        drafted = []
        for before, after in self.candidates:
            has = places_used[after]
            if has >= MOST_PREREQUISITES or log_odds[before, after] < (_LIKELY if has else _POSSIBLE):
                continue
            if paths.leads(before, after) or paths.leads(after, before):
                continue
            # No path may join a pair that was answered no.
            sources = paths.sources(before)
            if (noes[sources[has_noes[sources]]] & paths.bits[after]).any():
                continue
            paths.bits[sources] |= paths.bits[after]
            places_used[after] += 1
            drafted.append((before, after))
        implied = paths.indirect(self.taught + drafted)
        return [pair for pair in self.taught if pair not in implied], [pair for pair in drafted if pair not in implied]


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
