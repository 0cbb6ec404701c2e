from dataclasses import replace

import numpy as np
import pytest

from engines.grades.engine import grade
from engines.grades.records import Concern, TeacherGrade
from support.peer_grades import class_of, points

COURSE = class_of(*([score - 4, score, score + 4] for score in range(60, 90)))
ORDINARY = {3: 60, 9: 71, 14: 70, 19: 77, 27: 86}


def marked(marks, **flags):
    grades = [TeacherGrade("essay", f"s{n}", score, **flags) for n, score in marks.items()]
    return grade(replace(COURSE, teacher_grades=grades))


def odd(result):
    return {int(each.submission[1:]): each.grade for each in result.grades if Concern.ODD_MARK in each.concerns}


@pytest.mark.parametrize("others", [{}, ORDINARY], ids=["alone", "among others"])
@pytest.mark.parametrize(
    "slips",
    [{20: 8}, {25: 30}, dict.fromkeys((1, 5, 10, 15, 20), 0), {n: (60 + n) / 5 for n in (2, 12, 22)}],
    ids=["decimal point", "wrong digit", "penalties", "wrong maximum"],
)
def test_an_odd_mark_stands_and_moves_nobody_else(slips, others):
    result = marked(others | slips)
    rest = [each.account is not None for each in result.grades]
    assert odd(result) == slips
    assert points(result)[rest] == pytest.approx(points(marked(others))[rest])
    assert result.calibrating_grades == len(others)


def test_a_mark_far_above_its_reviews_is_odd_too():
    assert odd(marked({0: 100})) == {0: 100}


def test_a_confirmed_mark_calibrates():
    result = marked({20: 40}, confirmed=True)
    assert (odd(result), odd(marked({20: 40}))) == ({}, {20: 40})
    assert result.class_shifts["essay"] < -10


def test_a_harsh_teachers_marks_bear_each_other_out_but_not_a_zero():
    harsh = {5: 27, 15: 35, 25: 44}
    assert (odd(marked(harsh)), odd(marked(ORDINARY | {5: 27, 25: 44, 12: 0}))) == ({}, {12: 0})
    assert marked(harsh).class_shifts["essay"] < -25


def test_a_zero_for_blank_work_is_not_odd():
    course = class_of([0, 0, 10], [70, 80], [60, 65])
    result = grade(replace(course, teacher_grades=[TeacherGrade("essay", "s0", 0)]))
    assert result.calibrating_grades == 1
    assert not np.any([each.concerns for each in result.grades])
