"""Running a job once at a time, and recovering those whose message or worker was lost."""

import json
import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, delete, func, select, update
from sqlalchemy.exc import DBAPIError, IntegrityError, OperationalError

from engines.errors import UserError
from engines.memory import GpuUse, within_gpu_memory
from engines.messages import _
from lti_tool.core import clock
from lti_tool.core.courses import Course
from lti_tool.core.database import db, engine, now
from lti_tool.core.documents.html import shared_limit
from lti_tool.core.lms_errors import LmsUnavailable
from lti_tool.core.settings import settings
from lti_tool.jobs.models import Job, State
from lti_tool.jobs.queueing import KINDS, mark_scheduled, send, wake
from lti_tool.jobs.switching import set_aside

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 4
RETENTION = timedelta(days=14)
"""For failed jobs, and the latest of each kind in each course."""
DONE_RETENTION = timedelta(hours=1)
_CANDIDATES = 20
_WAKES_PER_TICK = 8


def _heartbeat_interval() -> timedelta:
    """The time between two heartbeats, and before the first retry."""
    return timedelta(seconds=settings().job_timeout / 9)


def _this_attempt(job: Job) -> ColumnElement[bool]:
    return (Job.id == job.id) & (Job.state == State.RUNNING) & (Job.attempts == job.attempts)


class Superseded(Exception):
    """The job was presumed lost and given to another worker, so this one must stop."""


class Heartbeat(threading.Thread):
    """Stores a job's progress from a thread of its own, so that reporting never touches the job's transaction."""

    def __init__(self, job: Job) -> None:
        super().__init__(daemon=True)
        self._attempt = _this_attempt(job)
        self._latest = (job.step, 0.0)
        self._superseded = False
        self.finished = threading.Event()

    def report(self, step: str, done: float) -> None:
        if self._superseded:
            raise Superseded
        self._latest = (step, float(done))

    def run(self) -> None:
        stored, stored_at = self._latest, time.monotonic()
        while not self.finished.wait(0.5):
            latest = self._latest
            if latest == stored and time.monotonic() - stored_at < _heartbeat_interval().total_seconds():
                continue
            with suppress(DBAPIError), engine().begin() as connection:
                beat = update(Job).where(self._attempt).values(step=latest[0], progress=latest[1], touched_at=now())
                self._superseded = not connection.execute(beat).rowcount
                stored, stored_at = latest, time.monotonic()


_threads_in_use: Counter[int | str] = Counter()
_counting = threading.Lock()


@contextmanager
def _thread_for(user: int | str, most: int) -> Iterator[bool]:
    """Whether this course, or the clock, may have one more of this worker's threads."""
    with _counting:
        allowed = _threads_in_use[user] < max(1, most)
        _threads_in_use[user] += allowed
    try:
        yield allowed
    finally:
        with _counting:
            _threads_in_use[user] -= allowed


def run(job_id: int, threads: int = 1) -> bool:
    """Run the job, unless it is taken, finished, not yet due, or behind others of its course. Returns whether it ran.

    One course never gets all of a worker's `threads`, so a huge one can't keep the others waiting.
    """
    try:
        course_id = db.scalar(select(Job.course_id).where(Job.id == job_id, Job.state == State.QUEUED))
        if course_id is None:
            return False
        with _thread_for(course_id, threads - 1) as allowed:
            if job := _claim(job_id) if allowed else None:
                mark_scheduled(job.scheduled)
                _attempt(job)
        if job:
            waiting = db.scalars(_due().where(Job.course_id == course_id)).all()
            send({each.id: each.queue for each in waiting if not each.scheduled})
            wake({each.queue for each in waiting if each.scheduled and not job.scheduled})
        return job is not None
    finally:
        db.remove()


