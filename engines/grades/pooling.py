"""Stage one: pool each submission's reviews, allowing for each reviewer's bias and for those who do not read.

A hierarchical model with a finite mixture of reviewer types. An honest reviewer r scores submission s as

    score = quality(s) + bias(r) + noise

and one student's reviews in one assignment all come from one type (`TYPE_PRIOR`). As in expectation–maximisation,
each round updates, with sums over the *other* reviews of the same submission or reviewer:

    expected = (Σ w · (score − bias) + k · assignment mean) / (Σ w + k),      k = noise variance / quality variance
    bias     = Σ precision · (score − expected) / (Σ precision + bias_prior_reviews)
    trust    = Σ over types of P(type | other scores) · TYPE_TRUST,                 w = trust · the review's weight
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from engines.common.arrays import Floats, Ints
from engines.grades.arrays import CourseArrays, sum_by
from engines.grades.priors import Priors

ROUNDS = 5
# The prior chance of each reviewer type: honest, full marks for all, zeros for all, random, and marking down.
TYPE_PRIOR = np.array([0.855, 0.12, 0.005, 0.01, 0.01])
TYPE_TRUST = np.array([1.0, 0.3, 0.05, 0.1, 0.1])
"""How much a review counts for each type. Full marks for all may be deserved, so those keep more weight."""
TYPE_PRIOR_STRENGTH = 2.0
MARK_DOWN = 0.4
WINDOW = 0.1
"""Scores this close count as the same, so that coarse and fine scales are treated alike."""
PRIOR_NOISE_SD, PRIOR_QUALITY_SD = 0.12, 0.1


@dataclass(frozen=True)
class Consensus:
    """What the reviews say, given each one's correction and how much it counts."""

    score: Floats
    """For each submission: the weighted mean of its corrected reviews."""
    effective_reviews: Floats
    """For each submission: how many fully trusted reviews it has, in effect."""
    class_mean: Floats
    """For each submission: the mean score in its assignment."""
    noise_variance: Floats
    """For each submission: the variance of one review in its assignment."""
    quality_variance: Floats
    """For each submission: the variance of the work's quality in its assignment."""
    expected: Floats
    """For each review: the score that the other reviews, and the class, would predict."""
    expected_variance: Floats
    """For each review: the variance of `expected`, in units of `noise_variance`."""


@dataclass(frozen=True)
class PooledReviews:
    consensus: Consensus
    correction: Floats
    trust: Floats
    """For each review: roughly, the chance that it is honest."""
    share: Floats


def pool(arrays: CourseArrays, priors: Priors) -> PooledReviews:
    """Alternate between the work's quality and the reviewers' biases and types.

    A review is corrected by its writer's other reviews only, and compared with the submission's other reviews only,
    so no score supports itself. Authors, self-assessments and teacher grades play no part.
    """
    peers, students = arrays.peers, len(arrays.students)
    weight = arrays.weight_share * arrays.review_count[peers.submission]
    student, _, review_set = arrays.review_sets
    type_priors = np.tile(TYPE_PRIOR, (len(student), 1))
    trust, bias = np.ones(len(peers)), np.zeros(len(peers))
    for done in range(ROUNDS):
        consensus = _consensus(arrays, peers.score - bias, trust * weight)
        precision = trust / (1 + consensus.expected_variance)
        weighted_residual = precision * (peers.score - consensus.expected)
        bias = (sum_by(peers.person, weighted_residual, students)[peers.person] - weighted_residual) / (
            sum_by(peers.person, precision, students)[peers.person] - precision + priors.bias_prior_reviews
        )
        chances = _type_likelihoods(arrays, consensus, bias, priors)
        posteriors = softmax(np.log(type_priors) + _sum_rows(review_set, np.log(chances).T, len(student)), axis=1)
        # What a student did in the other assignments serves only as the prior for this one.
        type_priors = _sum_rows(student, posteriors, students)[student] - posteriors + TYPE_PRIOR_STRENGTH * TYPE_PRIOR
        # A score has no say in its own weight. If it had, raising 90 to 100 could discount it, and lower the grade.
        odds = posteriors.T.take(review_set, axis=1) / chances
        new_trust = TYPE_TRUST @ odds / odds.sum(axis=0)
        trust = (trust + new_trust) / 2 if done else new_trust
    consensus = _consensus(arrays, peers.score - bias, trust * weight)
    return PooledReviews(consensus, -bias, trust, trust * weight / consensus.effective_reviews[peers.submission])


