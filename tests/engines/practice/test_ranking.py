import numpy as np
import pytest

from engines.errors import UserError
from engines.practice import arrays, engine
from engines.practice.records import Opinion, Problem, Reaction, RelativeDifficulty, SuggestionReason, SuggestionRequest
from support.practice_logs import DAY, course_of, plain_problems, rasch_class

TRIES, TRUTH = rasch_class()
STOPPED = [f"s{student}" for student in range(0, 60, 3)]
NEW = frozenset(f"p{row}" for row in range(15, 40))


@pytest.fixture(scope="module")
def recommender():
    return engine.fit(course_of(TRIES, plain_problems(40)))


def true_chance(recommender, students, reactions=(), **options):
    lists = recommender.suggest([SuggestionRequest(name, NEW, reactions) for name in students], top=3, **options)
    return np.mean(
        [TRUTH[int(name[1:]), int(each.problem[1:])] for name, own in zip(students, lists, strict=True) for each in own]
    )


def listed(recommender, request, **options):
    return [each.problem for each in next(recommender.suggest([request], **options))]


@pytest.mark.parametrize("students", [STOPPED[:7], STOPPED[-7:]], ids=["weak", "strong"])
def test_weak_and_strong_students_alike_are_near_the_target(recommender, students):
    in_order = TRUTH[[int(name[1:]) for name in students], 15:].mean()
    assert abs(true_chance(recommender, students) - 0.7) < min(0.09, abs(in_order - 0.7))


@pytest.mark.parametrize("target", [0.5, 0.85])
def test_the_target_can_be_changed(recommender, target):
    assert true_chance(recommender, STOPPED, target=target) == pytest.approx(target, abs=0.06)


def test_an_impossible_target_is_explained(recommender):
    with pytest.raises(UserError, match=r"from 0\.3 to 0\.95, not 70"):
        listed(recommender, SuggestionRequest("s0"), target=70)


def test_too_easy_and_too_hard_move_the_level_and_fade(recommender):
    def after(opinion, days_ago=0):
        return true_chance(recommender, STOPPED, (Reaction("p0", opinion, days_ago), Reaction("p1", opinion, days_ago)))

    usual = true_chance(recommender, STOPPED)
    assert after(Opinion.TOO_EASY) < usual - 0.1
    assert after(Opinion.TOO_HARD) > usual + 0.1
    assert after(Opinion.TOO_HARD, days_ago=200) == after(Opinion.NOT_NOW) == usual


@pytest.mark.parametrize("opinion", Opinion)
def test_any_reaction_takes_the_problem_off_the_list(recommender, opinion):
    first = listed(recommender, SuggestionRequest("s30"))[0]
    assert first not in listed(recommender, SuggestionRequest("s30", reactions=(Reaction(first, opinion),)), top=40)


def test_not_now_wears_off(recommender):
    before = listed(recommender, SuggestionRequest("s30"))
    assert (
        listed(recommender, SuggestionRequest("s30", reactions=(Reaction(before[0], Opinion.NOT_NOW, days_ago=4),)))
        == before
    )


def test_a_list_is_the_same_alone_and_in_any_batch(recommender, monkeypatch):
    requests = [SuggestionRequest(name, NEW if row % 2 else None) for row, name in enumerate(STOPPED)]
    together = list(recommender.suggest(requests))
    monkeypatch.setattr(arrays, "_BATCH_CELLS", 1)
    assert list(recommender.suggest(requests)) == together


def test_a_new_course_starts_at_the_beginning_and_says_that_it_is_unsure():
    suggestions = next(engine.fit(course_of([], plain_problems(40))).suggest([SuggestionRequest("a")], top=3))
    assert [(each.problem, each.why, each.difficulty) for each in suggestions] == [
        (f"p{row}", SuggestionReason.START, RelativeDifficulty.UNKNOWN) for row in range(3)
    ]


def test_a_class_of_five_carries_on_from_where_each_stopped():
    tries = [(name, f"p{row}", row, 1) for done, name in enumerate("abcde") for row in range(3 + 4 * done)]
    recommender = engine.fit(course_of(tries, plain_problems(40)))
    assert [listed(recommender, SuggestionRequest(name))[0] for name in "abcde"] == ["p3", "p7", "p11", "p15", "p19"]


def test_a_straggler_and_a_newcomer_are_not_sent_to_where_the_class_is():
    tries = [
        (f"s{who}", f"p{row}", row // 10 * 7 * DAY + who, 1) for who in range(30) for row in range(50 if who else 10)
    ]
    recommender = engine.fit(course_of(tries, plain_problems(100)))
    assert [listed(recommender, SuggestionRequest(name))[0] for name in ("newcomer", "s0", "s1")] == [
        "p0",
        "p10",
        "p50",
    ]


def test_a_wrong_answer_comes_back_later_and_later():
    def third(failures, days):
        tries = [("a", "p0", time, 0) for time in range(failures)]
        return next(engine.fit(course_of(tries, plain_problems(20))).suggest([SuggestionRequest("a")], now=days * DAY))[
            2
        ]

    assert third(1, days=0.5).problem != "p0"
    assert (third(1, days=1.5).problem, third(1, days=1.5).why) == ("p0", SuggestionReason.REVIEW)
    assert third(3, days=3).problem != "p0"
    assert third(3, days=5).problem == "p0"


@pytest.mark.parametrize(("since", "returns"), [(2, False), (5, True)])
def test_without_dates_it_comes_back_after_other_work(since, returns):
    tries = [("a", f"p{row}", row, row > 0) for row in range(since + 1)]
    assert (
        "p0" in listed(engine.fit(course_of(tries, plain_problems(30), dated=False)), SuggestionRequest("a"))
    ) == returns


def test_a_weak_topic_comes_before_an_equally_hard_problem_that_is_next_in_the_course():
    problems = [Problem(f"p{row}", tags=("even" if row % 2 == 0 else "odd",)) for row in range(12)]
    # Partial marks lower mastery, and to the Rasch model they are all failures alike.
    tries = [("a", f"p{row}", row, 0.1 if row % 2 else 0.95) for row in range(6)]
    recommender = engine.fit(course_of(tries, problems))
    first = next(recommender.suggest([SuggestionRequest("a", frozenset({"p6", "p7"}))], target=0.3))[0]
    assert (first.problem, first.why, first.topic.name) == ("p7", SuggestionReason.WEAK_TOPIC, "odd")


def test_solved_problems_only_fill_a_short_list():
    recommender = engine.fit(course_of([("a", f"p{row}", row, row > 0) for row in range(5)], plain_problems(6)))
    assert [each.why for each in next(recommender.suggest([SuggestionRequest("a")]))] == [
        SuggestionReason.NEXT,
        SuggestionReason.REVIEW,
        SuggestionReason.REFRESH,
    ]


def test_free_choices_are_learned_from_classmates():
    rng = np.random.default_rng(0)
    sheets = rng.permutation(400)[:60].reshape(2, 30)
    tries = [
        (f"s{who}", f"p{what}", who + 3 * step, 1)
        for who in range(40)
        for step, what in enumerate(sheets[who % 2][: 30 if who < 38 else 10])
    ]
    recommender = engine.fit(course_of(tries, [Problem(f"p{row}") for row in range(400)], dated=False))
    for who in (38, 39):
        assert set(listed(recommender, SuggestionRequest(f"s{who}"), top=5)) <= {
            f"p{what}" for what in sheets[who % 2][10:20]
        }
