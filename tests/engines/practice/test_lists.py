import numpy as np
import pytest

from engines.errors import UserError
from engines.practice import arrays, engine
from engines.practice.records import Fit, Learner, Opinion, Problem, Reaction, Why
from support.practice_logs import DAY, course_of, plain_problems, rasch_class

TRIES, TRUTH = rasch_class()
STOPPED = [f"s{student}" for student in range(0, 60, 3)]
NEW = frozenset(f"p{row}" for row in range(15, 40))


@pytest.fixture(scope="module")
def tutor():
    return engine.fit(course_of(TRIES, plain_problems(40)))


def true_chance(tutor, students, reactions=(), **options):
    lists = tutor.suggest([Learner(name, NEW, reactions) for name in students], top=3, **options)
    return np.mean(
        [TRUTH[int(name[1:]), int(each.problem[1:])] for name, own in zip(students, lists, strict=True) for each in own]
    )


def listed(tutor, learner, **options):
    return [each.problem for each in next(tutor.suggest([learner], **options))]


@pytest.mark.parametrize("students", [STOPPED[:7], STOPPED[-7:]], ids=["weak", "strong"])
def test_weak_and_strong_students_alike_are_near_the_target(tutor, students):
    in_order = TRUTH[[int(name[1:]) for name in students], 15:].mean()
    assert abs(true_chance(tutor, students) - 0.7) < min(0.09, abs(in_order - 0.7))


@pytest.mark.parametrize("target", [0.5, 0.85])
def test_the_target_can_be_changed(tutor, target):
    assert true_chance(tutor, STOPPED, target=target) == pytest.approx(target, abs=0.06)


def test_an_impossible_target_is_explained(tutor):
    with pytest.raises(UserError, match=r"from 0\.3 to 0\.95, not 70"):
        listed(tutor, Learner("s0"), target=70)


def test_too_easy_and_too_hard_move_the_level_and_fade(tutor):
    def after(opinion, days_ago=0):
        return true_chance(tutor, STOPPED, (Reaction("p0", opinion, days_ago), Reaction("p1", opinion, days_ago)))

    usual = true_chance(tutor, STOPPED)
    assert after(Opinion.TOO_EASY) < usual - 0.1
    assert after(Opinion.TOO_HARD) > usual + 0.1
    assert after(Opinion.TOO_HARD, days_ago=200) == after(Opinion.NOT_NOW) == usual


@pytest.mark.parametrize("opinion", Opinion)
def test_any_reaction_takes_the_problem_off_the_list(tutor, opinion):
    first = listed(tutor, Learner("s30"))[0]
    assert first not in listed(tutor, Learner("s30", reactions=(Reaction(first, opinion),)), top=40)


def test_not_now_wears_off(tutor):
    before = listed(tutor, Learner("s30"))
    assert listed(tutor, Learner("s30", reactions=(Reaction(before[0], Opinion.NOT_NOW, days_ago=4),))) == before


def test_a_list_is_the_same_alone_and_in_any_batch(tutor, monkeypatch):
    learners = [Learner(name, NEW if row % 2 else None) for row, name in enumerate(STOPPED)]
    together = list(tutor.suggest(learners))
    monkeypatch.setattr(arrays, "_BATCH_CELLS", 1)
    assert list(tutor.suggest(learners)) == together


def test_a_new_course_starts_at_the_beginning_and_says_that_it_is_unsure():
    suggestions = next(engine.fit(course_of([], plain_problems(40))).suggest([Learner("a")], top=3))
    assert [(each.problem, each.why, each.fit) for each in suggestions] == [
        (f"p{row}", Why.START, Fit.UNKNOWN) for row in range(3)
    ]


def test_a_class_of_five_carries_on_from_where_each_stopped():
    tries = [(name, f"p{row}", row, 1) for done, name in enumerate("abcde") for row in range(3 + 4 * done)]
    tutor = engine.fit(course_of(tries, plain_problems(40)))
    assert [listed(tutor, Learner(name))[0] for name in "abcde"] == ["p3", "p7", "p11", "p15", "p19"]


def test_a_straggler_and_a_newcomer_are_not_sent_to_where_the_class_is():
    tries = [
        (f"s{who}", f"p{row}", row // 10 * 7 * DAY + who, 1) for who in range(30) for row in range(50 if who else 10)
    ]
    tutor = engine.fit(course_of(tries, plain_problems(100)))
    assert [listed(tutor, Learner(name))[0] for name in ("newcomer", "s0", "s1")] == ["p0", "p10", "p50"]


def test_a_wrong_answer_comes_back_later_and_later():
    def third(failures, days):
        tries = [("a", "p0", time, 0) for time in range(failures)]
        return next(engine.fit(course_of(tries, plain_problems(20))).suggest([Learner("a")], now=days * DAY))[2]

    assert third(1, days=0.5).problem != "p0"
    assert (third(1, days=1.5).problem, third(1, days=1.5).why) == ("p0", Why.REVIEW)
    assert third(3, days=3).problem != "p0"
    assert third(3, days=5).problem == "p0"


@pytest.mark.parametrize(("since", "returns"), [(2, False), (5, True)])
def test_without_dates_it_comes_back_after_other_work(since, returns):
    tries = [("a", f"p{row}", row, row > 0) for row in range(since + 1)]
    assert ("p0" in listed(engine.fit(course_of(tries, plain_problems(30), dated=False)), Learner("a"))) == returns


def test_solved_problems_only_fill_a_short_list():
    tutor = engine.fit(course_of([("a", f"p{row}", row, row > 0) for row in range(5)], plain_problems(6)))
    assert [each.why for each in next(tutor.suggest([Learner("a")]))] == [Why.NEXT, Why.REVIEW, Why.REFRESH]


def test_free_choices_are_learned_from_classmates():
    rng = np.random.default_rng(0)
    sheets = rng.permutation(400)[:60].reshape(2, 30)
    tries = [
        (f"s{who}", f"p{what}", who + 3 * step, 1)
        for who in range(40)
        for step, what in enumerate(sheets[who % 2][: 30 if who < 38 else 10])
    ]
    tutor = engine.fit(course_of(tries, [Problem(f"p{row}") for row in range(400)], dated=False))
    for who in (38, 39):
        assert set(listed(tutor, Learner(f"s{who}"), top=5)) <= {f"p{what}" for what in sheets[who % 2][10:20]}
