"""Patterns in a student's reviews that honest reviewing seldom produces.

Each is a significance test against the honest reviewer of `pooling`, with z = (score − expected) / sd:

- Same mark: the product of the scores' probabilities, without the largest, is below `SAME_MARK_CHANCE`.
- Far from others: the median |z| of n reviews exceeds `FAR_Z_SCORE` + (1.5 + ½ log tests) / √n.
- Mutual high marks: Stouffer's Σ z / √n, over the reviews that a pair gave each other, has p < `MUTUAL_CHANCE`.

The first and last take a Bonferroni correction for the number of assignments or partners tested. A ring
is no test, but a fact about who reviewed whom (`rings`).
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from engines.common.arrays import Floats, Ints
from engines.grades.arrays import CourseArrays, positions_by_group, sum_by
from engines.grades.pooling import PooledReviews, censored_probability, review_sd
from engines.grades.records import ComparedReview, Sign, SignKind
from engines.grades.rings import Rings

LEAST_REVIEWS = 3
SAME_MARK_CHANCE = 0.003
MUTUAL_CHANCE = 0.004
"""The chance that an honest student is flagged, shared among all those with whom they exchanged reviews."""
FAR_Z_SCORE, FAR_POINTS = 1.6, 0.2
NOTABLE_POINTS = 0.1


@dataclass(frozen=True)
class _Residuals:
    """Each peer review beside the submission's other reviews."""

    arrays: CourseArrays
    others: Floats
    """Their plain mean, which is what the teacher is shown."""
    z_score: Floats
    """The distance from the expected score, in standard deviations of an honest review."""
    chance: Floats
    """That an honest reviewer gives this very score."""

    def evidence(self, rows: Ints) -> tuple[ComparedReview, ...]:
        arrays, peers = self.arrays, self.arrays.peers
        return tuple(
            ComparedReview(
                assignment=arrays.keys[peers.submission[row]][0],
                submission=arrays.keys[peers.submission[row]][1],
                grader=arrays.students[peers.person[row]],
                score=round(100 * float(peers.score[row]), 10),
                others=100 * float(self.others[row]),
            )
            for row in rows.tolist()
        )

    def gaps(self, rows: Ints) -> Floats:
        return self.arrays.peers.score[rows] - self.others[rows]


def find_signs(arrays: CourseArrays, pooled: PooledReviews, rings: Rings) -> dict[int, list[Sign]]:
    peers, consensus = arrays.peers, pooled.consensus
    sd, other_reviews = review_sd(arrays, consensus), arrays.review_count[peers.submission] - 1
    others = (sum_by(peers.submission, peers.score, arrays.size)[peers.submission] - peers.score) / np.maximum(
        other_reviews, 1
    )
    # An honest reviewer may well be a little strict or generous, so a small bias is allowed for.
    allowed_bias = (peers.score - consensus.expected).clip(-sd / 3, sd / 3)
    chance = censored_probability(
        peers.score, consensus.expected + allowed_bias, sd, _score_step(arrays)[arrays.assignment[peers.submission]]
    )
    residuals = _Residuals(arrays, others, (peers.score - consensus.expected) / sd, chance)

    signs: dict[int, list[Sign]] = defaultdict(list)
    compared = np.flatnonzero(other_reviews > 0)
    for student, own in enumerate(positions_by_group(peers.person[compared], len(arrays.students))):
        if len(own) >= LEAST_REVIEWS:
            signs[student] += _own_signs(residuals, compared[own])
    for student, sign in _mutual_high_marks(residuals, compared):
        signs[student].append(sign)
    for student, sign in _ring_signs(residuals, rings, compared):
        signs[student].append(sign)
    return signs


def _ring_signs(residuals: _Residuals, rings: Rings, compared: Ints) -> Iterator[tuple[int, Sign]]:
    """One for each student in a ring, from one of the assignments in which they were."""
    student, _, review_set = residuals.arrays.review_sets
    in_ring = np.flatnonzero(rings.of_review_set >= 0)
    sizes = np.bincount(rings.of_review_set[in_ring])
    rows = compared[np.isin(review_set[compared], in_ring)]
    for person, own in dict(zip(student[in_ring].tolist(), in_ring.tolist(), strict=True)).items():
        evidence = residuals.evidence(rows[review_set[rows] == own])
        yield person, Sign(SignKind.RING, evidence, ring_size=int(sizes[rings.of_review_set[own]]))