def review_sd(arrays: CourseArrays, consensus: Consensus) -> Floats:
    """For each review: the standard deviation of an honest score around `expected`. It is wider for weak work."""
    submission = arrays.peers.submission
    lost = (1.05 - consensus.expected.clip(0, 1)) / (1.05 - consensus.class_mean[submission].clip(0, 1))
    sd: Floats = np.sqrt(consensus.noise_variance[submission] * (1 + consensus.expected_variance) * lost.clip(0.36, 2))
    return sd


def censored_probability(score: Floats, centre: Floats, sd: Floats, window: Floats | float) -> Floats:
    """The chance of a score within the window, under logistic noise that is censored at zero and at full marks."""
    scale = sd * np.sqrt(3) / np.pi
    above = np.where(score > 0.97, 1.0, expit((score + window / 2 - centre) / scale))
    below = np.where(score < 0.03, 0.0, expit((score - window / 2 - centre) / scale))
    chance: Floats = above - below + 1e-4
    return chance


def _consensus(arrays: CourseArrays, scores: Floats, counts: Floats) -> Consensus:
    submission, size = arrays.peers.submission, arrays.size
    reviewed = (arrays.review_count > 0).astype(float)
    effective_reviews = np.maximum(sum_by(submission, counts, size), 1e-9)
    score = sum_by(submission, counts * scores, size) / effective_reviews
    dof = reviewed * (effective_reviews - sum_by(submission, counts**2, size) / effective_reviews)
    squares = sum_by(submission, counts * (scores - score[submission]) ** 2, size)
    noise_variance = _pooled_variance(arrays, squares, dof, PRIOR_NOISE_SD**2)
    class_mean = arrays.assignment_mean(score)
    excess = reviewed * ((score - class_mean) ** 2 - noise_variance / np.maximum(effective_reviews, 1))
    quality_variance = np.maximum(_pooled_variance(arrays, excess, reviewed, PRIOR_QUALITY_SD**2), noise_variance / 5)

    prior_counts = (noise_variance / quality_variance)[submission]
    others = effective_reviews[submission] - counts + prior_counts
    expected = (
        (effective_reviews * score)[submission] - counts * scores + prior_counts * class_mean[submission]
    ) / others
    return Consensus(score, effective_reviews, class_mean, noise_variance, quality_variance, expected, 1 / others)


def _pooled_variance(arrays: CourseArrays, squares: Floats, dof: Floats, usual: float) -> Floats:
    """For each submission, its assignment's variance, shrunk towards the course's, and that towards `usual`."""
    course = (squares.sum() + 3 * usual) / (dof.sum() + 3)
    group, groups = arrays.assignment, len(arrays.assignments)
    variance: Floats = (sum_by(group, squares, groups) + 25 * course) / (sum_by(group, dof, groups) + 25)
    return variance[group]


def _type_likelihoods(arrays: CourseArrays, consensus: Consensus, bias: Floats, priors: Priors) -> Floats:
    """For each type of reviewer and each review, the chance of its score."""
    score, sd = arrays.peers.score, priors.noise_inflation * review_sd(arrays, consensus)
    chances = [
        censored_probability(score, consensus.expected + bias, sd, WINDOW),
        np.where(score > 0.97, 0.97, 0.003),
        np.where(score < 0.03, 0.97, 0.003),
        np.full(len(score), WINDOW),
        censored_probability(score, consensus.expected - MARK_DOWN, sd, WINDOW),
    ]
    return np.array(chances)


def _sum_rows(group: Ints, rows: Floats, groups: int) -> Floats:
    return np.column_stack([sum_by(group, column, groups) for column in rows.T])
