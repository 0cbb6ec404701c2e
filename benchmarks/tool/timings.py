"""Every feature through every interface: python -m benchmarks.tool.timings [STUDENTS...]"""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import tracemalloc
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sqlalchemy import event, select

from benchmarks.measure import Cost, in_fresh_process, measure, print_table
from benchmarks.tool.tour import Tour, touring
from engines.text.folder import data_dir
from lti_tool.app.processes import courselens, tune_garbage_collector
from lti_tool.core import migrations
from lti_tool.core.database import db, engine
from lti_tool.core.spreadsheets import write_table
from lti_tool.features.comments.models import SurveyAnswer
from lti_tool.features.concepts.models import CourseDocument
from lti_tool.features.grades.models import StoredReview
from lti_tool.features.practice.models import Attempt, Question
from sample_lms.server import listen
from sample_lms.synthetic.course import SMALLEST_CLASS

SIZES = (30, 300, 3000)
Figures = Iterator[tuple[str, str]]


def pages(tour: Tour) -> Figures:
    """For each feature its slowest page, and the most queries and memory that any of its pages takes."""
    statements: list[object] = []
    event.listen(engine(), "before_cursor_execute", lambda *details: statements.append(None))
    results, client = defaultdict(list), tour.app.test_client(use_cookies=False)
    for browser in (tour.teacher, tour.student):
        for name, url in tour.pages(browser).items():
            # Not through the test server, whose buffers would be counted.
            get = partial(client.get, url, headers={"Cookie": browser.cookie_header}, follow_redirects=True)
            seconds = measure(get, repeats=3).seconds
            statements.clear()
            tracemalloc.start()
            if get().status_code != 200:
                raise RuntimeError(f"{name} failed")
            peak_mb = tracemalloc.get_traced_memory()[1] / 2**20
            tracemalloc.stop()
            kind = (
                "download" if "." in url.rpartition("/")[2] else "page" if browser is tour.teacher else "student page"
            )
            results[name.partition(".")[0], kind].append((seconds, peak_mb, len(statements)))
    for (feature, kind), costs in results.items():
        slowest, peak_mb, queries = map(max, zip(*costs, strict=True))
        yield f"{feature}: slowest {kind}", f"{1000 * slowest:.0f} ms, +{peak_mb:.1f} MB, {queries} queries"


def command_inputs(folder: Path) -> dict[str, list[str]]:
    """The course as files, and each command's arguments."""

    def saved(name: str, headings: str, rows: list[tuple[object, ...]]) -> str:
        write_table(folder / name, dict(zip(headings.split(), map(list, zip(*rows, strict=True)), strict=True)))
        return str(folder / name)

    stored = db.scalars(select(StoredReview))
    reviews = [(each.activity_id, each.submission, each.reviewer_id, each.percent, 100) for each in stored]
    tries = [(each.student_id, *one[:3]) for each in db.scalars(select(Attempt)) for one in each.tries]
    problems = {each.key: each.problem.text for each in db.scalars(select(Question))}
    readings = db.execute(
        select(CourseDocument.id, CourseDocument.position, CourseDocument.text).where(CourseDocument.characters > 0)
    )
    return {
        "grades": [saved("reviews.csv", "assignment submission grader score max_score", list(reviews))],
        "practice": [
            saved("attempts.csv", "student problem time score", tries),
            *("--problems", saved("problems.csv", "problem text", list(problems.items()))),
        ],
        "concepts": [saved("documents.csv", "document position text", list(map(tuple, readings)))],
        "comments": [saved("comments.csv", "text", [(text,) for text in db.scalars(select(SurveyAnswer.text))])],
    }


def command_cost(*words: str) -> Cost:
    launcher = [sys.executable, "-m", "benchmarks.tool.command_cost", *courselens(*words)]
    done = subprocess.run(launcher, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Cost(*json.loads(done.stdout))


def forget_vectors() -> None:
    """So that every text is new to the encoder."""
    for path in data_dir().glob("encoder/vectors.sqlite*"):
        path.unlink()


def one_size(students: int, folder: Path) -> tuple[dict[str, str], dict[str, list[str]]]:
    listener = listen()
    chosen = {"url": f"http://localhost:{listener.getsockname()[1]}", "secret_key": secrets.token_hex(32)}
    chosen |= {"database_url": f"sqlite:///{folder}/{secrets.token_hex(4)}.db", "broker_url": "memory://"}
    os.environ.update({f"COURSELENS_{name.upper()}": value for name, value in chosen.items()})
    migrations.upgrade()
    tune_garbage_collector()
    figures = {}
    with touring(students, listener) as tour:
        for kind, cost in tour.jobs.items():
            requests = f", {cost.requests} requests" if cost.requests else ""
            figures[kind.replace(".", ": job ")] = f"{cost.seconds:.2f} s, +{max(0, cost.added_mb):.0f} MB{requests}"
        figures |= dict(pages(tour))
    return figures, command_inputs(folder)


def column(students: int, folder: Path) -> dict[str, str]:
    forget_vectors()
    figures, commands = in_fresh_process(partial(one_size, students, folder))
    for name, words in commands.items():
        forget_vectors()
        cost = command_cost(name, *words, "-o", f"{folder}/out.csv")
        figures[f"{name}: command"] = f"{cost.seconds:.2f} s, {cost.peak_mb:.0f} MB"
    return figures


def main(sizes: list[int]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["COURSELENS_DATA_DIR"] = folder
        # The encoder is converted once for each installation, which is no part of any feature's time.
        column(SMALLEST_CLASS, Path(folder))
        columns = [column(students, Path(folder)) for students in sizes]
    names = sorted({name for each in columns for name in each})
    rows = ([name, *(each.get(name, "–") for each in columns)] for name in names)
    print_table(["", *(f"{students:,} students" for students in sizes)], rows)
    print(f"\n`courselens --help`: {command_cost('--help').seconds:.2f} s")


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or list(SIZES))
