"""What the clock costs a university, in simulated time: python -m benchmarks.tool.years [HOURS | weeks]

One course of each sort first runs its real jobs against the sample Moodle, which counts their requests. The real tick
then schedules 2,000 copies of them, all due at once, and each job that it starts replays one of those recordings.
`weeks` follows the size of the tables instead, over three weeks, with fewer copies and fewer ticks.
"""

import os
import secrets
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from random import Random
from unittest.mock import patch

import numpy as np
from sqlalchemy import delete, func, insert, select, update

from benchmarks.measure import print_table
from benchmarks.tool.browser import Browser
from lti_tool.app.processes import tune_garbage_collector
from lti_tool.app.web import create_app
from lti_tool.app.worker import tick
from lti_tool.core import migrations
from lti_tool.core.courses import Course, staff_of
from lti_tool.core.database import Base, db, now
from lti_tool.core.installation import Installation
from lti_tool.core.logs import start_logging
from lti_tool.features.comments.models import Pull, StoredSurvey
from lti_tool.features.concepts.models import CourseMap
from lti_tool.features.grades import jobs as grades_jobs
from lti_tool.features.grades.models import Activity, Grading
from lti_tool.features.practice.models import PracticeCourse, ProblemSource
from lti_tool.jobs import running
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.models import Job, State
from lti_tool.jobs.queueing import KINDS
from sample_lms.moodle.running import running_moodle
from sample_lms.moodle.site import SampleMoodle
from sample_lms.school.peer_work import PeerAssignment, Phase
from sample_lms.school.records import School
from sample_lms.school.surveys import Survey
from sample_lms.server import listen, serving
from sample_lms.synthetic.course import DEMO_PARTS, add_course
from sample_lms.tool_setup import connect_moodle

AT_WORK, LEFT_OPEN, FINISHED = 1, 2, 3
SORTS = {AT_WORK: ("at work", 200), LEFT_OPEN: ("left open", 200), FINISHED: ("finished", 1600)}
CLASS_SIZE, QUIET_DAYS = 30, 60
LONG_DAYS, LONG_SHRINK, LONG_TICK = 21, 20, timedelta(minutes=30)


class Clock:
    moment = datetime.now(UTC)

    def now(self, zone: tzinfo) -> datetime:
        return self.moment


@dataclass(frozen=True)
class Recording:
    """Of one job that the clock started, with those that it led to."""

    requests: int
    following: list[str]


Recordings = dict[tuple[int, str], list[Recording]]


def run_queued(course_id: int) -> list[str]:
    """Returns the kinds that ran. An engine's job is skipped unless a call to the LMS depends on it."""
    ran, waiting = [], select(Job.id, Job.kind).filter_by(course_id=course_id, state=State.QUEUED).order_by(Job.id)
    db.commit()
    while job := db.execute(waiting).first():
        if KINDS[job.kind].queue != Queue.LMS and job.kind not in ("grades.fit", "comments.check"):
            db.execute(update(StoredSurvey).values(sorted_revision=StoredSurvey.revision))
            db.execute(update(Job).filter_by(id=job.id).values(state=State.DONE))
            db.commit()
        elif running.run(job.id) and (ended := db.get_one(Job, job.id)).state != State.DONE:
            raise RuntimeError(f"{job.kind}: {ended.error}")
        ran.append(job.kind)
    return ran


def set_up_courses(moodle: SampleMoodle) -> None:
    """Every feature is on, and a Workshop has a column. Unless the course is finished, a survey is open."""
    for sort in SORTS:
        course = add_course(moodle.school, CLASS_SIZE, DEMO_PARTS)
        for place, survey in enumerate(course.all(Survey)):
            survey.closes = 0 if place == 0 and sort != FINISHED else 1
        Browser().open(f"{moodle.url}/mod/lti/launch.php?id={moodle.link(course).module_id}&user={course.teacher.id}")
        run_queued(sort)
        teacher = next(each for each in staff_of(sort) if each.lms_id == str(course.teacher.id))
        switch = {"automatic": True, "automatic_by_id": teacher.id, "teacher_grades_needed": 1}
        db.execute(update(Grading).filter_by(course_id=sort).values(switch))
        db.execute(update(ProblemSource).values(practice=True))
        db.execute(update(CourseMap).values(concepts=1))
        grades_jobs.refit(sort)
        run_queued(sort)
        with_column = db.scalars(select(Activity.id).filter_by(course_id=sort).order_by(Activity.id)).first()
        grades_jobs.make_column.enqueue(sort, activity=with_column or 0)
        run_queued(sort)
        if sort == FINISHED:
            for workshop in course.all(PeerAssignment):
                workshop.switch_phase(course, Phase.CLOSED)
            grades_jobs.pull.enqueue(sort)
            run_queued(sort)


