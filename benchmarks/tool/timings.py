"""Every feature through every interface: python -m benchmarks.tool.timings [STUDENTS...]"""

import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sqlalchemy import event, select

from benchmarks.measure import Cost, in_fresh_process, measure, print_table
from benchmarks.tool.tour import Tour, touring
from lti_tool import migrations
from lti_tool.comments.tables import Answer
from lti_tool.concepts.tables import Reading
from lti_tool.database import db, engine
from lti_tool.demo.server import listen
from lti_tool.grades.tables import StoredReview
from lti_tool.practice.tables import Attempt, Question
from lti_tool.processes import collect_garbage_seldom, courselens
from lti_tool.tables import write_table

SIZES = (30, 300, 3000)
Figures = Iterator[tuple[str, str]]


def pages(tour: Tour) -> Figures:
    """For each feature its slowest page, and the most queries that any of its pages makes."""
    statements: list[object] = []
    event.listen(engine(), "before_cursor_execute", lambda *details: statements.append(None))
    results = defaultdict(list)
    for browser in (tour.teacher, tour.student):
        for name, url in tour.pages(browser).items():
            statements.clear()
            cost = measure(partial(browser.open, url), repeats=2)
            kind = (
                "download" if "." in url.rpartition("/")[2] else "page" if browser is tour.teacher else "student page"
            )
            results[name.partition(".")[0], kind].append((cost.seconds, len(statements) // 2))
    for (feature, kind), costs in results.items():
        slowest, queries = map(max, zip(*costs, strict=True))
        yield f"{feature}: slowest {kind}", f"{1000 * slowest:.0f} ms, {queries} queries"


def command_inputs(folder: Path) -> dict[str, list[str]]:
    """The course as files, and each command's arguments."""

    def saved(name: str, headings: str, rows: list[tuple[object, ...]]) -> str:
        write_table(folder / name, dict(zip(headings.split(), map(list, zip(*rows, strict=True)), strict=True)))
        return str(folder / name)

    stored = db.scalars(select(StoredReview))
    reviews = [(each.activity_id, each.submission, each.reviewer_id, each.percent, 100) for each in stored]
    tries = [(each.student_id, *one[:3]) for each in db.scalars(select(Attempt)) for one in each.tries]
    problems = {each.key: each.problem.text for each in db.scalars(select(Question))}
    readings = db.execute(select(Reading.id, Reading.position, Reading.text).where(Reading.characters > 0))
    return {
        "grades": [saved("reviews.csv", "assignment submission grader score max_score", list(reviews))],
        "practice": [
            saved("attempts.csv", "student problem time score", tries),
            *("--problems", saved("problems.csv", "problem text", list(problems.items()))),
        ],
        "concepts": [saved("documents.csv", "document position text", list(map(tuple, readings)))],
        "comments": [saved("comments.csv", "text", [(text,) for text in db.scalars(select(Answer.text))])],
    }


def command_cost(*words: str) -> Cost:
    """Taken in a fresh process, since a child's peak memory starts at its parent's."""
    started, child = time.perf_counter(), subprocess.Popen(courselens(*words), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"courselens {words[0]} failed")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def one_size(students: int, folder: Path) -> tuple[dict[str, str], dict[str, list[str]]]:
    listener = listen()
    chosen = {"url": f"http://localhost:{listener.getsockname()[1]}", "secret_key": secrets.token_hex(32)}
    chosen |= {"database_url": f"sqlite:///{folder}/courselens.db", "broker_url": "memory://"}
    os.environ.update({f"COURSELENS_{name.upper()}": value for name, value in chosen.items()})
    migrations.upgrade()
    collect_garbage_seldom()
    with touring(students, listener) as tour:
        figures = {f"{kind.replace('.', ': job ')}": f"{cost.seconds:.2f} s" for kind, cost in tour.jobs.items()}
        figures |= dict(pages(tour))
    figures["whole process: peak memory"] = f"{measure(int).peak_mb:.0f} MB"
    return figures, command_inputs(folder)


def main(sizes: list[int]) -> None:
    columns = []
    for students in sizes:
        with tempfile.TemporaryDirectory() as folder:
            figures, commands = in_fresh_process(partial(one_size, students, Path(folder)))
            for name, words in commands.items():
                cost = in_fresh_process(partial(command_cost, name, *words, "-o", f"{folder}/out.csv"))
                figures[f"{name}: command"] = f"{cost.seconds:.2f} s, {cost.peak_mb:.0f} MB"
        columns.append(figures)
    names = sorted({name for column in columns for name in column})
    rows = ([name, *(column.get(name, "–") for column in columns)] for name in names)
    print_table(["", *(f"{students:,} students" for students in sizes)], rows)
    print(f"\n`courselens --help`: {in_fresh_process(partial(command_cost, '--help')).seconds:.2f} s")


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or list(SIZES))
