"""Every page, download, job and command, at three class sizes: python -m benchmarks.tool.timings [STUDENTS...]"""

import gc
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
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Annotated

import typer
from sqlalchemy import select, update

from benchmarks.measure import Cost, in_fresh_process, print_table
from benchmarks.tool.course_files import write_course_files
from benchmarks.tool.pages import Visitor
from benchmarks.tool.term import Term, make_class_chinese
from benchmarks.tool.tour import Tour, touring
from engines.text.folder import data_dir
from lti_tool.app.processes import courselens, tune_garbage_collector
from lti_tool.core import migrations
from lti_tool.core.database import db
from lti_tool.features.grades.models import Entry, Publication, grading_of
from lti_tool.features.grades.stored_outlines import store_outlines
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
    "platform details": "platform details",
    "platform moodle-plugin": "platform moodle-plugin",
    "platform disable": "platform disable 1 grades",
    "platform enable": "platform enable 1 grades",
    "platform rotate-key": "platform rotate-key",
    "privacy export": "privacy export 1 {student} -o {name}.json",
    "privacy erase": "privacy erase 1 {student} --yes",
    "privacy erase-course": "privacy erase-course 1 --yes",
    "platform remove": "platform remove 2 --yes",
    "rotate-secret": "rotate-secret",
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


def pages(term: Term, in_chinese: bool = False) -> Figures:
    """Each address is timed after a first request has compiled its template, and the slowest of each kind again."""
    # The sample LMS and the engines share this process. A web server's collector would not have to go through them.
    gc.collect()
    tune_garbage_collector()
    tour, routes = term.tour, set()
    kinds = defaultdict[str, list[tuple[float, str, Visitor]]](list)
    for browser, others in ((tour.student, term.students_pages), (tour.teacher, term.teachers_pages)):
        visitor = Visitor(tour.app, browser.cookie_header)
        for page in visitor.crawl(tour.home, others, _TELL_APART):
            kind = "download" if page.is_download else "page"
            name = f"{page.route.partition('.')[0]}: {kind}" if browser is tour.teacher else f"students: {kind}"
            name = f"in Chinese: {kind}" if in_chinese else name
            kinds[name].append((visitor.cost(page.url).cpu_seconds, page.url, visitor))
            routes.add(page.route)
    for name, timed in kinds.items():
        visitors = {url: visitor for _seconds, url, visitor in sorted(timed, key=itemgetter(0))[-_RETIMED:]}
        costs = {url: visitor.cost(url, 5) for url, visitor in visitors.items()}
        url = max(costs, key=lambda each: costs[each].cpu_seconds)
        peak_mb, queries = visitors[url].memory_and_queries(url)
        slowest = (f"{each.removeprefix(tour.home)} {1000 * cost.cpu_seconds:.0f} ms" for each, cost in costs.items())
        _note(f"Slowest of {len(timed)}, {name}: {', '.join(slowest)}")
        yield f"Request, {name}", f"{1000 * costs[url].cpu_seconds:.0f} ms, +{peak_mb:.0f} MB, {queries} queries"
    readable = (each for each in tour.app.url_map.iter_rules() if "GET" in (each.methods or ()))
    _note(f"Not reached: {sorted({each.endpoint for each in readable if 'course_id' in each.arguments} - routes)}")


def uploads(term: Term) -> Figures:
    for feature, seconds in term.upload_seconds.items():
        yield f"Request, {feature}: upload", f"{1000 * seconds:.0f} ms"


def before_the_job(term: Term) -> Figures:
    """The grades page at its worst: every student's row has changed, and no job has outlined them yet."""
    visitor, home = Visitor(term.tour.app, term.tour.teacher.cookie_header), term.tour.home
    url = f"{home}grades/{db.scalar(select(Publication.activity_id))}"
    db.execute(update(Entry).values(seen=Entry.seen))
    db.commit()
    yield "Request, grades: page before its job", f"{1000 * visitor.cost(url, 5).cpu_seconds:.0f} ms"
    store_outlines(grading_of(term.course_id))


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
        # No worker is running, which the doctor rightly counts as a fault.
        if done.returncode and (name != "doctor" or done.stderr):
            raise RuntimeError(f"{name}: {done.stderr}")
        cost = Cost(*json.loads(done.stdout))
        yield f"Command, {name}", f"{cost.cpu_seconds:.2f} s, {cost.peak_mb:.0f} MB"


def forget_vectors() -> None:
    """So that every text is new to the encoder."""
    for path in data_dir().glob("encoder/vectors.sqlite*"):
        path.unlink()


def _note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _figures(tour: Tour, folder: Path, scope: Scope, chinese: bool) -> Figures:
    write_course_files(tour, folder)
    term = Term(tour, folder)
    yield from chain(pages(term), before_the_job(term), uploads(term))
    if chinese:
        make_class_chinese()
        yield from pages(term, in_chinese=True)
    if scope == Scope.PAGES:
        return
    term.end()
    if scope == Scope.COMPARISONS:
        term.compare_methods()
    term.add_material()
    term.resume_on_canvas()
    yield from chain(jobs(tour), commands(tour, folder))


def column(students: int, folder: Path, scope: Scope, chinese: bool = False) -> dict[str, str]:
    listener = listen()
    chosen = {"url": f"http://localhost:{listener.getsockname()[1]}", "secret_key": secrets.token_hex(32)}
    chosen |= {"database_url": f"sqlite:///{folder}/{secrets.token_hex(4)}.db", "broker_url": "memory://"}
    chosen |= {"requests_per_minute": "1000000"}
    os.environ.update({f"COURSELENS_{name.upper()}": value for name, value in chosen.items()})
    migrations.upgrade()
    tune_garbage_collector()
    _note(f"{students:,} students")
    figures = {}
    with touring(students, listener) as tour:
        for name, figure in _figures(tour, folder, scope, chinese):
            _note(f"{name}: {figure}")
            figures[name] = figure
    return figures


def main(
    students: Annotated[list[int] | None, typer.Argument()] = None, scope: Scope = Scope.USUAL, chinese: bool = False
) -> None:
    """Times are CPU time. With --chinese, the pages are timed again for a class that has Chinese names and reads it."""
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
