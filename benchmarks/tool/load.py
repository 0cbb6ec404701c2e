"""A university's load, on loopback: python -m benchmarks.tool.load DATABASE_URL BROKER_URL

Both must be empty and on this machine. Needs `wrk` and two cores.
"""

import os
import re
import secrets
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import typer
from sqlalchemy import func, insert, select, text, update

from benchmarks.measure import print_table
from benchmarks.tool.browser import Browser
from benchmarks.tool.growth import open_categories
from lti_tool.app.processes import courselens, started, wait_until_up, web_command
from lti_tool.core import migrations
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.question_banks.reader import read_bank
from lti_tool.features.grades import jobs as grades_jobs
from lti_tool.features.grades.models import Activity, Entry, Grading, StoredReview
from lti_tool.features.practice import jobs as practice_jobs
from lti_tool.features.practice.bank.exported import Export
from lti_tool.features.practice.bank.importing import store_exports
from lti_tool.features.practice.models import ProblemSource, StudentState
from lti_tool.jobs.models import Job, State
from sample_lms.moodle.running import running_moodle
from sample_lms.server import free_port
from sample_lms.synthetic.course import sample_school
from sample_lms.synthetic.question_export import sample_export
from sample_lms.tool_setup import connect_moodle

COURSES, CLASS_SIZE, HALL, HALL_SECONDS, QUEUED_COURSES = 500, 100, 500, 10, 120
Row = tuple[str, str]


def fill_database(like: Activity) -> list[int]:
    """Courses of a hundred students, each with a reviewed activity and a stored widget."""
    random, platform_id = np.random.default_rng(0), db.get_one(Course, like.course_id).platform_id
    plan = db.scalars(select(StudentState).where(StudentState.suggestion_count > 0).limit(1)).one()
    course_ids = []
    for number in range(COURSES):
        course = Course(platform_id=platform_id, context_id=f"load-{number}", lms_id="0", title=f"Course {number}")
        db.add(course)
        db.flush()
        activity = Activity(course_id=course.id, lms_id="1", details=like.details)
        db.add_all([activity, Grading(course_id=course.id)])
        people = [{"course_id": course.id, "lms_id": str(each), "role": "student"} for each in range(CLASS_SIZE)]
        ids = db.scalars(insert(Person).returning(Person.id), people).all()
        quality, ours = random.normal(70, 12, CLASS_SIZE), {"activity_id": activity.id}
        db.execute(insert(Entry), [{**ours, "student_id": each, "submission": str(each)} for each in ids])
        reviews = [
            {**ours, "lms_id": f"{place}-{step}", "submission": str(author), "reviewer_id": ids[place - step]}
            | {"percent": float(np.clip(quality[place] + random.normal(0, 10), 0, 100)), "weight": 1, "criteria": []}
            for place, author in enumerate(ids)
            for step in range(1, 5)
        ]
        db.execute(insert(StoredReview), reviews)
        db.execute(
            insert(StudentState),
            [{"course_id": course.id, "student_id": each, "content": plan.content} for each in ids],
        )
        course_ids.append(course.id)
    db.execute(text("ANALYZE"))
    db.commit()
    return course_ids


def wait_for_jobs(kind: str = "") -> None:
    unfinished = select(func.count()).where(Job.state.in_((State.QUEUED, State.RUNNING)), Job.kind.startswith(kind))
    while db.scalar(unfinished.where(Job.queue != "slow")):
        db.commit()
        time.sleep(0.2)
    if failed := db.scalar(select(Job).where(Job.state == State.FAILED)):
        raise RuntimeError(f"{failed.kind}: {failed.error}")
    db.remove()


def lecture_hall(launches: Sequence[str], busy: Callable[[], None]) -> Iterator[Row]:
    def arrive(place: int) -> float | None:
        due = begun + HALL_SECONDS * place / len(launches)
        time.sleep(max(0, due - time.perf_counter()))
        try:
            Browser().open(launches[place])
        except (OSError, RuntimeError):
            return None
        return time.perf_counter() - due

    busy()
    begun = time.perf_counter()
    with ThreadPoolExecutor(64) as pool:
        waits = list(pool.map(arrive, range(len(launches))))
    took, served = time.perf_counter() - begun, [wait for wait in waits if wait is not None]
    yield f"Errors among {len(waits)} launches in {HALL_SECONDS} s", str(len(waits) - len(served))
    yield "Wait for the first page: median, longest", f"{np.median(served):.1f} s, {max(served):.1f} s"
    yield "Last student served after", f"{took:.1f} s"


def requests_per_second(url: str, cookie: str = "") -> float:
    command = ["wrk", "-t1", "-c8", "-d3s", "-H", f"Cookie: {cookie}", url]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if "Non-2xx" in report:
        raise RuntimeError(f"{url} answered with errors")
    return float(re.findall(r"Requests/sec:\s*([\d.]+)", report)[0])


