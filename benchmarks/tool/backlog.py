"""How long a teacher's job waits behind scheduled ones: python -m benchmarks.tool.backlog [BROKER_URL]

A real `lms` worker and beat, on SQLite. In place of a call to the LMS, each scheduled job sleeps for half a second.
"""

import os
import sys
import tempfile
import time

import numpy as np
from sqlalchemy import func, insert, select

from benchmarks.measure import print_table
from engines.progress import Progress
from lti_tool.app.processes import courselens, started
from lti_tool.app.worker import run_worker
from lti_tool.core import migrations
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.jobs.broker import Queue, reset_embedded_broker
from lti_tool.jobs.models import Job, State
from lti_tool.jobs.queueing import job
from lti_tool.lti.registry import add_platform

COURSES, CLICKS = 2000, 20


@job("benchmark.pull", "Waiting", Queue.LMS)
def pull(course: Course, progress: Progress) -> None:
    time.sleep(0.5)


@job("benchmark.click", "Nothing", Queue.LMS)
def click(course: Course, progress: Progress) -> None:
    pass


def count(kind: str, *states: State) -> int:
    db.commit()
    return db.scalar(select(func.count()).where(Job.kind == kind, Job.state.in_(states))) or 0


def wait_for_click(course_id: int) -> float:
    time.sleep(0.3)
    began = time.perf_counter()
    click.enqueue(course_id)
    while count(click.name, State.QUEUED):
        time.sleep(0.02)
    return time.perf_counter() - began


def main(broker_url: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder:
        chosen = {"data_dir": folder, "database_url": "", "broker_url": broker_url, "log_level": "warning"}
        os.environ.update({f"COURSELENS_{name.upper()}": value for name, value in chosen.items()})
        migrations.upgrade()
        if not broker_url:
            reset_embedded_broker()
        same = {"platform_id": add_platform("moodle", "https://lms.invalid", "1", ["1"]).id, "lms_id": "", "title": ""}
        db.execute(insert(Course), [{**same, "context_id": str(each)} for each in range(COURSES)])
        pull.enqueue_scheduled(range(1, COURSES + 1))
        db.commit()
        with started([[sys.executable, "-m", "benchmarks.tool.backlog", "worker"], courselens("beat")], os.environ):
            while not count(pull.name, State.DONE):
                time.sleep(0.2)
            began, before = time.perf_counter(), count(pull.name, State.DONE)
            waits = [wait_for_click(COURSES - each) for each in range(CLICKS)]
            rate = (count(pull.name, State.DONE) - before) / (time.perf_counter() - began)
        row = f"{np.median(waits):.2f} s, {max(waits):.2f} s", f"{rate:.1f}", count(pull.name, State.QUEUED)
        print_table(("Wait: median, longest", "Scheduled jobs a second", "Still waiting"), [row])


if __name__ == "__main__":
    if sys.argv[1:] == ["worker"]:
        run_worker([Queue.LMS], None)
    else:
        main(*sys.argv[1:])