def run_scheduled(queue: str, threads: int = 1) -> None:
    """Run the oldest scheduled job that can start, and ask for the next. A third of the threads are kept for people."""
    with _thread_for("clock", threads - max(1, threads // 3)) as allowed:
        if not allowed:
            return
        waiting = _due().where(Job.scheduled, Job.queue == queue).with_only_columns(Job.id).limit(_CANDIDATES)
        try:
            ran = any(run(job_id, threads) for job_id in db.scalars(waiting).all())
            # Any queue, since its message may have come while the clock had all the threads that it may.
            following = set(_backlog()) if ran else set()
        finally:
            db.remove()
    wake(following)


def wake_for_scheduled() -> None:
    """Each message keeps one thread at work until the backlog is gone."""
    wake(queue for queue, count in _backlog().items() for _wake in range(min(count, _WAKES_PER_TICK)))


def _backlog() -> dict[str, int]:
    waiting = _due().where(Job.scheduled).order_by(None).with_only_columns(Job.queue, func.count())
    return dict(db.execute(waiting.group_by(Job.queue)).all())


def _due() -> Select[Any]:
    return select(Job).where(Job.state == State.QUEUED, Job.not_before <= now()).order_by(Job.id)


def _claim(job_id: int) -> Job | None:
    claim = (
        update(Job)
        .where(Job.id == job_id, Job.state == State.QUEUED, Job.not_before <= now())
        .values(state=State.RUNNING, attempts=Job.attempts + 1, touched_at=now())
        .returning(Job)
    )
    try:
        job = db.scalar(claim)
    except IntegrityError:
        db.rollback()
        return None
    if job:
        # A detached copy keeps this attempt's number, whatever happens to the session.
        db.expunge(job)
    db.commit()
    return job


def _attempt(job: Job) -> None:
    """What the work has not committed by itself is committed with the job's end, or rolled back if it fails."""
    heartbeat = Heartbeat(job)
    heartbeat.start()

    @shared_limit()
    def work() -> None:
        KINDS[job.kind](db.get_one(Course, job.course_id), heartbeat.report, **json.loads(job.arguments))

    def give_way(gpu_use: GpuUse) -> None:
        db.rollback()
        log.warning("out of GPU memory", extra={"fields": {"job": job.id, "retry": gpu_use.name.lower()}})

    try:
        if KINDS[job.kind].is_off_in(job.course_id):
            set_aside(job)
            db.commit()
            return
        within_gpu_memory(work, give_way)
        _end(job, state=State.DONE, progress=1.0, error=None)
    except Superseded:
        db.rollback()
    except LmsUnavailable as error:
        _retry(job, str(error))
    except OperationalError:
        _retry(job, _("The database was unavailable."))
    except UserError as error:
        _fail(job, str(error))
    except Exception:
        log.exception("Job %d (%s) failed", job.id, job.kind)
        _fail(
            job,
            _("CourseLens met an unexpected error. Your administrator can find job {job:d} in its log.", job=job.id),
        )
    finally:
        heartbeat.finished.set()


def _end(job: Job, **values: object) -> bool:
    ended = db.scalar(update(Job).where(_this_attempt(job)).values({"touched_at": now(), **values}).returning(Job.id))
    db.commit()
    if ended is not None:
        fields = {"job": job.id, "kind": job.kind, "course": job.course_id, "state": values["state"]}
        log.info("job", extra={"fields": {**fields, "seconds": round((now() - job.touched_at).total_seconds(), 2)}})
    return ended is not None


def _retry(job: Job, cause: str, at_once: bool = False) -> None:
    db.rollback()
    if job.attempts >= MAX_ATTEMPTS:
        _fail(job, cause)
    else:
        delay = timedelta() if at_once else _heartbeat_interval() * 3 ** (job.attempts - 1)
        moment = now()
        _end(job, state=State.QUEUED, error=cause, touched_at=moment, not_before=moment + delay)


def _fail(job: Job, cause: str) -> None:
    db.rollback()
    kind = KINDS.get(job.kind)
    # In the same transaction as the job's end, so that a crash in between can't leave its work hanging.
    if kind and kind.on_failure and db.scalar(select(Job.id).where(_this_attempt(job))):
        try:
            kind.on_failure(db.get_one(Course, job.course_id), cause, **json.loads(job.arguments))
        except OperationalError:
            raise
        except Exception:
            log.exception("Job %d (%s) could not record its failure", job.id, job.kind)
            db.rollback()
    _end(job, state=State.FAILED, error=cause)


def recover_from_dead_workers() -> None:
    """Queue again the jobs whose last heartbeat is long past or, if the clock was wrong then, far in the future."""
    timeout = timedelta(seconds=settings().job_timeout)
    is_silent = ~Job.touched_at.between(now() - timeout, now() + max(timeout, clock.SKEW))
    silent = db.scalars(select(Job).where(Job.state == State.RUNNING, is_silent)).all()
    db.expunge_all()
    for job in silent:
        _retry(job, _("The worker stopped in the middle of the job."), at_once=True)


def send_again() -> None:
    """For jobs whose message may be lost, whose retry is due, or that were put off by a clock that ran ahead."""
    lost = now() - timedelta(seconds=settings().job_timeout)
    for job in db.scalars(select(Job).where(Job.state == State.QUEUED, Job.touched_at > now() + clock.SKEW)):
        job.not_before, job.touched_at = now(), lost
    unsent = (Job.touched_at <= lost) | ((Job.attempts > 0) & (Job.touched_at <= Job.not_before))
    waiting = db.scalars(_due().where(unsent, ~Job.scheduled)).all()
    for job in waiting:
        job.touched_at = now()
    db.commit()
    send({job.id: job.queue for job in waiting})


def delete_old() -> None:
    ended = Job.state.in_((State.DONE, State.FAILED))
    latest = select(func.max(Job.id)).where(ended).group_by(Job.course_id, Job.kind)
    a_while_ago = ~Job.touched_at.between(now() - DONE_RETENTION, now() + clock.SKEW)
    db.execute(delete(Job).where(Job.state == State.DONE, a_while_ago, Job.id.not_in(latest)))
    if clock.is_trusted():
        db.execute(delete(Job).where(ended, Job.touched_at < now() - RETENTION))
