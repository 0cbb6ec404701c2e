from dataclasses import replace

import pytest

from benchmarks.grades.signs import CLASSES, flagged
from engines.grades.engine import assess_reviewers
from engines.grades.records import CourseReviews, SignKind, TeacherGrade
from support.peer_grades import class_of, rescored, simulated


def records(course):
    return {reviewer.grader: reviewer for reviewer in assess_reviewers(course)}


def signs(reviewer):
    return {sign.kind: sign for sign in reviewer.signs}


@pytest.mark.parametrize("scenario", CLASSES.values(), ids=CLASSES)
def test_at_most_two_percent_of_honest_reviewers_show_a_sign(scenario):
    assert flagged(scenario, range(15)) <= 0.02


def test_bias_and_consistency_follow_the_marks():
    course = simulated(assignments=6, level=55)
    usual = records(course)["u0"]
    strict = records(rescored(course, lambda r: r.grader == "u0", lambda r: max(r.score - 20, 0)))["u0"]
    erratic = records(rescored(course, lambda r: r.grader == "u0", lambda r: 100 - r.score))["u0"]
    assert usual.reviews == 24
    assert strict.bias - usual.bias == pytest.approx(-20, abs=3)
    assert strict.consistency == pytest.approx(usual.consistency, abs=1.5)
    assert erratic.consistency > 2 * usual.consistency


def test_one_lapse_shows_with_its_evidence_and_lowers_only_that_reviewing_grade():
    course = rescored(simulated(), lambda r: (r.grader, r.assignment) == ("u0", "a1"), lambda r: 0)
    reviewer = records(course)["u0"]
    assert set(signs(reviewer)) == {SignKind.SAME_MARK, SignKind.FAR_FROM_OTHERS}
    evidence = signs(reviewer)[SignKind.SAME_MARK].evidence
    assert [(each.assignment, each.grader, each.score) for each in evidence] == [("a1", "u0", 0)] * 4
    others = [
        r.score
        for r in course.reviews
        if (r.assignment, r.submission) == ("a1", evidence[0].submission) and r.grader != "u0" and not r.is_self
    ]
    assert evidence[0].others == pytest.approx(sum(others) / 3)
    marks = reviewer.reviewing_grades
    assert marks["a1"] < 15 and marks["a0"] > 75 and marks["a2"] > 75


def test_friends_are_named_to_each_other():
    found = records(simulated(strategy="friends", strategic_share=0.04, level=55))
    assert signs(found["u0"])[SignKind.MUTUAL_HIGH_MARKS].partner == "u1"
    assert signs(found["u1"])[SignKind.MUTUAL_HIGH_MARKS].partner == "u0"


def test_agreeing_with_the_teacher_against_the_others_costs_nothing():
    course = class_of([50, 90, 90], [70, 75, 80])
    assert records(course)["u0-0"].reviewing_grades["essay"] < 50
    graded = replace(course, teacher_grades=[TeacherGrade("essay", "s0", 50)])
    assert records(graded)["u0-0"].reviewing_grades == {"essay": 100}


def test_a_sole_reviewer_is_not_judged():
    (reviewer,) = assess_reviewers(class_of([20]))
    assert (reviewer.bias, reviewer.reviewing_grades, reviewer.signs) == (0, {"essay": 100}, ())
    assert assess_reviewers(CourseReviews([])) == []
