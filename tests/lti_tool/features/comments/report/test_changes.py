from random import Random

import pytest
from scipy import stats

from lti_tool.features.comments.ratings.tallies import tally
from lti_tool.features.comments.report.changes import Change, Sample, changes
from lti_tool.features.comments.report.records import Results, TopicCount
from lti_tool.lms.surveys import RatingQuestion


def results(*ratings, criticism=()):
    return Results("Survey", 40, True, ratings, 40, 40, (), criticism)


def numbers(question, values):
    return tally(RatingQuestion(question), {str(each): values.count(each) for each in values}, len(values))


def worded(counts):
    return tally(RatingQuestion("Clear?", tuple(counts)), counts, sum(counts.values()), listed=False)


def test_the_test_for_shares_is_the_n_minus_one_chi_squared():
    change = Change("praise", "", Sample.of_share(4, 30), Sample.of_share(15, 40))
    pearson = stats.chi2_contingency([[4, 26], [15, 25]], correction=False).statistic
    assert change.p_value == pytest.approx(stats.chi2.sf(pearson * 69 / 70, 1))


def test_surveys_that_differ_only_by_chance_seldom_show_a_change():
    random = Random(0)

    def survey():
        return results(*(numbers(f"Item {n}", random.choices(range(1, 6), (1, 2, 4, 8, 5), k=20)) for n in range(10)))

    assert sum(any(each.is_clear for each in changes(survey(), survey())) for _ in range(200)) <= 16


def test_a_large_difference_is_clear_and_a_small_one_is_not():
    before = results(numbers("1. Pace", [2, 3] * 10), numbers("Room", [3, 4] * 10))
    after = results(numbers("4. Pace?", [4, 5] * 10), numbers("Room", [3, 4, 4] * 7))
    assert [(each.subject, each.is_clear) for each in changes(before, after)] == [("4. Pace?", True), ("Room", False)]


def test_a_choice_that_nobody_made_in_one_file_does_not_stop_a_comparison():
    before, after = worded({"Agree": 4, "Disagree": 16}), worded({"Strongly agree": 9, "Agree": 9, "Disagree": 2})
    (change,) = changes(results(before), results(after))
    assert (change.before.mean, change.after.mean, change.is_clear) == (0.2, 0.9, True)


def test_different_scales_and_a_teachers_own_topics_are_not_compared():
    own = [TopicCount("own-1.criticism", "Trips", 20, is_fixed=False)]
    before = results(numbers("Pace", [3, 5] * 5), worded({"Yes": 5, "No": 5}))
    after = results(numbers("Pace", [6, 10] * 5), worded({"Agree": 5, "Disagree": 5}), criticism=own)
    assert changes(before, after) == []