def widget_throughput(launch: str, course_id: int) -> Iterator[Row]:
    """The two take turns, since the machine's speed drifts."""
    student, port = Browser(), free_port()
    student.open(launch)
    wait_for_jobs()
    address = re.sub(r"(/courses/\d+/).*", r"\1practice/mine", student.url).replace("localhost", "127.0.0.1")
    if "Too easy" not in student.open(address):
        raise RuntimeError("The widget has no suggestions")
    with started([[*web_command("127.0.0.1", port, 2)[:-1], "benchmarks.tool.bare:create_app()"]], os.environ) as bare:
        wait_until_up(f"http://127.0.0.1:{port}/", bare)

        def rates() -> str:
            targets = (address, f"courselens={student.cookies['courselens']}"), (f"http://127.0.0.1:{port}/", "")
            ours, theirs = np.median([[requests_per_second(*each) for each in targets] for _ in range(3)], axis=0)
            return f"{ours:.0f}, {theirs:.0f} (ratio {ours / theirs:.2f})"

        yield "Requests a second: widget, bare route", rates()
        open_bank(course_id)
        if "Practise one topic" not in student.open(address):
            raise RuntimeError("The widget offers no round")
        yield "The same, with a question bank", rates()


def open_bank(course_id: int) -> None:
    store_exports(course_id, [Export("questions.xml", read_bank(sample_export(), "questions.xml"))])
    open_categories(course_id)
    practice_jobs.pull.enqueue(course_id)
    db.commit()
    wait_for_jobs()


@contextmanager
def engine_workers(count: int, warm_up: Sequence[int]) -> Iterator[None]:
    worker = courselens("worker", "--queue", "engines", "--threads", "1")
    cores = sorted(os.sched_getaffinity(0))[:count]
    with started([["taskset", "-c", str(core), *worker] for core in cores], os.environ):
        fit_all(warm_up)
        yield


def fit_all(course_ids: Sequence[int]) -> float:
    """Seconds for each course, counted once the queue is full."""
    for course_id in course_ids:
        grades_jobs.fit.enqueue(course_id)
    db.commit()
    waiting = select(func.count()).where(Job.kind == grades_jobs.fit.name, Job.state != State.DONE)
    left, begun = db.scalar(waiting) or 1, time.perf_counter()
    wait_for_jobs(grades_jobs.fit.name)
    return (time.perf_counter() - begun) / left


def worker_scaling(course_ids: Sequence[int]) -> Iterator[Row]:
    seconds = []
    for count in (1, 2):
        with engine_workers(count, course_ids[-30:]):
            seconds.append(fit_all(course_ids[(count - 1) * QUEUED_COURSES : count * QUEUED_COURSES]))
    one, two = (1 / each for each in seconds)
    yield "Courses fitted a second: one worker, two", f"{one:.1f}, {two:.1f} (ratio {two / one:.2f})"


def measure_all(only_widget: bool) -> Iterator[Row]:
    port, school = int(os.environ["COURSELENS_URL"].rpartition(":")[2]), sample_school(HALL)
    course = school.courses[0]
    migrations.upgrade()
    workers = [courselens("worker", "--queue", queue) for queue in ("lms", "engines")]
    with running_moodle(school) as moodle, started([web_command("127.0.0.1", port, 2), *workers], os.environ) as tool:
        connect_moodle(moodle)
        wait_until_up(f"http://127.0.0.1:{port}/healthz", tool)
        launch = f"{moodle.url}/mod/lti/launch.php?id={moodle.link(course).module_id}&user="
        Browser().open(f"{launch}{course.teacher.id}")
        wait_for_jobs()
        activity = db.scalars(select(Activity).order_by(Activity.id.desc()).limit(1)).one()
        db.execute(update(ProblemSource).values(practice=True))
        practice_jobs.pull.enqueue(activity.course_id)
        db.commit()
        wait_for_jobs()
        course_ids = fill_database(activity)
        yield "In the database", f"{len(course_ids) + 1} courses, {db.scalar(select(func.count(Person.id))):,} people"

        def refit() -> None:
            grades_jobs.refit(activity.course_id)
            db.commit()

        launches = [f"{launch}{student.id}" for student in course.students]
        if not only_widget:
            yield from lecture_hall(launches, busy=refit)
        yield from widget_throughput(launches[0], activity.course_id)
    if not only_widget:
        yield from worker_scaling(course_ids)


def main(database_url: str, broker_url: str, only_widget: bool = False) -> None:
    with tempfile.TemporaryDirectory() as folder:
        chosen = {"url": f"http://localhost:{free_port()}", "data_dir": folder, "secret_key": secrets.token_hex(32)}
        chosen |= {"database_url": database_url, "broker_url": broker_url, "log_level": "warning"}
        # One student's cookie makes all the requests for the widget.
        chosen |= {"requests_per_minute": "1000000"}
        os.environ.update({f"COURSELENS_{name.upper()}": value for name, value in chosen.items()})
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        print_table(("Measure", "Result"), measure_all(only_widget))


if __name__ == "__main__":
    typer.run(main)
