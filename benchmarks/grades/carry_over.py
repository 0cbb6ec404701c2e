"""How one assignment's teacher grades serve the course's others: python -m benchmarks.grades.carry_over DATA"""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.grades.trials import read_sets
from benchmarks.measure import data_folder, print_table
from engines.grades import two_stage
from engines.grades.arrays import CourseArrays

MARKS, DRAWS, LARGE = 5, 10, 0.1


def unmarked_assignments(course: CourseArrays) -> Iterator[list[float]]:
    """The shift that each got, the shift that it needed, and its mean squared error without and with the shift."""
    plain = two_stage.fit(course.with_labels(np.zeros(course.size, dtype=bool))).grades()
    graded, rng = np.unique(course.assignment[course.labelled]), np.random.default_rng(0)
    for marked in graded.repeat(DRAWS):
        shown = rng.permutation(np.flatnonzero(course.labelled & (course.assignment == marked)))[:MARKS]
        grades = two_stage.fit(course.with_labels(np.isin(np.arange(course.size), shown))).grades()
        needed, given = course.teacher_mean - plain, grades - plain
        for other in graded[graded != marked]:
            own = course.labelled & (course.assignment == other)
            yield [each[own].mean() for each in (given, needed, needed**2, (needed - given) ** 2)]


def row(name: str, courses: Sequence[CourseArrays]) -> list[object]:
    given, needed, before, after = np.array([each for course in courses for each in unmarked_assignments(course)]).T
    large = np.abs(given) >= LARGE
    shifts = (f"{100 * (np.sign(given) * each)[large].mean():.1f}" if large.any() else "" for each in (given, needed))
    return [name, *(f"{100 * np.sqrt(each.mean()):.1f}" for each in (before, after)), int(large.sum()), *shifts]


def main() -> None:
    sets = read_sets(data_folder(__doc__))
    rows = (row(name, courses) for name, courses in sets.items() if len(courses[0].assignments) > 1)
    print_table(["Set", "Error without", "Error with", "Large shifts", "Their size", "Size needed"], rows)


if __name__ == "__main__":
    main()
