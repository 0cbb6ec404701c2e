"""Small peer-assessed classes for the grades engine's tests."""

from dataclasses import replace

import numpy as np

from benchmarks.grades.simulation import Scenario, simulate, with_teacher_grades
from engines.grades.records import CourseReviews, Review


def simulated(seed=0, graded=10, **scenario):
    return with_teacher_grades(simulate(Scenario(**scenario), seed), graded)


def class_of(*scores_by_submission):
    """Submission `s<n>` gets the nth list of scores, each from a reviewer of its own."""
    return CourseReviews(
        [
            Review("essay", f"s{work}", f"u{work}-{turn}", score)
            for work, scores in enumerate(scores_by_submission)
            for turn, score in enumerate(scores)
        ]
    )


def rescored(course, chosen, score):
    """The course with `score(review)` in place of each chosen review's."""
    return replace(course, reviews=[replace(r, score=score(r)) if chosen(r) else r for r in course.reviews])


def by_key(result):
    return {(grade.assignment, grade.submission): grade for grade in result.grades}


def points(result):
    return np.array([grade.grade for grade in result.grades])


def error(result, complete):
    truth = {(g.assignment, g.submission): g.score for g in complete.teacher_grades}
    return np.sqrt(np.mean([(g.grade - truth[key]) ** 2 for key, g in by_key(result).items() if g.account]))
