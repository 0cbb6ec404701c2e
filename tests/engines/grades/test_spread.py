from dataclasses import replace

import numpy as np
import pytest

from benchmarks.grades.simulation import Scenario, simulate, with_teacher_grades
from engines.grades.engine import grade
from engines.grades.records import TeacherGrade
from support.peer_grades import class_of, points, simulated


def test_unanimous_full_marks_stay_and_need_no_explaining():
    result = grade(simulated(graded=0, level=88, step=10, reviews_each=3))
    best = [each for each in result.grades if each.peer_mean == 100]
    assert len(best) > 20
    for each in best:
        assert (each.grade, each.account.moderation) == pytest.approx((100, 0), abs=1e-9)
        assert not any(part.correction for part in each.account.contributions)


def test_without_teacher_grades_the_class_keeps_most_of_the_peers_spread():
    result = grade(simulated(graded=0))
    assert 0.88 < points(result).std() / np.std([each.peer_mean for each in result.grades]) <= 1


def test_with_teacher_grades_the_class_takes_their_spread():
    complete = simulate(Scenario(students=100, reviews_each=2), 0)
    result, truth = grade(with_teacher_grades(complete, 60)), [each.score for each in complete.teacher_grades]
    assert points(result).std() == pytest.approx(np.std(truth), rel=0.07)


def test_there_is_no_quota_of_letters():
    strong = class_of(*([score, score + 2] for score in np.linspace(92, 98, 30)))
    weak = class_of(*([score, score + 2] for score in np.linspace(50, 70, 30)))
    assert points(grade(strong)).min() >= 90 > 75 > points(grade(weak)).max()


@pytest.mark.parametrize(("extra", "stepped"), [(0, True), (1, False)])
def test_grades_near_a_step_go_onto_it_only_if_the_teacher_marks_in_steps(extra, stepped):
    course = simulated(graded=0, step=10, assignments=1)
    marks = [TeacherGrade("a0", g.submission, round(g.peer_mean, -1) - extra) for g in grade(course).grades[:8]]
    others = [g.grade for g in grade(replace(course, teacher_grades=marks)).grades if g.account and g.grade < 100]
    assert (np.mean([each % 10 == 0 for each in others]) > 0.4) == stepped
