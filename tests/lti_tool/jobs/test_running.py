import threading
from datetime import timedelta
from functools import partial

import pytest
from sqlalchemy import select, update

from engines.errors import UserError
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.core.lms_errors import LmsUnavailable
from lti_tool.jobs import queueing, running
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.models import Job
from lti_tool.jobs.status import job_status
from support.installation import add_course, on_both_databases, run_jobs

pytestmark = on_both_databases


@pytest.fixture
def course_id(installation):
    return add_course().id


@pytest.fixture
def sent(monkeypatch):
    """The ids of the jobs that were given to the broker."""
    ids = []
    for module in (queueing, running):
        monkeypatch.setattr(module, "send", ids.extend)
    return ids


@pytest.fixture
def declare(monkeypatch):
    monkeypatch.setattr(queueing, "KINDS", kinds := {})
    monkeypatch.setattr(running, "KINDS", kinds)
    return lambda work, name="test.work", **options: queueing.job(name, "Working", Queue.LMS, **options)(work)


def jobs():
    db.commit()
    db.remove()
    return db.scalars(select(Job).order_by(Job.id)).all()


def age_jobs():
    past = now() - timedelta(hours=1)
    db.execute(update(Job).values(touched_at=past, not_before=past))
    db.commit()


def test_repeated_requests_and_deliveries_run_once(course_id, declare):
    runs = []
    kind = declare(lambda course, progress, thing: runs.append(thing))
    for thing in (1, 1, 2):
        kind.enqueue(course_id, thing=thing)
    for job in jobs() * 2:
        running.run(job.id)
    assert runs == [1, 2]


def test_a_job_behind_another_with_its_lock_waits_and_is_then_sent(course_id, declare, sent):
    def first(course, progress):
        second.enqueue(course_id)
        db.commit()
        sent.clear()
        other_worker = threading.Thread(target=running.run, args=[2])
        other_worker.start()
        other_worker.join()

    second = declare(lambda course, progress: None, "test.second")
    declare(first).enqueue(course_id)
    running.run(1)
    assert [job.state for job in jobs()] == ["done", "queued"]
    assert sent == [2]


def test_a_lost_message_is_sent_again(course_id, declare, sent):
    declare(lambda course, progress: None).enqueue(course_id)
    running.send_again()
    assert sent == [1]
    age_jobs()
    running.send_again()
    assert sent == [1, 1]


def test_a_dead_workers_jobs_are_queued_again(course_id, declare, sent):
    for name in ("one.work", "other.work"):
        declare(lambda course, progress: None, name).enqueue(course_id)
    db.execute(update(Job).values(state="running", attempts=1))
    age_jobs()
    running.recover_from_dead_workers()
    running.send_again()
    assert sent == [1, 2, 1, 2]
    run_jobs()
    assert [(job.state, job.attempts) for job in jobs()] == [("done", 2)] * 2


def test_an_unavailable_lms_is_tried_again_and_then_given_up(course_id, declare):
    def work(course, progress):
        raise LmsUnavailable("It is down.")

    causes = []
    declare(work, on_failure=lambda course, cause: causes.append(cause)).enqueue(course_id)
    for _ in range(running.MAX_ATTEMPTS):
        assert job_status(course_id, "test").active and causes == []
        age_jobs()
        run_jobs(allow_failure=True)
    assert causes == [job_status(course_id, "test").failed.error] == ["It is down."]


@pytest.mark.parametrize(
    ("error", "shown"), [(UserError("Fix it."), "Fix it."), (KeyError("secret"), "job 1 in its log")]
)
def test_a_failed_job_stores_nothing_and_says_why(course_id, declare, error, shown):
    def work(course, progress):
        course.title = "Half done"
        db.flush()
        raise error

    declare(work).enqueue(course_id)
    run_jobs(allow_failure=True)
    assert shown in job_status(course_id, "test").failed.error
    assert db.get(Course, course_id).title != "Half done"


