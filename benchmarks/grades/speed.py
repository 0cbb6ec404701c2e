"""Time and memory, from a class to a very large course: python -m benchmarks.grades.speed"""

import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path

from benchmarks.grades.simulation import Scenario, simulate, with_teacher_grades
from benchmarks.measure import Cost, in_fresh_process, measure, print_table
from engines.grades import engine
from engines.grades.records import CourseReviews
from lti_tool.core.spreadsheets import write_table

SIZES = (150, 15_500, 155_000)


def course_of(learners: int) -> CourseReviews:
    scenario = Scenario(students=learners, assignments=1, self_assessments=False)
    return with_teacher_grades(simulate(scenario, 0), min(500, learners // 5))


def engine_cost(learners: int, method: str) -> Cost:
    course = course_of(learners)
    engine.grade(course_of(30), method)  # Imports are not what is being timed.
    return measure(lambda: engine.grade(course, method), repeats=3 if method == "auto" else 1)


def write_files(learners: int, folder: Path) -> None:
    course = course_of(learners)
    tables = {"reviews": (course.reviews, "grader"), "teacher": (course.teacher_grades, "marker")}
    for name, (records, person) in tables.items():
        columns = {
            field: list(map(attrgetter(field), records)) for field in ("assignment", "submission", person, "score")
        }
        write_table(folder / f"{name}.csv", {**columns, "max_score": [100] * len(records)})


def command_cost(folder: Path) -> Cost:
    """The whole command in a process of its own, from start-up to the written file."""
    files: list[str | Path] = [folder / "reviews.csv", "--teacher", folder / "teacher.csv", "-o", folder / "grades.csv"]
    cost = measure(lambda: subprocess.run([Path(sys.executable).with_name("courselens"), "grades", *files], check=True))
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return replace(cost, cpu_seconds=usage.ru_utime + usage.ru_stime, peak_mb=usage.ru_maxrss / 1024)


def main() -> None:
    def row(learners: int, what: str, cost: Cost) -> list[object]:
        return [f"{learners:,}", what, cost.seconds, cost.cpu_seconds, round(cost.peak_mb)]

    def rows() -> Iterator[list[object]]:
        for learners in SIZES:
            for method in ("auto", "gat-siroan"):
                yield row(learners, f"`{method}`", in_fresh_process(partial(engine_cost, learners, method)))
            with tempfile.TemporaryDirectory() as folder:
                write_files(learners, Path(folder))
                yield row(learners, "the command", in_fresh_process(partial(command_cost, Path(folder))))

    print_table(["Learners", "What", "Seconds", "CPU seconds", "Peak MB"], rows())


if __name__ == "__main__":
    main()
