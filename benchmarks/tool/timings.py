"""Every page, download, job and command, at three class sizes: python -m benchmarks.tool.timings [STUDENTS...]"""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.measure import Cost, in_fresh_process, print_table
from benchmarks.tool.course_files import write_course_files
from benchmarks.tool.pages import Page, Visitor
from benchmarks.tool.term import Term, make_class_chinese
from benchmarks.tool.tour import Tour, touring
from engines.text.folder import data_dir
from lti_tool.app.processes import courselens, tune_garbage_collector
from lti_tool.core import migrations
from lti_tool.jobs.queueing import KINDS
from sample_lms.server import listen
from sample_lms.synthetic.course import SMALLEST_CLASS

SIZES = (30, 300, 3000)
COMMANDS = {
    "grades": "grades reviews.csv -o out.csv",
    "grades --feedback": "grades reviews.csv --feedback -o out.csv",
    "practice": "practice attempts.csv --problems problems.csv -o out.csv",
    "concepts": "concepts documents.csv -o out.csv",
    "comments": "comments comments.csv -o out.csv",
    "comments --report": "comments comments.csv --report out.docx",
    "--help": "--help",
    "health": "health",
    "migrate": "migrate",
    "doctor": "doctor",
    "courses": "courses",
    "jobs": "jobs",
    "platform list": "platform list",
    "privacy export": "privacy export 1 {student} -o {name}.json",
    "privacy erase": "privacy erase 1 {student} --yes",
    "privacy erase-course": "privacy erase-course 1 --yes",
}
"""Those that destroy come last."""
_TELL_APART = ("sheet", "suffix", "show", "sort", "q", "accuracy")
"""A route is timed for each value of these. Of its searches, students, concepts and questions, one stands for all."""
_RETIMED = 3
Figures = Iterator[tuple[str, str]]


class Scope(StrEnum):
    PAGES = "pages"
    USUAL = "usual"
    """Jobs and commands too."""
    COMPARISONS = "comparisons"
    """Also the jobs that train the published methods."""


def pages(term: Term, chinese: bool) -> Figures:
    """Each address is timed after a first request has compiled its template, and the slowest of each kind again."""
    tour, routes = term.tour, set()
    kinds = defaultdict[str, list[tuple[float, Page]]](list)
    visitors = {}
    if chinese:
        make_class_chinese()
    for browser, others in ((tour.student, term.students_pages), (tour.teacher, term.teachers_pages)):
        visitor = Visitor(tour.app, browser.cookie_header)
        for page in visitor.crawl(tour.home, others, _TELL_APART):
            kind = "download" if page.is_download else "page"
            name = f"{page.route.partition('.')[0]}: {kind}" if browser is tour.teacher else f"students: {kind}"
            kinds[name].append((visitor.cost(page.url).cpu_seconds, page))
            visitors[name] = visitor
            routes.add(page.route)
    for name, timed in kinds.items():
        costs = {page.url: visitors[name].cost(page.url, 5) for _seconds, page in sorted(timed)[-_RETIMED:]}
        url = max(costs, key=lambda each: costs[each].cpu_seconds)
        peak_mb, queries = visitors[name].memory_and_queries(url)
        _note(f"Slowest of {len(timed)}, {name}: {url.removeprefix(tour.home)} ({costs[url].seconds:.3f} s elapsed)")
        yield f"Request, {name}", f"{1000 * costs[url].cpu_seconds:.0f} ms, +{peak_mb:.0f} MB, {queries} queries"
    for feature, seconds in term.upload_seconds.items():
        yield f"Request, {feature}: upload", f"{1000 * seconds:.0f} ms"
    readable = (each for each in tour.app.url_map.iter_rules() if "GET" in (each.methods or ()))
    _note(f"Not reached: {sorted({each.endpoint for each in readable if 'course_id' in each.arguments} - routes)}")


def jobs(tour: Tour) -> Figures:
    for kind, cost in tour.jobs.items():
        requests = f", {cost.requests} requests" if cost.requests else ""
        yield f"Job, {kind}", f"{cost.cpu_seconds:.2f} s, +{max(0, cost.added_mb):.0f} MB{requests}"
    _note(f"Jobs not run: {sorted(KINDS.keys() - tour.jobs.keys())}")


def commands(tour: Tour, folder: Path) -> Figures:
    launcher = [sys.executable, str(Path(__file__).with_name("command_cost.py"))]
    for name, line in COMMANDS.items():
        forget_vectors()
        words = line.format(student=tour.school.courses[0].students[0].id, name=secrets.token_hex(4)).split()
        done = subprocess.run([*launcher, *courselens(*words)], capture_output=True, text=True, cwd=folder)
        if done.returncode:
            raise RuntimeError(f"{name}: {done.stderr}")
        cost = Cost(*json.loads(done.stdout))
        yield f"Command, {name}", f"{cost.cpu_seconds:.2f} s, {cost.peak_mb:.0f} MB"


def forget_vectors() -> None:
    """So that every text is new to the encoder."""
    for path in data_dir().glob("encoder/vectors.sqlite*"):
        path.unlink()


def _note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def column(students: int, folder: Path, scope: Scope, chinese: bool = False) -> dict[str, str]:
    listener = listen()
    chosen = {"url": f"http://localhost:{listener.getsockname()[1]}", "secret_key": secrets.token_hex(32)}
    chosen |= {"database_url": f"sqlite:///{folder}/{secrets.token_hex(4)}.db", "broker_url": "memory://"}
    chosen |= {"requests_per_minute": "1000000"}
    os.environ.update({f"COURSELENS_{name.upper()}": value for name, value in chosen.items()})
    migrations.upgrade()
    tune_garbage_collector()
    _note(f"{students:,} students")
    with touring(students, listener) as tour:
        write_course_files(tour, folder)
        term = Term(tour, folder)
        figures = dict(pages(term, chinese))
        if scope == Scope.PAGES:
            return figures
        term.end()
        if scope == Scope.COMPARISONS:
            term.compare_methods()
        return figures | dict(jobs(tour)) | dict(commands(tour, folder))


def main(
    students: Annotated[list[int] | None, typer.Argument()] = None, scope: Scope = Scope.USUAL, chinese: bool = False
) -> None:
    """Times are CPU time. With --chinese, everyone has a Chinese name and reads Chinese."""
    sizes, columns = students or list(SIZES), []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["COURSELENS_DATA_DIR"] = folder
        if scope != Scope.PAGES:
            # The encoder is converted once for each installation, which is no part of any job's time.
            in_fresh_process(partial(column, SMALLEST_CLASS, Path(folder), Scope.PAGES))
        for size in sizes:
            forget_vectors()
            columns.append(in_fresh_process(partial(column, size, Path(folder), scope, chinese)))
    names = sorted({name for each in columns for name in each})
    rows = ([name, *(each.get(name, "–") for each in columns)] for name in names)
    print_table(["", *(f"{size:,} students" for size in sizes)], rows)


if __name__ == "__main__":
    typer.run(main)
