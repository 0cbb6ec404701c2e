"""Auto against knowledge tracing, and the whole command at scale: python -m benchmarks.practice.speed DATA"""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import Cost, data_folder, in_fresh_process, measure, print_table
from benchmarks.practice.classes import Split, data_sets, splits
from benchmarks.practice.simulation import simulate
from lti_tool.cli.practice import practice
from lti_tool.core.spreadsheets import write_table

SIZES = ((300, 200), (5_000, 5_000), (50_000, 5_000))


def against_tracing(data: Path) -> Iterator[list[object]]:
    # Imported here so that the processes whose memory is measured never load torch.
    from benchmarks.practice import rivals
    from benchmarks.practice.knowledge_tracing import knowledge_tracing

    def seconds(work: Callable[[Split], object], drawn: list[Split]) -> float:
        return float(np.mean([measure(partial(work, split), repeats=2).cpu_seconds for split in drawn]))

    for name, course in data_sets(data, with_failures=True).items():
        for size in (30, 100, len(course.students)):
            drawn = list(splits(course, size, draws=3 if size <= 100 else 1))
            ours, theirs = seconds(rivals.ours, drawn), seconds(knowledge_tracing, drawn)
            lists = seconds(partial(rivals.our_lists, top=10), drawn)
            yield [f"{name}, {len(drawn[0].course.students):,}", ours, theirs, f"{theirs / ours:.0f}", lists]


def write_course(folder: Path, students: int, problem_count: int) -> int:
    course = simulate(students, problem_count)
    tries, problems = course.tries, course.problems
    ids = [each.id for each in problems]
    log = {"student": np.array(course.students)[tries.student], "problem": np.array(ids)[tries.problem]}
    write_table(
        folder / "attempts.csv", log | {"time": (1000 * tries.time).astype("datetime64[ms]"), "score": tries.score}
    )
    details = {name: [getattr(each, name) for each in problems] for name in ("title", "text", "difficulty", "activity")}
    write_table(
        folder / "problems.csv", {"problem": ids, "tags": [";".join(each.tags) for each in problems], **details}
    )
    return len(tries)


def run_command(folder: Path) -> Cost:
    inputs = folder / "attempts.csv", folder / "problems.csv"
    return measure(lambda: practice(*inputs, mastery=folder / "mastery.csv", output=folder / "lists.csv"))


def at_scale() -> Iterator[list[object]]:
    for students, problems in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            tries = write_course(Path(folder), students, problems)
            cost = in_fresh_process(partial(run_command, Path(folder)))
        sizes = (f"{each:,}" for each in (students, problems, tries))
        yield [*sizes, f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", f"{cost.peak_mb:,.0f}"]


def main() -> None:
    data = data_folder(__doc__)
    print_table(["Students", "Problems", "Tries", "Seconds", "CPU seconds", "Peak MB"], at_scale())
    print()
    print_table(["CPU seconds", "auto", "Knowledge tracing", "Ratio", "auto with every list"], against_tracing(data))


if __name__ == "__main__":
    main()