def test_one_course_never_takes_a_workers_last_thread(course_id, declare, sent):
    def first(course, progress):
        other_threads = [threading.Thread(target=running.run, args=[job_id, 2]) for job_id in (2, 3)]
        for thread in other_threads:
            thread.start()
            thread.join()

    other = Course(platform_id=1, context_id="2", lms_id="2", title="Small")
    db.add(other)
    declare(first).enqueue(course_id)
    quick = declare(lambda course, progress: None, "another.work")
    quick.enqueue(course_id)
    quick.enqueue(other.id)
    running.run(1, threads=2)
    assert [job.state for job in jobs()] == ["done", "queued", "done"]
    assert sent[-1] == 2


def test_a_job_that_runs_out_of_gpu_memory_tries_smaller_and_then_the_cpu(course_id, declare, monkeypatch):
    import torch

    from engines.device import best_device
    from engines.memory import gpu_use

    def work(course, progress):
        tries.append((gpu_use().name, best_device().type))
        if best_device().type == "cuda":
            raise torch.OutOfMemoryError

    tries = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    declare(work).enqueue(course_id)
    run_jobs()
    assert tries == [("FULL", "cuda"), ("SMALL_BATCHES", "cuda"), ("CPU", "cpu")]


def test_a_job_is_kept_and_sent_only_if_its_caller_commits(course_id, declare, sent):
    kind = declare(lambda course, progress, thing: None)
    db.get(Course, course_id).title = "Half done"
    kind.enqueue(course_id, thing=1)
    db.rollback()
    kind.enqueue(course_id, thing=2)
    assert sent == []
    db.commit()
    assert [(job.id, job.arguments) for job in jobs()] == [(*sent, '{"thing": 2}')]
    assert db.get(Course, course_id).title == "Algebra"


def test_a_job_that_fails_leaves_neither_its_changes_nor_its_next_job(course_id, declare):
    def work(course, progress):
        course.title = "Half done"
        following.enqueue(course.id)
        raise UserError("No.")

    following = declare(lambda course, progress: None, "test.following")
    declare(work).enqueue(course_id)
    run_jobs(allow_failure=True)
    assert [job.kind for job in jobs()] == ["test.work"]
    assert db.get(Course, course_id).title == "Algebra"


def test_scheduled_jobs_stay_out_of_the_broker_and_leave_a_thread_free(course_id, declare, sent, monkeypatch):
    def long_pull(course, progress):
        following.enqueue(course.id)
        db.commit()
        for work in (partial(running.run_scheduled, "lms", 2), partial(running.run, 3, 2)):
            thread = threading.Thread(target=work)
            thread.start()
            thread.join()

    woken = []
    monkeypatch.setattr(running, "wake", woken.extend)
    db.add(other := Course(platform_id=1, context_id="2", lms_id="2", title="Other"))
    db.flush()
    following = declare(lambda course, progress: None, "test.following")
    declare(long_pull).enqueue_scheduled([course_id, other.id])
    declare(lambda course, progress: None, "teachers.work").enqueue(other.id)
    db.commit()
    running.run_scheduled("lms", 2)
    states = [(job.state, job.scheduled) for job in jobs()]
    assert states == [("done", True), ("queued", True), ("done", False), ("queued", True)]
    assert (sent, set(woken)) == ([3], {"lms"})


def test_a_person_who_asks_for_a_scheduled_job_moves_it_ahead(course_id, declare, sent):
    kind = declare(lambda course, progress: None)
    kind.enqueue_scheduled([course_id])
    kind.enqueue_where_due([course_id], timedelta(minutes=10))
    assert ([job.scheduled for job in jobs()], sent) == ([False], [1])


def test_of_older_jobs_only_failures_and_the_latest_of_each_kind_are_kept(course_id, declare):
    for name in ("one.work", "other.work") * 3:
        declare(lambda course, progress: None, name).enqueue(course_id)
        run_jobs()
    db.execute(update(Job).filter_by(id=1).values(state="failed"))
    age_jobs()
    running.delete_old()
    assert [job.id for job in jobs()] == [1, 5, 6]
