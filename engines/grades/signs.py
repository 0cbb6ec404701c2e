"""Patterns in a student's reviews that honest reviewing seldom produces."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from engines.grades.layout import Floats, Ints, Layout, members, sum_by
from engines.grades.pooling import Pooled, chance_of, review_spread
from engines.grades.records import Evidence, Sign, SignKind

LEAST_REVIEWS = 3
SAME_MARK_CHANCE = 0.003
MUTUAL_CHANCE = 0.004
"""The chance that an honest student is flagged, shared among all those with whom they exchanged reviews."""
FAR_SPREADS, FAR_POINTS = 1.6, 0.2
NOTABLE_POINTS = 0.1


@dataclass(frozen=True)
class _Comparison:
    """Each peer review beside the submission's other reviews."""

    layout: Layout
    others: Floats
    """Their plain mean, which is what the teacher is shown."""
    surprise: Floats
    """The distance from the expected score, in standard deviations of an honest review."""
    chance: Floats
    """That an honest reviewer gives this very score."""

    def evidence(self, rows: Ints) -> tuple[Evidence, ...]:
        layout, peers = self.layout, self.layout.peers
        return tuple(
            Evidence(
                assignment=layout.keys[peers.work[row]][0],
                submission=layout.keys[peers.work[row]][1],
                grader=layout.students[peers.by[row]],
                score=round(100 * float(peers.score[row]), 10),
                others=100 * float(self.others[row]),
            )
            for row in rows.tolist()
        )

    def gaps(self, rows: Ints) -> Floats:
        return self.layout.peers.score[rows] - self.others[rows]


def find_signs(layout: Layout, pooled: Pooled) -> dict[int, list[Sign]]:
    peers, consensus = layout.peers, pooled.consensus
    spread, company = review_spread(layout, consensus), layout.review_count[peers.work] - 1
    others = (sum_by(peers.work, peers.score, layout.size)[peers.work] - peers.score) / np.maximum(company, 1)
    # An honest reviewer may well be a little strict or generous, so each gets the benefit of that doubt.
    leaning = (peers.score - consensus.expected).clip(-spread / 3, spread / 3)
    chance = chance_of(peers.score, consensus.expected + leaning, spread, _step(layout)[layout.assignment[peers.work]])
    comparison = _Comparison(layout, others, (peers.score - consensus.expected) / spread, chance)

    signs: dict[int, list[Sign]] = defaultdict(list)
    compared = np.flatnonzero(company > 0)
    for student, own in enumerate(members(peers.by[compared], len(layout.students))):
        if len(own) >= LEAST_REVIEWS:
            signs[student] += _own_signs(comparison, compared[own])
    for student, sign in _mutual_high_marks(comparison, compared):
        signs[student].append(sign)
    return signs


def _step(layout: Layout) -> Floats:
    """For each assignment, the usual gap between neighbouring scores. On a coarse scale, equal marks mean little."""
    groups = members(layout.assignment[layout.peers.work], len(layout.assignments))
    gaps = (np.diff(np.unique(layout.peers.score[rows].round(6))) for rows in groups)
    # Even on a fine scale, people like round numbers.
    return np.array([max(float(np.median(gap)), 0.05) if len(gap) else 1.0 for gap in gaps])


def _own_signs(comparison: _Comparison, rows: Ints) -> Iterator[Sign]:
    """Judged over the whole course and then by assignment, so that earlier care hides no later lapse."""
    layout = comparison.layout
    assignment = layout.assignment[layout.peers.work[rows]]
    spans = [rows]
    if assignment[0] != assignment[-1]:
        spans += np.split(rows, 1 + np.flatnonzero(np.diff(assignment)))
    for kind, shows in ((SignKind.SAME_MARK, _same_mark), (SignKind.FAR_FROM_OTHERS, _far)):
        for span in spans:
            tries = 1 if span is rows else len(spans) - 1
            if len(span) >= LEAST_REVIEWS and shows(comparison, span, tries):
                yield Sign(kind, comparison.evidence(span))
                break


def _same_mark(comparison: _Comparison, rows: Ints, tries: int) -> bool:
    scores, chances = comparison.layout.peers.score[rows], comparison.chance[rows]
    if scores.max() - scores.min() > 1e-9 or np.ptp(comparison.others[rows]) < NOTABLE_POINTS:
        return False
    # The likeliest review may have had any score; it is the others' repeating it that is odd.
    return bool(chances.prod() / chances.max() < SAME_MARK_CHANCE / tries)


def _far(comparison: _Comparison, rows: Ints, tries: int) -> bool:
    needed = FAR_SPREADS + (1.5 + np.log(tries) / 2) / np.sqrt(len(rows))
    surprises = np.abs(comparison.surprise[rows])
    return bool(
        surprises.max() > needed
        and np.median(surprises) > needed
        and np.abs(comparison.gaps(rows)).mean() >= FAR_POINTS
    )


def _mutual_high_marks(comparison: _Comparison, rows: Ints) -> Iterator[tuple[int, Sign]]:
    layout, peers = comparison.layout, comparison.layout.peers
    authors = members(layout.authorship.work, layout.size)
    given: dict[tuple[int, int], list[int]] = defaultdict(list)
    for row, work, grader in zip(rows.tolist(), peers.work[rows].tolist(), peers.by[rows].tolist(), strict=True):
        for author in layout.authorship.by[authors[work]].tolist():
            given[grader, author].append(row)
    mutual = [(one, other) for one, other in given if (other, one) in given]
    partners = Counter(one for one, _ in mutual)
    # Generosity to everybody is no favour, so each student's usual surprise is taken off.
    totals = sum_by(peers.by[rows], comparison.surprise[rows], len(layout.students))
    counts = np.bincount(peers.by[rows], minlength=len(layout.students))
    for one, other in mutual:
        sides = {one: np.array(given[one, other]), other: np.array(given[other, one])}
        if min(comparison.gaps(side).mean() for side in sides.values()) < NOTABLE_POINTS:
            continue
        favour = 0.0
        for student, side in sides.items():
            towards = comparison.surprise[side].sum()
            favour += towards - len(side) * (totals[student] - towards) / (counts[student] - len(side) + 2)
        both = np.concatenate(list(sides.values()))
        if favour / np.sqrt(len(both)) > -NormalDist().inv_cdf(MUTUAL_CHANCE / max(partners[one], partners[other])):
            yield one, Sign(SignKind.MUTUAL_HIGH_MARKS, comparison.evidence(both), layout.students[other])
