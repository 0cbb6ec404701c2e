"""Declaring kinds of job, and asking for one."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import event, select, text
from sqlalchemy.orm import Session

from engines.progress import Progress
from lti_tool.core.clock import SKEW
from lti_tool.core.courses import Course, is_on
from lti_tool.core.database import db, insert_missing, now, upsert
from lti_tool.jobs.broker import RUN_SCHEDULED_TASK, RUN_TASK, Queue, send_message
from lti_tool.jobs.models import UNFINISHED, WAITING, Job, State

_UNSENT, _TO_WAKE, _SCHEDULED = "unsent jobs", "queues to wake", "scheduled"

Work = Callable[..., None]
"""Called as `work(course, progress, **ids)`. It may be run twice, so it must be safe to repeat."""
OnFailure = Callable[..., None]
"""Called as `on_failure(course, cause, **ids)` when the job is given up."""


@dataclass(frozen=True)
class JobKind:
    name: str
    label: str
    queue: Queue
    lock: str
    work: Work
    on_failure: OnFailure | None
    shown: bool
    """Whether pages tell of it."""
    only_deletes: bool = False
    """It keeps a promise of how long data is stored, so it runs even while its feature is off."""

    @property
    def feature(self) -> str:
        return self.name.partition(".")[0]

    def is_off_in(self, course_id: int) -> bool:
        return not (self.only_deletes or is_on(self.feature, course_id))

    def __call__(self, course: Course, progress: Progress, **ids: Any) -> None:
        """Do the work here and now, as a part of another job."""
        self.work(course, progress, **ids)

    def enqueue(self, course_id: int, **ids: int | str) -> None:
        """Add the job to the caller's transaction, unless the same one is waiting. Workers hear of it at the commit."""
        same = {"course_id": course_id, "kind": self.name, "arguments": json.dumps(ids, sort_keys=True)}
        row = {**same, "queue": self.queue, "lock": self.lock, "step": self.label}
        if self.is_off_in(course_id):
            if not db.scalar(select(Job.id).filter_by(**same, state=State.SUSPENDED).limit(1)):
                db.add(Job(**row, state=State.SUSPENDED))
            return
        insert = upsert(Job).values(**row, scheduled=is_scheduled())
        # The update locks a waiting job, so that no worker starts it before the caller's changes can be seen.
        changes = {"step": self.label} if is_scheduled() else {"scheduled": False}
        insert = insert.on_conflict_do_update(index_elements=list(same), index_where=text(WAITING), set_=changes)
        job_id = db.scalar(insert.returning(Job.id))
        if is_scheduled():
            db.info.setdefault(_TO_WAKE, set()).add(self.queue)
        else:
            db.info.setdefault(_UNSENT, {})[job_id] = self.queue

    def enqueue_where_due(self, course_ids: Sequence[int], every: timedelta) -> None:
        """Enqueue for each of these courses that has had no such job within `every`."""
        ours = Job.kind == self.name, Job.course_id.in_(course_ids)
        recent = (Job.created_at > now() - every) & (Job.created_at < now() + SKEW)
        # One that waits among the scheduled jobs is asked for again, which puts it ahead of them.
        in_backlog = Job.scheduled & (Job.state == State.QUEUED) & (Job.attempts == 0)
        served = set(db.scalars(select(Job.course_id).where(*ours, recent | UNFINISHED, ~in_backlog)))
        if self.queue == Queue.LMS:
            served.update(db.scalars(select(Course.id).where(Course.paused, Course.id.in_(course_ids))))
        for course_id in sorted(set(course_ids) - served):
            self.enqueue(course_id)

    def enqueue_scheduled(self, course_ids: Iterable[int]) -> None:
        """For the tick, which ends by waking the workers."""
        same = {"kind": self.name, "arguments": "{}", "queue": self.queue, "lock": self.lock, "step": self.label}
        insert_missing(Job, [{**same, "course_id": course_id, "scheduled": True} for course_id in course_ids])


KINDS: dict[str, JobKind] = {}


def job(
    name: str,
    label: str,
    queue: Queue,
    lock: str | None = None,
    on_failure: OnFailure | None = None,
    shown: bool = True,
    only_deletes: bool = False,
) -> Callable[[Work], JobKind]:
    """Declare a kind of job, named "feature.verb". By default a feature's jobs on one queue share a lock."""

    def declare(work: Work) -> JobKind:
        feature = name.partition(".")[0]
        KINDS[name] = JobKind(name, label, queue, lock or f"{feature}.{queue}", work, on_failure, shown, only_deletes)
        return KINDS[name]

    return declare


def run_again(failed: Job) -> None:
    KINDS[failed.kind].enqueue(failed.course_id, **json.loads(failed.arguments))


def is_scheduled() -> bool:
    """Whether this thread is working for the clock. The jobs that it enqueues are then scheduled ones too."""
    return bool(db.info.get(_SCHEDULED))


def mark_scheduled(scheduled: bool) -> None:
    """It lasts as long as this thread's session."""
    db.info[_SCHEDULED] = scheduled


def send(queues: Mapping[int, str]) -> None:
    """Tell the workers of these jobs, given by id."""
    for job_id, queue in queues.items():
        if not send_message(RUN_TASK, queue, job_id):
            break


def wake(queues: Iterable[str]) -> None:
    """Have a worker of each queue run its next scheduled job. Those wait in the table, so none clogs the broker."""
    for queue in queues:
        if not send_message(RUN_SCHEDULED_TASK, queue, str(queue)):
            break


@event.listens_for(Session, "after_commit")
def _send_committed(session: Session) -> None:
    send(session.info.pop(_UNSENT, {}))
    wake(session.info.pop(_TO_WAKE, ()))


@event.listens_for(Session, "after_rollback")
def _forget_unsent(session: Session) -> None:
    session.info.pop(_UNSENT, None)
    session.info.pop(_TO_WAKE, None)
