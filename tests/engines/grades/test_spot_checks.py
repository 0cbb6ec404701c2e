from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from benchmarks.grades.simulation import Scenario, simulate
from engines.grades import spot_checks
from engines.grades.calibration import Calibration
from engines.grades.engine import grade
from engines.grades.records import Submission, TeacherGrade
from support.peer_grades import by_key, class_of, error, simulated


def head(result, count):
    return sorted((g for g in result.grades if g.check_next), key=lambda g: g.check_next)[:count]


def test_unreviewed_work_comes_first():
    course = simulated()
    result = grade(replace(course, submissions=[*course.submissions, Submission("a1", "late")]))
    assert head(result, 1)[0].submission == "late"


def test_the_queue_turns_to_the_assignment_without_teacher_grades():
    course = simulated(graded=45)
    course = replace(course, teacher_grades=[g for g in course.teacher_grades if g.assignment != "a2"])
    assert [g.assignment for g in head(grade(course), 2)] == ["a2", "a2"]


def test_the_queue_spreads_over_the_assignments():
    assert {g.assignment for g in head(grade(simulated(graded=0)), 6)} == {"a0", "a1", "a2"}


def test_every_five_in_the_queue_span_the_class():
    course = class_of(*([score - 3, score, score + 3] for score in range(45, 95)))
    fifths = [int(each.peer_mean - 45) // 10 for each in head(grade(course), 40)]
    assert all(sorted(fifths[start : start + 5]) == [0, 1, 2, 3, 4] for start in range(0, 40, 5))

    weakest = [TeacherGrade("essay", f"s{n}", 45 + n) for n in (1, 4, 12, 15)]
    assert all(each.peer_mean >= 65 for each in head(grade(replace(course, teacher_grades=weakest)), 6))


def test_marking_stops_being_worth_it():
    assert grade(simulated(graded=0)).expected_error.worth_marking
    assert not grade(simulated(graded=60)).expected_error.worth_marking


def test_the_expected_error_predicts_the_error_after_five_more_grades():
    promised = reached = 0
    for seed in range(10):
        complete, course = simulate(Scenario(), seed), simulated(seed, graded=8)
        result = grade(course)
        more = [g for g in complete.teacher_grades if by_key(result)[g.assignment, g.submission] in head(result, 5)]
        assert result.expected_error.error_after < result.expected_error.error_now
        promised += result.expected_error.error_after
        reached += error(grade(replace(course, teacher_grades=[*course.teacher_grades, *more])), complete)
    assert reached == pytest.approx(promised, rel=0.2)


def two_groups():
    """Six submissions share one unknown offset, of variance 0.01, and five share another."""
    design = csr_array(np.repeat(np.eye(2), [6, 5], axis=0))
    return Calibration(np.zeros(11), design, 0.01 * np.eye(2), np.full(11, 0.001), {})


def test_each_place_in_the_queue_allows_for_those_before_it():
    assert spot_checks.queue(two_groups(), np.arange(11))[:2].tolist() == [0, 6]


def test_the_expected_error_follows_the_posterior_of_a_normal_mean():
    calibration = two_groups()
    expected = spot_checks.expected_error(calibration, np.arange(6), calibration.variance)
    assert expected.error_now == pytest.approx(100 * np.sqrt(0.001 + 0.01))
    assert expected.error_after == pytest.approx(100 * np.sqrt(0.001 + 1 / (1 / 0.01 + 5 / 0.001)))


def test_a_tiny_class_can_be_graded_to_the_end():
    result = grade(class_of([50, 60], [70, 80]))
    assert (result.expected_error.further_grades, result.expected_error.error_after) == (2, 0)
    assert result.expected_errors == {"essay": result.expected_error}
