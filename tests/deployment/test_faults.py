"""Faults on real PostgreSQL and Redis. Every grade arrives once or fails with its cause, and no job hangs."""

import json
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select, text

from lti_tool.app.web import create_app
from lti_tool.core.database import db, engine
from lti_tool.core.platforms import Platform
from lti_tool.features.grades.models import Activity, Grading, Publication
from lti_tool.jobs import queueing
from lti_tool.jobs.models import Job
from sample_lms.moodle.running import running_moodle
from sample_lms.school.records import School
from sample_lms.server import free_port
from sample_lms.synthetic.course import add_course
from sample_lms.synthetic.peer_work import add_peer_work
from sample_lms.tool_setup import connect_moodle
from support.grading import Desk, last_deliveries
from support.installation import forget_settings
from support.sample_lms import Visitor, peer_assignment
from support.servers import Redis, program
from support.university import University, until

WRITE = "mod_workshop_evaluate_submission"
READ = "mod_workshop_get_submission_assessments"


@pytest.fixture(scope="module")
def university(postgres, tmp_path_factory):
    broker = Redis()
    broker.start()
    site = University(postgres.new_database(), broker.url, tmp_path_factory.mktemp("university"), free_port())
    site.broker = broker
    with pytest.MonkeyPatch.context() as patch, running_moodle(School()) as site.moodle:
        for name, value in site.settings.items():
            patch.setenv(name, value)
        forget_settings()
        try:
            site.start("web")
            until(lambda: site.is_healthy("web"), "the web server")
            for service, copies in {"lms": 2, "engines": 2, "slow": 1, "beat": 1}.items():
                site.start(service, copies)
            connect_moodle(site.moodle)
            # The same application, so that a test can post its forms without a browser.
            site.app = create_app()
            yield site
        finally:
            site.stop()
            broker.stop()
            forget_settings()


@pytest.fixture
def moodle(university):
    tokens = dict(university.moodle.tokens)
    yield university.moodle
    university.moodle.traffic.hooks.clear()
    university.moodle.tokens.update(tokens)


@pytest.fixture
def course(moodle):
    return add_course(moodle.school, 16, parts=[add_peer_work])


@pytest.fixture
def sit(university, moodle, course, essay):
    def sit(user):
        visitor = Visitor(university.app, moodle)
        visitor.arrive(f"{moodle.url}/mod/lti/launch.php?id={moodle.link(course).module_id}&user={user.id}")
        return Desk(visitor, essay, settle=lambda allow_failure=False: university.settle())

    return sit


@pytest.fixture
def desk(sit, course, moodle):
    desk = sit(course.teacher)
    desk.wanted = {key: float(row["grade"]) for key, row in desk.grades().items() if row["status"] == "Not sent"}
    moodle.traffic.calls.clear()
    return desk


def half_way(moodle, name, action):
    """Run `action` once, when the LMS has served five such calls and is asked for a sixth."""
    done = threading.Event()
    moodle.traffic.before(name, lambda call: (action(), done.set())[0], after=5, times=1)
    return done


def assert_arrived_once(desk, moodle, except_for=()):
    wanted = {key: points for key, points in desk.wanted.items() if key not in except_for}
    deliveries, held = last_deliveries(), desk.overrides()
    assert {key: held.get(key) for key in wanted} == pytest.approx(wanted, abs=0.006)
    assert {deliveries[key].outcome for key in wanted} == {"sent"}
    writes = Counter(call.arguments["submissionid"] for call in moodle.traffic.calls if call.name == WRITE)
    assert set(writes.values()) == {1}


def restart(university, service):
    university.kill(service)
    university.start(service, 2)


def test_every_service_passes_its_health_check_and_logs_json(university, desk):
    assert all(map(university.is_healthy, ("web", "lms", "beat")))
    lines = [line for line in university.log.read_text().splitlines() if not line.startswith("CourseLens is listening")]
    assert "grades.fit" in [json.loads(line).get("kind") for line in lines]


def test_workers_killed_in_a_pull_and_in_a_publish(university, desk, moodle):
    before = desk.grades()
    killed = half_way(moodle, READ, lambda: restart(university, "lms"))
    desk.refresh()
    assert killed.is_set() and desk.grades() == before

    killed = half_way(moodle, WRITE, lambda: restart(university, "lms"))
    desk.publish()
    assert killed.is_set()
    assert_arrived_once(desk, moodle)


def test_workers_killed_in_a_fit(university, desk, course):
    fitting = select(Job.id).filter_by(kind="grades.fit", state="running")
    with engine().begin() as blocker:
        # The fit can't store its results, so it is sure to be under way when it is killed.
        blocker.execute(text("LOCK grades_reviewers"))
        desk.visitor.post(f"{desk.path}{desk.work(course.students[0])}/mark", points=7)
        job_id = until(lambda: db.scalar(fitting), "the fit")
        restart(university, "engines")
    university.settle()
    assert (db.get(Job, job_id).state, db.get(Job, job_id).attempts) == ("done", 2)
    assert not db.get(Grading, desk.visitor.course_id).stale


def test_the_broker_loses_a_publish(university, desk, moodle):
    university.broker.stop()
    assert (
        desk.visitor.post(f"{desk.path}/publish/activity", digest=desk.digest("/publish/activity")).status_code == 200
    )
    university.broker.start()
    university.settle()
    assert_arrived_once(desk, moodle)


