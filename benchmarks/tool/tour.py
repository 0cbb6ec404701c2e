"""The demo course in this process, with every feature in use, and a walk through its pages."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from flask import Flask
from sqlalchemy import select, update

from benchmarks.measure import forget_peak, measure, resident_mb
from benchmarks.tool.browser import Browser, hidden_fields
from benchmarks.tool.growth import add_class_survey, add_readings
from benchmarks.tool.pages import Visitor
from lti_tool.app.web import create_app
from lti_tool.core.database import db
from lti_tool.features.concepts.models import map_of
from lti_tool.features.concepts.records import ImportedLink, MapFile
from lti_tool.features.grades import jobs as grades_jobs
from lti_tool.features.grades.models import Activity
from lti_tool.features.practice import jobs as practice_jobs
from lti_tool.features.practice.models import ProblemSource
from lti_tool.jobs import running
from lti_tool.jobs.models import Job, State
from sample_lms.moodle.running import running_moodle
from sample_lms.moodle.site import SampleMoodle
from sample_lms.school.peer_work import PeerAssignment, Phase
from sample_lms.school.records import School
from sample_lms.server import serving
from sample_lms.synthetic.course import DEMO_PARTS, sample_school
from sample_lms.tool_setup import connect_moodle
from sample_lms.traffic import Traffic


@dataclass(frozen=True, order=True)
class JobCost:
    cpu_seconds: float
    requests: int
    added_mb: float
    """How far the process's memory rose above where it stood."""


@dataclass(frozen=True)
class Tour:
    school: School
    app: Flask
    teacher: Browser
    student: Browser
    home: str
    jobs: dict[str, JobCost]
    """The dearest run of each kind. The sample LMS shares the process, so its time is included."""
    extra_pages: list[str]
    """Those that only a form leads to."""
    moodle: SampleMoodle

    def run_jobs(self, comparisons: bool = False, label: str = "") -> None:
        """With a label, these runs are listed apart from the others of their kinds."""
        db.commit()
        _run_jobs(self.jobs, self.moodle.traffic, comparisons, label)

    def pages(self, browser: Browser) -> dict[str, str]:
        """An address for each route that this person's links lead to, by its name. Downloads are among them."""
        others = self.extra_pages if browser is self.teacher else ()
        return {page.route: page.url for page in Visitor(self.app, browser.cookie_header).crawl(self.home, others)}


@contextmanager
def touring(students: int, listener: socket.socket) -> Iterator[Tour]:
    """The settings must name an empty, migrated database, a broker that nobody reads, and the listener's address."""
    school = sample_school(students, (*DEMO_PARTS, add_class_survey, add_readings))
    app, costs = create_app(), dict[str, JobCost]()
    course, teacher, student = school.courses[0], Browser(), Browser()
    with serving(app, listener), running_moodle(school) as moodle:
        connect_moodle(moodle)
        launch = f"{moodle.url}/mod/lti/launch.php?id={moodle.link(course).module_id}&user="
        teacher.open(f"{launch}{course.teacher.id}")
        home = teacher.url
        _run_jobs(costs, moodle.traffic)

        essay = next(each for each in course.all(PeerAssignment) if each.form == "accumulative")
        activity = db.scalars(select(Activity).filter_by(lms_id=str(essay.id))).one()
        preview = f"{home}grades/{activity.id}/publish/activity"
        fields = hidden_fields(teacher.open(preview))
        teacher.open(preview, {name: fields[name] for name in ("csrf_token", "digest")})
        weights = "accuracy=50&completion=20&helpfulness=30&labels=on"
        pages = ("", "/publish/activity", "/regrade/activity", "/feedback?show=all", f"/feedback/reviewing?{weights}")
        extra_pages = [teacher.url, *(f"{home}grades/{activity.id}{page}" for page in pages)]
        db.execute(update(ProblemSource).values(practice=True))
        concept_map = map_of(activity.course_id)
        concept_map.released = True
        concept_map.pending_import = MapFile("links.csv", (ImportedLink("list", "matrix", True, exported=False),))
        extra_pages.append(f"{home}concepts/import")
        practice_jobs.pull.enqueue(activity.course_id)
        db.commit()
        _run_jobs(costs, moodle.traffic)

        essay.switch_phase(course, Phase.CLOSED)
        grades_jobs.pull.enqueue(activity.course_id)
        db.commit()
        student.open(f"{launch}{course.students[0].id}")
        _run_jobs(costs, moodle.traffic)
        yield Tour(school, app, teacher, student, home, costs, extra_pages, moodle)


def _run_jobs(costs: dict[str, JobCost], traffic: Traffic, comparisons: bool = False, label: str = "") -> None:
    """Nothing waits for the comparisons of methods, which are slow."""
    waiting = select(Job.id, Job.kind).where(Job.state == State.QUEUED).order_by(Job.id)
    waiting = waiting if comparisons else waiting.where(~Job.kind.endswith(".compare"))
    while job := db.execute(waiting).first():
        traffic.calls.clear()
        forget_peak()
        before, seconds = resident_mb(), measure(partial(running.run, job.id)).cpu_seconds
        cost = JobCost(seconds, len(traffic.requests), resident_mb(peak=True) - before)
        if (ended := db.get_one(Job, job.id)).state != State.DONE:
            raise RuntimeError(f"{job.kind}: {ended.error}")
        costs[job.kind + label] = max(cost, costs.get(job.kind + label, cost))
    db.remove()
