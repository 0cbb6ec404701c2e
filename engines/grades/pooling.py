"""Stage one: pool each submission's reviews, allowing for each reviewer's bias and for those who do not read."""

from dataclasses import dataclass

import numpy as np

from engines.grades.layout import Floats, Ints, Layout, sum_by
from engines.grades.priors import Priors

ROUNDS = 5
# How a student goes about one assignment's reviews: in earnest, full marks for all, zeros, at random, or marking down.
HABITS = np.array([0.855, 0.12, 0.005, 0.01, 0.01])
TRUST = np.array([1.0, 0.3, 0.05, 0.1, 0.1])
"""How much a review counts under each habit. Full marks for all may be deserved, so they are never all but ignored."""
HABIT_DAMPING = 2.0
MARK_DOWN = 0.4
WINDOW = 0.1
"""Scores this close count as the same, so that coarse and fine scales are treated alike."""
USUAL_NOISE, USUAL_SPREAD = 0.12, 0.1


@dataclass(frozen=True)
class Consensus:
    """What the reviews say, given each one's correction and how much it counts."""

    score: Floats
    """For each submission: the weighted mean of its corrected reviews."""
    evidence: Floats
    """For each submission: how many fully trusted reviews it has, in effect."""
    level: Floats
    """For each submission: the mean score in its assignment."""
    noise: Floats
    """For each submission: the variance of one review in its assignment."""
    spread: Floats
    """For each submission: the variance of the work's quality in its assignment."""
    expected: Floats
    """For each review: the score that the other reviews, and the class, would predict."""
    doubt: Floats
    """For each review: the variance of `expected`, in units of `noise`."""


@dataclass(frozen=True)
class Pooled:
    consensus: Consensus
    correction: Floats
    trust: Floats
    """For each review: roughly, the chance that it was written in earnest."""
    share: Floats


def pool(layout: Layout, priors: Priors) -> Pooled:
    """Alternate between the work's quality and the reviewers' habits.

    A review is corrected by its writer's other reviews only, and compared with the submission's other reviews only,
    so no score vouches for itself. Authors, self-assessments and teacher grades play no part.
    """
    peers, students = layout.peers, len(layout.students)
    weight = layout.weight_share * layout.review_count[peers.work]
    owner, _, sitting = layout.sittings
    habits = np.tile(HABITS, (len(owner), 1))
    trust, bias = np.ones(len(peers)), np.zeros(len(peers))
    for done in range(ROUNDS):
        consensus = _consensus(layout, peers.score - bias, trust * weight)
        information = trust / (1 + consensus.doubt)
        pull = information * (peers.score - consensus.expected)
        bias = (sum_by(peers.by, pull, students)[peers.by] - pull) / (
            sum_by(peers.by, information, students)[peers.by] - information + priors.bias_damping
        )
        beliefs = _habit_chances(layout, consensus, bias, habits, priors)
        # What a student did in the other assignments is the prior for this one, and no more than that.
        habits = _sum_rows(owner, beliefs, students)[owner] - beliefs + HABIT_DAMPING * HABITS
        earnest = (beliefs @ TRUST)[sitting]
        trust = (trust + earnest) / 2 if done else earnest
    consensus = _consensus(layout, peers.score - bias, trust * weight)
    return Pooled(consensus, -bias, trust, trust * weight / consensus.evidence[peers.work])


def review_spread(layout: Layout, consensus: Consensus) -> Floats:
    """For each review: the standard deviation of an honest score around `expected`. It is wider for weak work."""
    work = layout.peers.work
    lost = (1.05 - consensus.expected.clip(0, 1)) / (1.05 - consensus.level[work].clip(0, 1))
    spread: Floats = np.sqrt(consensus.noise[work] * (1 + consensus.doubt) * lost.clip(0.36, 2))
    return spread


def chance_of(score: Floats, centre: Floats, spread: Floats, window: Floats | float) -> Floats:
    """The chance of a score within the window, under logistic noise that piles up at zero and at full marks."""
    scale = 2 * spread * np.sqrt(3) / np.pi
    above = np.where(score > 0.97, 1.0, np.tanh((score + window / 2 - centre) / scale))
    below = np.where(score < 0.03, -1.0, np.tanh((score - window / 2 - centre) / scale))
    chance: Floats = (above - below) / 2 + 1e-4
    return chance


def _consensus(layout: Layout, scores: Floats, counts: Floats) -> Consensus:
    work, size = layout.peers.work, layout.size
    reviewed = (layout.review_count > 0).astype(float)
    evidence = np.maximum(sum_by(work, counts, size), 1e-9)
    score = sum_by(work, counts * scores, size) / evidence
    freedom = reviewed * (evidence - sum_by(work, counts**2, size) / evidence)
    squares = sum_by(work, counts * (scores - score[work]) ** 2, size)
    noise = _pooled_variance(layout, squares, freedom, USUAL_NOISE**2)
    level = layout.assignment_mean(score)
    excess = reviewed * ((score - level) ** 2 - noise / np.maximum(evidence, 1))
    spread = np.maximum(_pooled_variance(layout, excess, reviewed, USUAL_SPREAD**2), noise / 5)

    class_counts = (noise / spread)[work]
    others = evidence[work] - counts + class_counts
    expected = ((evidence * score)[work] - counts * scores + class_counts * level[work]) / others
    return Consensus(score, evidence, level, noise, spread, expected, 1 / others)


def _pooled_variance(layout: Layout, squares: Floats, freedom: Floats, usual: float) -> Floats:
    """For each submission, its assignment's variance, leaning on the course's, which leans on the usual one."""
    course = (squares.sum() + 3 * usual) / (freedom.sum() + 3)
    group, groups = layout.assignment, len(layout.assignments)
    variance: Floats = (sum_by(group, squares, groups) + 25 * course) / (sum_by(group, freedom, groups) + 25)
    return variance[group]


def _habit_chances(layout: Layout, consensus: Consensus, bias: Floats, habits: Floats, priors: Priors) -> Floats:
    """For each student and assignment, the chance of each of `HABITS`, given their scores."""
    score, spread = layout.peers.score, priors.tolerance * review_spread(layout, consensus)
    chances = [
        chance_of(score, consensus.expected + bias, spread, WINDOW),
        np.where(score > 0.97, 0.97, 0.003),
        np.where(score < 0.03, 0.97, 0.003),
        np.full(len(score), WINDOW),
        chance_of(score, consensus.expected - MARK_DOWN, spread, WINDOW),
    ]
    odds = np.log(habits) + _sum_rows(layout.sittings[2], np.log(chances).T, len(habits))
    beliefs: Floats = np.exp(odds - odds.max(axis=1, keepdims=True))
    beliefs /= beliefs.sum(axis=1, keepdims=True)
    return beliefs


def _sum_rows(group: Ints, rows: Floats, groups: int) -> Floats:
    return np.column_stack([sum_by(group, column, groups) for column in rows.T])
