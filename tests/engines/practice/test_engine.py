import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engines.errors import TooFewLabels, UserError
from engines.practice import engine, lgcnr
from engines.practice.records import METHODS, Problem, SuggestionRequest, Verdict
from support.practice_logs import course_of, plain_problems, rasch_class

TRIES, TRUTH = rasch_class()
COURSE = course_of(TRIES, plain_problems(40))
UNTRIED = [(student, problem) for student in range(0, 60, 3) for problem in range(15, 40)]


def untried_chances(recommender):
    return recommender.p_success([f"s{student}" for student, _ in UNTRIED], [f"p{problem}" for _, problem in UNTRIED])


@pytest.mark.parametrize(("method", "worst"), [("auto", 0.105), ("lgcnr", 0.11)])
def test_chances_are_close_to_the_truth_and_repeatable(method, worst):
    chances = untried_chances(engine.fit(COURSE, method))
    assert np.abs(chances - [TRUTH[pair] for pair in UNTRIED]).mean() < worst
    assert np.array_equal(chances, untried_chances(engine.fit(COURSE, method)))


@pytest.mark.parametrize("method", METHODS)
def test_new_students_and_new_problems_get_middling_chances(method):
    recommender = engine.fit(replace(COURSE, problems=plain_problems(41)), method)
    weak, new, strong = recommender.p_success(["s1", "stranger", "s59"], ["p40"] * 3)
    assert 0.2 < weak < new < strong < 0.97


def test_the_order_of_the_rows_does_not_matter():
    shuffled = replace(COURSE, tries=COURSE.tries.where(np.random.default_rng(0).permutation(len(TRIES))))
    assert np.array_equal(untried_chances(engine.fit(shuffled)), untried_chances(engine.fit(COURSE)))


@pytest.mark.parametrize("ratings", [(1, 2, 3), (800, 900, 3500)])
def test_ratings_on_any_scale_count_before_there_are_answers(ratings):
    problems = [Problem(str(rating), difficulty=rating) for rating in ratings]
    chances = engine.fit(course_of([], problems)).p_success(["a"] * 3, [each.id for each in problems])
    assert chances.round(2).tolist() == [0.68, 0.62, 0.56]


def test_strength_in_a_tag_carries_over_to_its_other_problems():
    problems = [Problem(f"p{row}", tags=("odd" if row % 2 else "even",)) for row in range(22)]
    tries = [(f"s{who}", f"p{row}", row, (who + row) % 2) for who in range(20) for row in range(20)]
    even, odd = engine.fit(course_of(tries, problems)).p_success(["s0", "s0"], ["p20", "p21"])
    assert even < 0.3 < 0.7 < odd


def test_recent_answers_count_more_than_early_ones():
    tries = [(f"s{student}", f"p{row}", row, (row < 20) == student % 2) for student in range(20) for row in range(40)]
    problems = [Problem(f"p{row}") for row in range(41)]
    improving, declining = engine.fit(course_of(tries, problems)).p_success(["s0", "s1"], ["p40", "p40"])
    assert declining < 0.3 < 0.7 < improving


def test_the_chance_on_a_retry_is_learned_from_retries():
    def after_failing(retry_score):
        retries = [(who, what, time + 1, retry_score) for who, what, time, score in TRIES if not score and who != "s1"]
        failed = next(what for who, what, _, score in TRIES if who == "s1" and not score)
        return engine.fit(course_of(TRIES + retries, plain_problems(40))).p_success(["s1"], [failed])[0]

    assert after_failing(0) < 0.1 < 0.9 < after_failing(1)


def test_auto_blends_in_the_share_that_a_comparison_gives():
    own, network = (untried_chances(engine.fit(COURSE, method)) for method in METHODS)
    blend = untried_chances(engine.fit(COURSE, comparison=Verdict(600, 0.6, 0.6, 0.5, lgcnr_share=0.5)))
    assert np.allclose(blend / (1 - blend), np.sqrt(own / (1 - own) * network / (1 - network)), rtol=1e-3)


def test_comparison_leaves_out_a_method_that_does_not_help():
    comparison = engine.compare(COURSE)
    assert (comparison.answers, comparison.lgcnr_share) == (500, 0)
    assert Verdict(**json.loads(json.dumps(asdict(comparison)))) == comparison


def test_comparison_adopts_lgcnr_where_students_form_two_hidden_groups():
    rng = np.random.default_rng(0)
    camp, kind = rng.integers(2, size=(2, 80))
    tries = [(f"s{who}", f"p{row}", row, camp[who] == kind[row]) for who in range(80) for row in range(40)]
    comparison = engine.compare(course_of(tries, plain_problems(40)))
    assert comparison.lgcnr_share == 1
    assert comparison.lgcnr_loss < comparison.auto_loss / 2


def test_too_little_data_says_how_much_is_needed():
    small = course_of(TRIES[:10], plain_problems(40))
    with pytest.raises(TooFewLabels, match="at least 50 first tries, and has 10"):
        engine.fit(small, "lgcnr")
    with pytest.raises(TooFewLabels, match="at least 500"):
        engine.compare(small)


def test_limits_and_unknown_methods_are_explained(monkeypatch):
    with pytest.raises(UserError, match="Choose from auto, lgcnr"):
        engine.fit(COURSE, "magic")
    monkeypatch.setattr(lgcnr, "MAX_TRIED_PROBLEMS", 39)
    with pytest.raises(UserError, match="at most 39 tried problems"):
        engine.fit(COURSE, "lgcnr")
    monkeypatch.setattr(engine, "MAX_PROBLEMS", 39)
    with pytest.raises(UserError, match="at most 39 problems"):
        engine.fit(COURSE)


@pytest.mark.filterwarnings("error")
@settings(max_examples=40)
@given(
    count=st.integers(0, 6),
    tries=st.lists(
        st.tuples(st.sampled_from("abcde"), st.integers(0, 5), st.integers(0, 3), st.sampled_from([0, 0.5, 1])),
        max_size=25,
    ),
    allowed=st.frozensets(st.sampled_from([f"p{row}" for row in range(8)])),
    dated=st.booleans(),
)
def test_any_small_class_gets_full_lists_of_allowed_problems(count, tries, allowed, dated):
    problems = plain_problems(count, per_activity=2)
    course = course_of([(who, f"p{what}", *rest) for who, what, *rest in tries], problems, "abcde", dated=dated)
    recommender, open_ones = engine.fit(course), allowed & {each.id for each in problems}
    for suggestions in recommender.suggest([SuggestionRequest(name, allowed) for name in "abcdef"], top=3):
        names = {each.problem for each in suggestions}
        assert names <= open_ones
        assert len(names) == len(suggestions) == min(3, len(open_ones))
        assert all(0 < each.p_success < 1 for each in suggestions)
    assert all(0 <= each.share <= 1 for standing in recommender.student_reports("abcdef") for each in standing.mastery)
    assert len(recommender.problem_reports()) == count
