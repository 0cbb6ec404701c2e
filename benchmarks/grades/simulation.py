"""Synthetic classes in which every teacher grade is known, and some students may review strategically."""

from dataclasses import dataclass, replace

import numpy as np

from engines.common.arrays import Flags, Floats, Ints
from engines.grades.records import CourseReviews, Review, Submission, TeacherGrade

STRATEGIES = ("friends", "rivals", "self-inflation", "blind zeros", "blind full marks")


@dataclass(frozen=True)
class Scenario:
    students: int = 60
    assignments: int = 3
    reviews_each: int = 4
    strategy: str | None = None
    strategic_share: float = 0.2
    self_assessments: bool = True
    step: float = 5
    """Scores are multiples of this."""
    level: float = 72
    """The mean quality of the work."""
    generosity: float = 6
    """How far above the teacher the peers mark."""

    @property
    def strategic_students(self) -> int:
        """An even number, so that friends come in pairs."""
        return 2 * round(self.strategic_share * self.students / 2) if self.strategy else 0


def simulate(scenario: Scenario, seed: int) -> CourseReviews:
    """A course with a teacher grade for every submission. Students are `u0`, `u1`...; their work is `s0`, `s1`...

    The strategic students are the first ones. Honest reviewers differ in both bias and noise.
    """
    rng, size = np.random.default_rng(seed), scenario.students
    ability, bias, noise_sd = rng.normal(0, 10, size), rng.normal(0, 6, size), 9 * rng.lognormal(0, 0.3, size)
    strategic = np.arange(size) < scenario.strategic_students
    students, works = [f"u{n}" for n in range(size)], [f"s{n}" for n in range(size)]
    reviews: list[Review] = []
    grades: list[TeacherGrade] = []
    submissions: list[Submission] = []
    for number in range(scenario.assignments):
        name = f"a{number}"
        quality = scenario.level + rng.normal(0, 3) + ability + rng.normal(0, 10, size)
        # Peers share a blind spot for each submission, and the teacher is not perfectly steady either.
        seen = quality + scenario.generosity + rng.normal(0, 4, size)
        truth = (quality + rng.normal(0, 4, size)).clip(0, 100).round().tolist()
        grader, author = _allocate(scenario, strategic, rng)
        honest = seen[author] + bias[grader] + rng.normal(0, noise_sd[grader])
        scores = _rounded(_apply_strategy(scenario.strategy, honest, strategic, grader, author), scenario.step)
        reviews += [Review(name, works[a], students[g], s) for g, a, s in zip(grader, author, scores, strict=True)]
        if scenario.self_assessments:
            own = seen + 5 + rng.normal(0, noise_sd) + 100 * strategic * (scenario.strategy == "self-inflation")
            own_scores = _rounded(own, scenario.step)
            reviews += [Review(name, *row, is_self=True) for row in zip(works, students, own_scores, strict=True)]
        grades += [TeacherGrade(name, work, score) for work, score in zip(works, truth, strict=True)]
        submissions += [Submission(name, work, (student,)) for work, student in zip(works, students, strict=True)]
    return CourseReviews(reviews, grades, submissions)


def with_teacher_grades(course: CourseReviews, count: int) -> CourseReviews:
    """Keep this many teacher grades, evenly spaced and never the first student's first."""
    kept = np.linspace(1, len(course.teacher_grades) - 1, count).astype(int).tolist()
    return replace(course, teacher_grades=[course.teacher_grades[index] for index in kept])


def _allocate(scenario: Scenario, strategic: Flags, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Everyone reviews the next few round a shuffled circle. Friends also arrange to review each other."""
    size = scenario.students
    circle = rng.permutation(size)
    pairs = np.concatenate([circle * size + np.roll(circle, -step) for step in range(1, scenario.reviews_each + 1)])
    if scenario.strategy == "friends":
        friends = np.flatnonzero(strategic)
        pairs = np.union1d(pairs, friends * size + (friends ^ 1))
    return pairs // size, pairs % size


def _apply_strategy(strategy: str | None, honest: Floats, strategic: Flags, grader: Ints, author: Ints) -> Floats:
    if strategy == "friends":
        return np.where(strategic[grader] & (author == grader ^ 1), 100, honest)
    change = {"rivals": -30, "blind zeros": -1000, "blind full marks": 1000}.get(strategy or "", 0)
    return np.where(strategic[grader], honest + change, honest)


def _rounded(scores: Floats, step: float) -> list[float]:
    rounded: list[float] = ((scores / step).round() * step).clip(0, 100).tolist()
    return rounded
