import numpy as np

from engines.grades.ratings import Rating, helpfulness
from engines.grades.reviewing import Weights, reviewing_grade

STUDENTS = 400


def simulated(seed=0):
    """Authors like high scores, punish the lowest, and differ in how easily they are pleased."""
    rng = np.random.default_rng(seed)
    helpful, harsh = rng.random(STUDENTS) < 0.5, rng.random(STUDENTS) < 0.3
    ratings = []
    for author in range(STUDENTS):
        reviewers = (author + np.array([1, 7, 31, 101])) % STUDENTS
        scores = rng.normal(75, 8) - 25 * harsh[reviewers] + rng.normal(0, 5, 4)
        chances = 0.45 + rng.normal(0, 0.15) + 0.35 * helpful[reviewers] + 0.012 * (scores - 70)
        ratings += [
            Rating(author, int(reviewer), str(author), bool(rng.random() < chance), score, scores.mean())
            for reviewer, chance, score in zip(reviewers, chances, scores, strict=True)
        ]
    return ratings, helpful, harsh


def test_a_strict_reviewer_loses_nothing_and_a_helpful_one_gains():
    ratings, helpful, harsh = simulated()
    raw = 100 * np.bincount([each.reviewer for each in ratings], [each.helpful for each in ratings]) / 4
    found = helpfulness(ratings).by_reviewer
    corrected = np.array([found[reviewer] for reviewer in range(STUDENTS)])
    assert raw[~harsh].mean() - raw[harsh].mean() > 20
    assert abs(corrected[~harsh].mean() - corrected[harsh].mean()) < 3
    assert corrected[helpful].mean() - corrected[~helpful].mean() > 10


def test_an_author_who_likes_nothing_costs_less_than_one_who_picks_out_a_review():
    def shares(unhelpful):
        pairs = [(author, (author + step) % 12) for author in range(12) for step in range(1, 5)]
        return helpfulness([Rating(*pair, str(pair[0]), pair not in unhelpful) for pair in pairs])

    grumpy, picky = shares({(0, reviewer) for reviewer in range(1, 5)}), shares({(0, 1)})
    assert grumpy.usual - grumpy.by_reviewer[1] < (picky.usual - picky.by_reviewer[1]) / 2


def test_three_members_of_one_group_are_too_few():
    assert helpfulness([Rating(member, 9, "team", False) for member in range(3)]) is None
    assert helpfulness([]) is None


def test_a_part_that_cannot_be_judged_is_left_out():
    assert reviewing_grade(Weights(50, 25, 25), 90, 60, None) == 80
    assert reviewing_grade(Weights(), 87.3, 0, 0) == 87.3
    assert reviewing_grade(Weights(), None, 0, None) is None