def test_the_database_restarts_in_a_publish(postgres, desk, moodle):
    digest, asked = desk.digest("/publish/activity"), threading.Event()
    restarted = half_way(moodle, WRITE, lambda: (asked.wait(), postgres.stop(), postgres.start())[2])
    desk.visitor.post(f"{desk.path}/publish/activity", digest=digest)
    db.remove()
    asked.set()
    assert restarted.wait(120)
    desk.settle()
    assert_arrived_once(desk, moodle)


def test_two_teachers_publish_at_once_and_each_message_is_delivered_twice(sit, desk, course, moodle, monkeypatch):
    colleague = sit(course.enrol(moodle.school.add_user("Second", "Teacher"), "teacher").user)
    send, digest = queueing.send, desk.digest("/publish/activity")
    monkeypatch.setattr(queueing, "send", lambda jobs: (send(jobs), send(jobs)))
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(lambda each: each.visitor.post(f"{desk.path}/publish/activity", digest=digest), (desk, colleague))
        )
    desk.settle()
    assert_arrived_once(desk, moodle)
    ours = select(func.count()).select_from(Publication).join(Activity)
    assert db.scalar(ours.where(Activity.course_id == desk.visitor.course_id)) == 1


@pytest.mark.parametrize("reads", [0, 1])
def test_a_teacher_edits_in_the_lms_during_a_publish(desk, course, essay, moodle, reads):
    student = course.students[0]
    edit = lambda call: setattr(essay.submission_of(student.id), "override", 10)  # noqa: E731
    moodle.traffic.before("mod_workshop_get_submissions", edit, after=reads, times=1)
    desk.publish()
    assert desk.overrides()[student.id] == 8
    assert last_deliveries()[student.id].outcome == "kept"
    assert_arrived_once(desk, moodle, except_for=[student.id])


@pytest.mark.parametrize(
    "reply",
    [("Gateway Timeout", 504), ("Slow down", 429), ("Oops", 500), ("<!DOCTYPE html><title>Log in</title>", 200)],
    ids=["time-out", "throttling", "error", "login page"],
)
def test_the_lms_misbehaves_half_way_and_recovers(desk, moodle, reply):
    half_way(moodle, WRITE, lambda: reply)
    desk.publish()
    outcomes = {each.outcome for each in last_deliveries().values()}
    if outcomes != {"sent"}:
        assert all(each.cause for each in last_deliveries().values() if each.outcome != "sent")
        desk.refresh()
        desk.publish()
    held = desk.overrides()
    assert {key: held[key] for key in desk.wanted} == pytest.approx(desk.wanted, abs=0.006)
    assert {desk.grades()[key]["status"] for key in desk.wanted} == {"Staged"}


def test_a_token_revoked_half_way_fails_with_its_cause_and_disowns_no_grade(desk, moodle):
    tokens = dict(moodle.tokens)
    half_way(moodle, WRITE, moodle.tokens.clear)
    desk.publish()
    # Without a token, nothing can be read back.
    assert {each.outcome for each in last_deliveries().values()} == {"unknown"}
    assert "token" in desk.text()
    desk.refresh()
    assert "Read from Moodle" in desk.text() and "this failed" in desk.text()

    moodle.tokens.update(tokens)
    desk.refresh()
    assert {desk.grades()[key]["status"] for key in desk.wanted} <= {"Staged", "Not sent"}


def test_a_student_drops_the_course_after_the_preview(desk, course, essay, moodle):
    student = course.students[0]
    del course.enrolments[student.id]
    essay.submissions.remove(essay.submission_of(student.id))
    desk.publish()
    assert last_deliveries()[student.id].outcome == "refused"
    assert_arrived_once(desk, moodle, except_for=[student.id])


def test_an_activity_is_deleted_after_the_preview(desk, course, essay):
    course.remove(essay)
    desk.publish()
    assert {each.cause for each in last_deliveries().values()} == {f"{essay.title} is no longer in the course."}
    desk.refresh()
    assert "Failed" in desk.text("/history")


def test_a_course_is_reset_after_the_preview_and_its_copy_is_untouched(desk, course, essay, moodle):
    copy = add_course(moodle.school, 16, parts=[add_peer_work])
    copy.copied_from = [course.id]
    essay.submissions.clear()
    desk.publish()
    assert {each.outcome for each in last_deliveries().values()} == {"refused"}
    assert sum(each.override is not None for each in peer_assignment(copy, "accumulative").submissions) == 1


def test_a_backup_restores_whole(university, postgres, desk, monkeypatch):
    desk.publish()
    sent, restored = {key: each.value for key, each in last_deliveries().items()}, postgres.new_database()
    dump = subprocess.run([program("pg_dump"), "-Fc", university.env["COURSELENS_DATABASE_URL"]], capture_output=True)
    subprocess.run([program("pg_restore"), "--dbname", restored], input=dump.stdout, check=True)
    monkeypatch.setenv("COURSELENS_DATABASE_URL", restored)
    forget_settings()
    try:
        assert db.scalar(select(Platform.api_token)) == university.moodle.token
        assert {key: each.value for key, each in last_deliveries().items()} == sent
    finally:
        monkeypatch.undo()
        forget_settings()