def record(moodle: SampleMoodle, clock: Clock, sorts: list[int], step: timedelta, span: timedelta) -> Recordings:
    db.execute(update(Course).values(paused=Course.id.not_in(sorts)))
    db.commit()
    recordings, course = defaultdict(list), moodle.school.courses[0]
    for count in range(span // step):
        clock.moment += step
        if AT_WORK in sorts and count * step % timedelta(hours=2) == timedelta(hours=1):
            student = course.students[count % CLASS_SIZE]
            course.all(Survey)[0].respond(moodle.school.new_id(), student.id, f"Part {count} went too fast.")
        tick()
        # Taken out and put back one at a time, so that each is charged with what it leads to.
        due = db.execute(delete(Job).filter_by(state=State.QUEUED).returning(Job.course_id, Job.kind)).all()
        for sort, kind in due:
            moodle.traffic.calls.clear()
            KINDS[kind].enqueue_scheduled([sort])
            following = run_queued(sort)[1:]
            recordings[sort, kind].append(Recording(len(moodle.traffic.requests), following))
        db.commit()
    return recordings


def copy_courses(shrink: int = 1) -> dict[int, int]:
    """With the rows that the tick reads. Returns each course's sort."""
    sorts = {sort: sort for sort in SORTS}
    for sort, (_, count) in SORTS.items():
        ids = range(len(sorts) + 1, len(sorts) + count // shrink)
        sorts |= dict.fromkeys(ids, sort)
        for model in (Course, Grading, Activity, Pull, PracticeCourse, ProblemSource, CourseMap):
            table = Base.metadata.tables[model.__tablename__]
            key = "id" if model is Course else "course_id"
            for row in db.execute(select(table).where(table.c[key] == sort)).mappings().all():
                same = {name: value for name, value in row.items() if name != "id"}
                own = ({key: each} | ({"context_id": f"copy-{each}"} if model is Course else {}) for each in ids)
                db.execute(insert(table), [same | each for each in own])
    db.execute(update(Course).values(paused=False))
    db.execute(delete(Job))
    db.commit()
    return sorts


def replay_queued(sorts: dict[int, int], recordings: Recordings, random: Random) -> Counter[int]:
    """Returns the requests of each sort of course."""
    finish, following, requests = update(Job).filter_by(state=State.QUEUED).values(state=State.DONE), [], Counter[int]()
    for course_id, kind in db.execute(finish.returning(Job.course_id, Job.kind)).all():
        recording = random.choice(recordings[sorts[course_id], kind])
        requests[sorts[course_id]] += recording.requests
        following += [{"course_id": course_id, "kind": each} for each in recording.following]
    if following:
        same = {"arguments": "{}", "queue": "", "lock": "", "step": "", "state": State.DONE, "scheduled": True}
        db.execute(insert(Job), [same | each for each in following])
    db.commit()
    return requests


def row_counts() -> Counter[str]:
    tables = Base.metadata.tables.items()
    return Counter({name: db.scalar(select(func.count()).select_from(table)) or 0 for name, table in tables})


def simulate(clock: Clock, recordings: Recordings, hours: int) -> Iterator[tuple[object, ...]]:
    sorts, random = copy_courses(), Random(0)
    # As a worker does.
    tune_garbage_collector()
    for hour in range(1, hours + 1):
        requests, seconds = Counter[int](), []
        for _ in range(60):
            clock.moment += timedelta(minutes=1)
            began = time.process_time()
            tick()
            seconds.append(time.process_time() - began)
            requests += replay_queued(sorts, recordings, random)
        ticks = f"{np.median(seconds):.3f}, {max(seconds):.3f}"
        yield hour, requests.total(), *(requests[sort] for sort in SORTS), ticks, row_counts().total()


def simulate_weeks(clock: Clock, recordings: Recordings) -> Iterator[tuple[object, ...]]:
    sorts, random = copy_courses(LONG_SHRINK), Random(0)
    at_work = Course.id.in_([each for each, sort in sorts.items() if sort == AT_WORK])
    # Nothing is deleted for its age until the jump to the simulated time is believed.
    db.execute(update(Installation).values(steady_at=now()))
    for day in range(1, LONG_DAYS + 1):
        db.execute(update(Course).where(at_work).values(last_launch_at=now()))
        db.commit()
        for _ in range(timedelta(days=1) // LONG_TICK):
            clock.moment += LONG_TICK
            tick()
            replay_queued(sorts, recordings, random)
        rows = row_counts()
        yield day, rows[Job.__tablename__], rows.total() - rows[Job.__tablename__]


def main(span: str = "11") -> None:
    listener, clock = listen(), Clock()
    with tempfile.TemporaryDirectory() as folder, running_moodle(School()) as moodle:
        chosen = {"url": f"http://localhost:{listener.getsockname()[1]}", "secret_key": secrets.token_hex(32)}
        chosen |= {"database_url": f"sqlite:///{folder}/years.db", "broker_url": "memory://"}
        chosen |= {"lms_calls_per_second": "10000", "job_timeout": "360"}
        os.environ.update({f"COURSELENS_{name.upper()}": value for name, value in chosen.items()})
        start_logging("error")
        migrations.upgrade()
        with serving(create_app(), listener), patch("lti_tool.features.comments.fit.urgent_among", return_value=()):
            connect_moodle(moodle)
            set_up_courses(moodle)
            clock.moment = now() + timedelta(days=QUIET_DAYS)
            with patch("lti_tool.core.database.datetime", clock):
                before = row_counts()
                recordings = record(moodle, clock, [LEFT_OPEN, FINISHED], timedelta(hours=1), timedelta(weeks=1))
                print_table(("Table", "Rows added in a week of real jobs"), (row_counts() - before).items())
                db.execute(update(Course).filter_by(id=AT_WORK).values(last_launch_at=now()))
                recordings |= record(moodle, clock, [AT_WORK], timedelta(minutes=5), timedelta(hours=12))
                means = (
                    (SORTS[sort][0], kind, len(runs), f"{np.mean([each.requests for each in runs]):.1f}")
                    for (sort, kind), runs in sorted(recordings.items())
                )
                print_table(("Course", "Job", "Runs", "Mean requests"), means)
                if span == "weeks":
                    print_table(("Day", "Jobs", "Other rows"), simulate_weeks(clock, recordings))
                    return
                headings = ("Hour", "Requests", *(name for name, _ in SORTS.values()), "Tick: median, longest", "Rows")
                print_table(headings, simulate(clock, recordings, int(span)))


if __name__ == "__main__":
    main(*sys.argv[1:])
