"""Classes drawn from public logs, each cut into a past that methods see and a future that they must predict."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engines.common.arrays import Flags, Ints
from engines.practice.arrays import positions_in_run, starts_run
from engines.practice.history import History
from engines.practice.records import Course
from lti_tool.features.practice import files

HORIZON = 10
DRAWS = {30: 12, 100: 6}


@dataclass(frozen=True)
class Split:
    course: Course
    past: History
    student: Ints
    """With the next two, the first tries after the cut."""
    problem: Ints
    right: Flags
    soon: Flags
    """Among the student's next ten."""


def load(folder: Path) -> Course:
    attempts, problems = (next(folder.glob(f"{name}.csv*")) for name in ("attempts", "problems"))
    return files.as_course(files.read_log(attempts), files.read_problems(problems)[0])[0]


def data_sets(data: Path, with_failures: bool) -> dict[str, Course]:
    courses = {folder.name: load(folder) for folder in sorted(data.iterdir()) if folder.is_dir()}
    return {name: each for name, each in courses.items() if (each.tries.score < 1).any() == with_failures}


def history_of(course: Course) -> History:
    return History(course.tries, len(course.students), len(course.problems))


def with_students(course: Course, students: Ints) -> Course:
    """The course with just these students, given in ascending order."""
    tries = course.tries.where(np.isin(course.tries.student, students))
    tries = replace(tries, student=np.searchsorted(students, tries.student))
    return replace(course, students=[course.students[each] for each in students], tries=tries)


def splits(course: Course, size: int, draws: int | None = None) -> Iterator[Split]:
    """Where tries can fail, each student is cut at a random point. A log of free choices is cut at one time for all."""
    whole = history_of(course)
    answers, counts = whole.answers, whole.answer_counts
    for draw in range(draws or DRAWS[size]):
        rng = np.random.default_rng([size, draw])
        if whole.right.all():
            cuts = np.full(len(counts), np.quantile(answers.time, rng.uniform(0.4, 0.7)))
        else:
            kept = (counts * rng.uniform(0.2, 0.9, len(counts))).astype(np.int64).clip(1)
            cuts = answers.time[np.cumsum(counts) - counts + kept - 1]
        before = np.bincount(answers.student, answers.time <= cuts[answers.student])
        eligible = np.flatnonzero((before >= (5 if whole.right.all() else 2)) & (before < counts) & (counts >= 10))
        chosen = np.sort(rng.permutation(eligible)[:size])
        drawn = with_students(course, chosen)
        all_answers = history_of(drawn).answers
        later = all_answers.time > cuts[chosen][all_answers.student]
        student = all_answers.student[later]
        drawn = replace(drawn, tries=drawn.tries.where(drawn.tries.time <= cuts[chosen][drawn.tries.student]))
        soon = positions_in_run(starts_run(student)) < HORIZON
        yield Split(drawn, history_of(drawn), student, all_answers.problem[later], all_answers.right[later], soon)
