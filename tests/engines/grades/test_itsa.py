import numpy as np
import pytest

from engines.grades.arrays import to_arrays
from engines.grades.itsa import peer_ability, social_interest
from engines.grades.records import CourseReviews, Review, TeacherGrade

TEACHER = {"1": 50, "2": 70, "3": 90, "4": 60, "5": 80}


def arrays_of(peers, selves=None):
    reviews = [
        Review("essay", work, student, score, is_self)
        for is_self, marks in ((False, peers), (True, selves or {}))
        for student, scores in marks.items()
        for work, score in scores.items()
    ]
    reviews += [Review("essay", work, f"z{work}", 50) for work in TEACHER]
    return to_arrays(CourseReviews(reviews, [TeacherGrade("essay", *mark) for mark in TEACHER.items()]))


def test_peer_ability_is_direct_or_the_best_chain():
    arrays = arrays_of(
        {
            "a": {"1": 60, "2": 100, "8": 40, "9": 40},
            "b": {"1": 50, "2": 70, "6": 50, "7": 50},
            "c": {"6": 0, "7": 0, "8": 50, "9": 50},
            "d": {"3": 90},
        }
    )
    ability = peer_ability(arrays.peers, np.where(arrays.labelled, arrays.teacher_mean, np.nan), len(arrays.students))
    assert ability[:4] == pytest.approx([0.8, 1, 0.8 * 0.9, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("own", "self_ability"),
    [
        ({"3": 70, "4": 90, "5": 60}, np.corrcoef([70, 90, 60], [90, 60, 80])[0, 1]),
        ({"3": 30, "4": 40}, (30 * 90 + 40 * 60) / (50 * np.hypot(90, 60))),
    ],
)
def test_the_factor_is_the_difference_of_the_abilities(own, self_ability):
    arrays = arrays_of({"a": {"1": 60, "2": 100}}, {"a": own})
    assert social_interest(arrays)[0] == pytest.approx(abs(self_ability) - 0.8)


@pytest.mark.parametrize("own", [{}, {"9": 80}, {"3": 100, "4": 100, "5": 100}])
def test_the_factor_is_zero_where_self_assessment_ability_is_undefined(own):
    assert social_interest(arrays_of({"a": {"1": 60, "2": 100}}, {"a": own}))[0] == 0
