"""The tick: how often it asks the LMS, and what a wrong clock does to it."""

from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from lti_tool.app import mail
from lti_tool.app.worker import tick
from lti_tool.core import notices
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.core.notices import Notice
from lti_tool.core.rights import Right
from lti_tool.features.grades import jobs
from lti_tool.features.grades.models import Delivery, Grading
from lti_tool.jobs import broker
from lti_tool.jobs.models import Job
from lti_tool.lti import tool_keys
from sample_lms.school.peer_work import Phase
from support.grading import Desk
from support.installation import add_course, run_jobs


@pytest.fixture
def ticks(clock):
    def ticks(count=1, **apart):
        for _ in range(count):
            clock.move(**(apart or {"seconds": 15}))
            tick()
            run_jobs()

    return ticks


@pytest.fixture
def desk(launch, course, rubric, ticks):
    """Automatic passback has sent the essay's grades, and awaits this activity's."""
    desk = Desk(launch(course.teacher), rubric)
    limits = {"teacher_grades": 1, "hold_wider_than": 100, "hold_moved_beyond": 100}
    desk.visitor.post("grades/settings/automatic", automatic="on", **limits)
    ticks()
    return desk


def watch_interval():
    return timedelta(seconds=db.scalar(select(Grading.watch_seconds)))


def test_a_course_is_watched_less_as_less_can_happen(desk, course, essay, rubric, moodle, ticks):
    assert watch_interval() == timedelta(minutes=6)
    ticks(days=31)
    assert watch_interval() == timedelta(hours=1)
    for activity in (essay, rubric):
        activity.switch_phase(course, Phase.CLOSED)
    ticks(hours=1)
    assert watch_interval() == timedelta(minutes=6)
    ticks(days=2)
    assert watch_interval() == timedelta(hours=1)
    ticks(days=30)
    assert watch_interval() == timedelta(days=1)
    moodle.traffic.calls.clear()
    ticks(23, hours=1)
    assert moodle.traffic.requests == []
    ticks(days=160)
    assert watch_interval() == timedelta(weeks=1)


@pytest.mark.parametrize("days", [3, 3650, -3])
def test_passback_goes_on_after_a_jump_and_nothing_is_lost(desk, course, rubric, clock, ticks, days):
    sent = db.scalar(select(func.count(Delivery.id)))
    clock.move(days=days)
    ticks(3, minutes=31)
    clock.move(days=-days, minutes=-93)
    assert db.scalar(select(func.count(Delivery.id))) == sent > 0
    assert db.scalar(select(Notice).filter_by(key="expiry")) is None

    rubric.switch_phase(course, Phase.EVALUATION)
    ticks(minutes=7)
    assert desk.overrides()


def test_time_that_really_passed_is_believed_after_an_hour_for_each_day(installation, clock, ticks):
    course_id = add_course().id
    db.execute(update(Course).values(last_launch_at=now() - timedelta(days=369.9)))
    db.commit()
    ticks()
    ticks(hours=5)
    assert db.get(Course, course_id).warned_at is None
    ticks(50, minutes=3)
    assert db.get(Course, course_id).warned_at is not None


def test_a_job_that_was_queued_or_abandoned_in_the_future_runs_now(desk, clock, ticks):
    clock.move(days=3)
    for kind in (jobs.pull, jobs.fit):
        kind.enqueue(desk.visitor.course_id)
    db.execute(update(Job).filter_by(kind="grades.fit", state="queued").values(state="running", attempts=1))
    db.commit()
    clock.move(days=-3)
    ticks(2)
    assert set(db.scalars(select(Job.state))) == {"done"}


def test_a_jump_takes_no_job_from_a_living_worker(installation, clock, ticks):
    jobs.fit.enqueue(add_course().id)
    db.execute(update(Job).values(state="running", attempts=1))
    db.commit()
    ticks()
    clock.move(days=3)
    tick()
    assert db.scalar(select(Job.state)) == "running"


def test_a_key_that_was_made_in_the_future_takes_over_after_a_day(installation, clock, ticks):
    tool_keys.signing_key()
    clock.move(days=30)
    tool_keys.rotate()
    clock.move(days=-30)
    ticks()
    clock.move(hours=25)
    assert tool_keys.signing_key().number == 2


def test_a_notice_that_was_raised_in_the_future_is_mailed_now(inbox, launch, course, clock):
    teacher = launch(course.teacher)
    clock.move(days=3)
    notices.put(teacher.course_id, "test", Right.EDIT, "Look here.", "")
    db.commit()
    clock.move(days=-3)
    mail.mail_due()
    run_jobs()
    assert db.scalars(select(Notice.mail_at).filter_by(key="test")).one() is None


def test_beat_counts_seconds_and_outlasts_the_broker(installation, monkeypatch):
    pauses = []

    def sleep(seconds):
        pauses.append(seconds)
        if len(pauses) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(broker, "log_as_json", lambda: None)
    monkeypatch.setattr(broker.celery_app(), "send_task", lambda *words, **options: 1 / 0)
    monkeypatch.setattr(broker.time, "sleep", sleep)
    with pytest.raises(KeyboardInterrupt):
        broker.run_beat()
    assert pauses == [15] * 3
