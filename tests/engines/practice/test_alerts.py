import numpy as np
import pytest

from engines.practice import engine
from engines.practice.records import Oddity, StuckAlert, Topic, TopicKind
from support.practice_logs import course_of, plain_problems, rasch_class


def stuck(*tries):
    rows = [("other", "p0", 0, 0), *(("a", f"p{what}", time, score) for time, (what, score) in enumerate(tries))]
    return next(engine.fit(course_of(rows, plain_problems(20))).student_reports(["a"])).stuck


def test_a_student_who_keeps_failing_is_stuck():
    assert stuck((0, 1), (2, 0), *[(1, 0.5)] * 4) == StuckAlert(6, 5, ("p1", "p2"), Topic(TopicKind.ACTIVITY, "quiz 0"))


@pytest.mark.parametrize(
    "tries",
    [[], [(1, 0)] * 4, [(1, 0)] * 7 + [(1, 1)], [(1, 0)] * 7 + [(2, 1), (3, 1), (4, 1)]],
    ids=["not started", "few tries", "got there", "moved on"],
)
def test_others_are_not(tries):
    assert stuck(*tries) is None


def test_a_wrong_key_and_an_impossible_problem_are_found_and_nothing_else():
    changed = {"p3": lambda who: int(who[1:]) < 25, "p4": lambda who: who == "s59"}
    tries = [
        (who, what, time, changed[what](who) if what in changed else score)
        for who, what, time, score in rasch_class()[0]
    ]
    reports = engine.fit(course_of(tries, plain_problems(41))).problem_reports()
    odd = {each.problem: each.oddity for each in reports if each.oddity}
    too_hard = {f"p{row}" for row in np.flatnonzero(rasch_class()[1].mean(axis=0) < 0.15)}
    assert odd == {"p3": Oddity.STRONG_MISS} | dict.fromkeys({"p4", *too_hard}, Oddity.NEARLY_ALL_MISS)
    assert reports[3].strong_right < 0.2 < 0.7 < reports[3].weak_right
    assert (reports[40].students, reports[40].right) == (0, None)


def test_five_students_are_too_few_to_call_a_problem_odd():
    tries = [(name, f"p{row}", row, row > 0) for name in "abcde" for row in range(10)]
    assert not any(each.oddity for each in engine.fit(course_of(tries, plain_problems(10))).problem_reports())
