from dataclasses import replace
from itertools import permutations

import pytest

from engines.grades.engine import assess_reviewers, grade
from engines.grades.records import Concern, CourseReviews, Review, SignKind, Submission, TeacherGrade
from lti_tool.features.grades import wording
from support.peer_grades import points, simulated


def with_group(course, names, score):
    reviews = [Review("a0", f"by {author}", grader, score) for author, grader in permutations(names, 2)]
    work = [Submission("a0", f"by {name}", (name,)) for name in names]
    return replace(course, reviews=[*course.reviews, *reviews], submissions=[*course.submissions, *work])


def in_rings(course):
    return {r.grader: sign for r in assess_reviewers(course) for sign in r.signs if sign.kind is SignKind.RING}


@pytest.mark.parametrize("names", ["xy", "wxyz"])
def test_a_ring_gets_a_sign_and_the_first_spot_check(names):
    course = with_group(simulated(students=30, graded=0), names, 95)
    signs = in_rings(course)
    assert set(signs) == set(names)
    assert f"One of {len(names)} students" in wording.sign(signs["x"])
    places = sorted(each.check_next for each in grade(course).grades if Concern.RING in each.concerns)
    assert (len(places), places[0]) == (len(names), 1)


def test_the_spot_check_of_a_ring_does_not_move_the_class():
    course = with_group(simulated(students=30), "wxyz", 95)
    result = grade(replace(course, teacher_grades=[*course.teacher_grades, TeacherGrade("a0", "by x", 65)]))
    rest = [each.account is not None for each in result.grades]
    assert points(result)[rest] == pytest.approx(points(grade(course))[rest])


def test_a_group_that_also_reviews_others_is_no_ring():
    course = with_group(simulated(students=30), "wxyz", 95)
    assert not in_rings(replace(course, reviews=[*course.reviews, Review("a0", "s3", "x", 70)]))


def test_in_a_class_of_small_groups_only_one_far_above_the_rest_is_a_ring():
    course = CourseReviews([])
    for group in range(8):
        course = with_group(course, [f"{group}{member}" for member in "abcd"], 68 + group)
    assert not in_rings(course)
    assert set(in_rings(with_group(course, "wxyz", 100))) == set("wxyz")
