"""Small courses for the practice engine's tests."""

import numpy as np

from engines.practice.records import Course, Problem, Tries, Try

DAY = 86_400


def course_of(tries, problems, students=(), **options):
    tries = [Try(*each) for each in tries]
    students = list(dict.fromkeys([*students, *(each.student for each in tries)]))
    return Course(students, problems, Tries.of(tries, students, problems), **options)


def plain_problems(count, per_activity=10):
    return [Problem(f"p{row}", activity=f"quiz {row // per_activity}") for row in range(count)]


def rasch_class(students=60, problems=40, seed=0):
    """Tries, and each true chance. Later students are stronger, and every third has stopped after 15 problems."""
    rng = np.random.default_rng(seed)
    chance = 1 / (1 + np.exp(-(0.8 + np.linspace(-1.5, 1.5, students)[:, None] + 1.3 * rng.normal(size=problems))))
    tries = [
        (f"s{student}", f"p{problem}", problem * DAY, float(rng.random() < chance[student, problem]))
        for student in range(students)
        for problem in range(problems if student % 3 else 15)
    ]
    return tries, chance