def _score_step(arrays: CourseArrays) -> Floats:
    """For each assignment, the usual gap between neighbouring scores. On a coarse scale, equal marks mean little."""
    groups = positions_by_group(arrays.assignment[arrays.peers.submission], len(arrays.assignments))
    gaps = (np.diff(np.unique(arrays.peers.score[rows].round(6))) for rows in groups)
    # Even on a fine scale, people like round numbers.
    return np.array([max(float(np.median(gap)), 0.05) if len(gap) else 1.0 for gap in gaps])


def _own_signs(residuals: _Residuals, rows: Ints) -> Iterator[Sign]:
    """Judged over the whole course and then by assignment, so that good reviews elsewhere do not hide a bad set."""
    arrays = residuals.arrays
    assignment = arrays.assignment[arrays.peers.submission[rows]]
    spans = [rows]
    if assignment[0] != assignment[-1]:
        spans += np.split(rows, 1 + np.flatnonzero(np.diff(assignment)))
    for kind, shows in ((SignKind.SAME_MARK, _same_mark), (SignKind.FAR_FROM_OTHERS, _far_from_others)):
        for span in spans:
            tests = 1 if span is rows else len(spans) - 1
            if len(span) >= LEAST_REVIEWS and shows(residuals, span, tests):
                yield Sign(kind, residuals.evidence(span))
                break


def _same_mark(residuals: _Residuals, rows: Ints, tests: int) -> bool:
    scores, chances = residuals.arrays.peers.score[rows], residuals.chance[rows]
    if scores.max() - scores.min() > 1e-9 or np.ptp(residuals.others[rows]) < NOTABLE_POINTS:
        return False
    # The likeliest review may have had any score; it is the others' repeating it that is odd.
    return bool(chances.prod() / chances.max() < SAME_MARK_CHANCE / tests)


def _far_from_others(residuals: _Residuals, rows: Ints, tests: int) -> bool:
    needed = FAR_Z_SCORE + (1.5 + np.log(tests) / 2) / np.sqrt(len(rows))
    z_scores = np.abs(residuals.z_score[rows])
    return bool(
        z_scores.max() > needed and np.median(z_scores) > needed and np.abs(residuals.gaps(rows)).mean() >= FAR_POINTS
    )


def _mutual_high_marks(residuals: _Residuals, rows: Ints) -> Iterator[tuple[int, Sign]]:
    arrays, peers = residuals.arrays, residuals.arrays.peers
    authors = positions_by_group(arrays.authorship.submission, arrays.size)
    given: dict[tuple[int, int], list[int]] = defaultdict(list)
    for row, submission, grader in zip(
        rows.tolist(), peers.submission[rows].tolist(), peers.person[rows].tolist(), strict=True
    ):
        for author in arrays.authorship.person[authors[submission]].tolist():
            given[grader, author].append(row)
    mutual = [(one, other) for one, other in given if (other, one) in given]
    partners = Counter(one for one, _ in mutual)
    # Generosity to everybody is no favour, so each student's usual z-score is taken off.
    totals = sum_by(peers.person[rows], residuals.z_score[rows], len(arrays.students))
    counts = np.bincount(peers.person[rows], minlength=len(arrays.students))
    for one, other in mutual:
        sides = {one: np.array(given[one, other]), other: np.array(given[other, one])}
        if min(residuals.gaps(side).mean() for side in sides.values()) < NOTABLE_POINTS:
            continue
        summed_z = 0.0
        for student, side in sides.items():
            towards = residuals.z_score[side].sum()
            summed_z += towards - len(side) * (totals[student] - towards) / (counts[student] - len(side) + 2)
        both = np.concatenate(list(sides.values()))
        if summed_z / np.sqrt(len(both)) > -NormalDist().inv_cdf(MUTUAL_CHANCE / max(partners[one], partners[other])):
            yield one, Sign(SignKind.MUTUAL_HIGH_MARKS, residuals.evidence(both), arrays.students[other])
