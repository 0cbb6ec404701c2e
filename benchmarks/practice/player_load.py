"""A class that practises at once, on loopback: python -m benchmarks.practice.player_load

The tool, its workers, the sample Moodle and the students all share this machine.
"""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from random import Random

import numpy as np
import typer

from benchmarks.measure import print_table
from benchmarks.practice.large_bank import Student, practising_class
from engines.practice.rounds import LENGTH
from lti_tool.jobs.freshness import FRESH

MEDIAN_THINKING_SECONDS = 15


class Sitting:
    """Only what happens once everyone has arrived is timed."""

    def __init__(self, arrival_seconds: float, seconds: float) -> None:
        self._arrival_seconds, self._full_at = arrival_seconds, time.perf_counter() + arrival_seconds
        self._ends_at, self._students = self._full_at + seconds, list[Student]()
        self.waits = defaultdict[str, list[float]](list)

    def attend(self, seed: int, launch: str) -> None:
        random = Random(seed)
        time.sleep(random.uniform(0, self._arrival_seconds))
        student = Student(launch, seed)
        self._students.append(student)
        student.start_round()
        # Otherwise the whole class would end its rounds together.
        for _ in range(random.randrange(LENGTH)):
            student.take(student.browser.open(*student.prepare_answer()))
        while self._wait(random.lognormvariate(math.log(MEDIAN_THINKING_SECONDS), 0.5)):
            if not student.has_question:
                with self._timing("Starting a round"):
                    student.start_round()
                continue
            request = student.prepare_answer()
            with self._timing("Answer to feedback and next question"):
                student.take(student.browser.open(*request))
            if not student.has_question:
                with self._timing("A round's summary"):
                    student.open_summary()

    def age_readings(self, students: int) -> None:
        """In a long sitting each student's quizzes are read again every ten minutes, and a fit follows."""
        random = Random(0)
        while self._wait(FRESH.total_seconds() / students):
            if self._students:
                random.choice(self._students).ask_for_reading()

    def _wait(self, seconds: float) -> bool:
        """Whether the sitting goes on afterwards."""
        time.sleep(max(0, min(seconds, self._ends_at - time.perf_counter())))
        return time.perf_counter() < self._ends_at

    @contextmanager
    def _timing(self, step: str) -> Iterator[None]:
        begun = time.perf_counter()
        yield
        if begun >= self._full_at:
            self.waits[step].append(1000 * (time.perf_counter() - begun))


def main(students: int = 500, seconds: int = 180, database_url: str = "", broker_url: str = "") -> None:
    """A database and a broker must be empty. Any request that fails ends the run with its error."""
    with practising_class(students, database_url, broker_url) as launches, ThreadPoolExecutor(students + 1) as pool:
        sitting = Sitting(students / 6, seconds)
        running = [pool.submit(sitting.attend, *each) for each in enumerate(launches)]
        for each in (*running, pool.submit(sitting.age_readings, students)):
            each.result()
    rows = (
        (
            step,
            len(waits),
            *np.percentile(waits, (50, 95, 99)).round().astype(int),
            f"{np.mean(np.less(waits, 100)):.1%}",
        )
        for step, waits in sorted(sitting.waits.items())
    )
    print_table(("Step", "Requests", "Median ms", "95% ms", "99% ms", "Within 100 ms"), rows)


if __name__ == "__main__":
    typer.run(main)
