"""From the log-odds of every pair to a map: a directed acyclic graph that contradicts none of the teacher's answers.

The teacher's edges go in first. Candidates are then added greedily, strongest first, and the transitive reduction
removes the drafted edges that a longer path implies.
"""

from collections import Counter
from copy import deepcopy

import numpy as np

from engines.common.arrays import Flags, Floats, Ints
from engines.concepts.analysis import Analysis
from engines.concepts.answers import AnswerArrays
from engines.concepts.prior import PRIOR_WEIGHTS

Pair = tuple[int, int]

MAX_PREREQUISITES = 4
_CANDIDATES_PER_CONCEPT = 12
# The odds count indirect prerequisites too. A direct one is close to its concept, and not merely basic.
_DIRECTNESS = {"names_close": 0.15, "text_close": 0.5, "breadth": -0.25, "in_name": 0.3, "atlas_step": 1.1}
_GAP = 0.2
"""Nor is it far more basic than its concept. This is what each unit of log-odds over its reverse costs."""


class Reachability:
    """The transitive closure of a growing graph, as a bit for each pair. Every concept reaches itself.

    It is updated at each new edge, where SciPy's routines would search the whole graph again.
    """

    def __init__(self, size: int) -> None:
        self.bits = np.packbits(np.eye(size, dtype=bool), axis=1)

    def reaches(self, start: int, end: int) -> bool:
        return bool(self.bits[start, end >> 3] & (128 >> (end & 7)))

    def ancestors(self, end: int) -> Ints:
        return (self.bits[:, end >> 3] & (128 >> (end & 7))).nonzero()[0]

    def add(self, start: int, end: int) -> None:
        self.bits[self.ancestors(start)] |= self.bits[end]

    def implied_edges(self, edges: list[Pair]) -> set[Pair]:
        """Those of the graph's edges whose ends a longer path joins too."""
        onward = self.bits & ~Reachability(len(self.bits)).bits
        beyond = Reachability(len(self.bits))
        for start, end in edges:
            beyond.bits[start] |= onward[end]
        return {edge for edge in edges if beyond.reaches(*edge)}


class Draft:
    def __init__(self, analysis: Analysis, answers: AnswerArrays, of_edges: Floats) -> None:
        """`of_edges` holds the log-odds of each possible edge. Those from 0 up may be drawn."""
        size = len(analysis.concepts)
        self.teacher_edges: list[Pair] = []
        """They stay even if a longer path implies them."""
        self.refused: list[Pair] = []
        """The yeses that would close a cycle."""
        paths, yes = Reachability(size), answers[answers.needed]
        for before, after in zip(yes.before.tolist(), yes.after.tolist(), strict=True):
            if paths.reaches(after, before):
                self.refused.append((before, after))
            else:
                self.teacher_edges.append((before, after))
                paths.add(before, after)

        denied, no = np.zeros((size, size), bool), answers[~answers.needed]
        denied[no.before, no.after] = True
        settled = np.unpackbits(paths.bits, axis=1, count=size).astype(bool)
        candidates = _candidates(analysis, of_edges, ~(denied | settled | settled.T))
        self._believed = [pair for pair in candidates if of_edges[pair] >= 0]
        # Only direct yeses count towards MAX_PREREQUISITES, and it takes a first pass to see which those are.
        drawn = deepcopy(paths)
        direct, self.drafted = self._select_edges(drawn, denied, [])
        if direct:
            self.drafted = self._select_edges(drawn := paths, denied, direct)[1]
        joined = np.unpackbits(drawn.bits, axis=1, count=size)
        joined |= joined.T
        self.undecided = [pair for pair in candidates if not joined[pair]]
        """The other candidates, between whose ends the map has no path."""

    def _select_edges(self, paths: Reachability, denied: Flags, direct: list[Pair]) -> tuple[list[Pair], list[Pair]]:
        """Returns the teacher's edges and the drafted ones, each without those that a longer path implies."""
        noes, has_noes = np.packbits(denied, axis=1), denied.sum(axis=1) > 0
        prerequisite_counts = Counter(after for _, after in direct)
        drafted = []
        for before, after in self._believed:
            if prerequisite_counts[after] >= MAX_PREREQUISITES:
                continue
            if paths.reaches(before, after) or paths.reaches(after, before):
                continue
            # No path may join a pair that was answered no.
            ancestors = paths.ancestors(before)
            if (noes[ancestors[has_noes[ancestors]]] & paths.bits[after]).any():
                continue
            paths.bits[ancestors] |= paths.bits[after]
            prerequisite_counts[after] += 1
            drafted.append((before, after))
        implied = paths.implied_edges(self.teacher_edges + drafted)
        direct = [pair for pair in self.teacher_edges if pair not in implied]
        return direct, [pair for pair in drafted if pair not in implied]


def _candidates(analysis: Analysis, of_edges: Floats, is_unsettled: Flags) -> list[Pair]:
    directness = analysis.weighted_sum(np.array([_DIRECTNESS.get(name, 0) for name in PRIOR_WEIGHTS]))
    strength = of_edges + directness - _GAP * (of_edges - of_edges.T)
    is_ahead = (of_edges > of_edges.T) | np.triu(of_edges == of_edges.T)
    strength = np.where(is_unsettled & is_ahead, strength, -np.inf)
    most = min(_CANDIDATES_PER_CONCEPT, len(strength))
    before = np.argpartition(-strength, most - 1, axis=0)[:most].ravel()
    after = np.tile(np.arange(len(strength)), most)
    order = np.lexsort((after, before, -strength[before, after]))
    order = order[np.isfinite(strength[before, after][order])]
    return list(zip(before[order].tolist(), after[order].tolist(), strict=True))
