"""Declaring kinds of job, and asking for one."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import event, select, text
from sqlalchemy.orm import Session

from engines.progress import Progress
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now, upsert
from lti_tool.jobs.broker import RUN_TASK, Queue, celery_app
from lti_tool.jobs.models import WAITING, Job, State

log = logging.getLogger(__name__)
_UNSENT = "unsent jobs"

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

    def __call__(self, course: Course, progress: Progress, **ids: Any) -> None:
        """Do the work here and now, as a part of another job."""
        self.work(course, progress, **ids)

    def enqueue(self, course_id: int, **ids: int | str) -> None:
        """Add the job to the caller's transaction, unless the same one is waiting. Workers hear of it at the commit."""
        same = {"course_id": course_id, "kind": self.name, "arguments": json.dumps(ids, sort_keys=True)}
        insert = upsert(Job).values(**same, queue=self.queue, lock=self.lock, step=self.label)
        # The update locks a waiting job, so that no worker starts it before the caller's changes can be seen.
        insert = insert.on_conflict_do_update(
            index_elements=list(same), index_where=text(WAITING), set_={"step": self.label}
        )
        db.info.setdefault(_UNSENT, {})[db.scalar(insert.returning(Job.id))] = self.queue

    def enqueue_where_due(self, course_ids: Iterable[int], every: timedelta) -> None:
        """Enqueue for each of these courses that has had no such job within `every`."""
        recent_or_unfinished = (Job.created_at > now() - every) | Job.state.in_((State.QUEUED, State.RUNNING))
        served = set(db.scalars(select(Job.course_id).where(Job.kind == self.name, recent_or_unfinished)))
        if self.queue == Queue.LMS:
            served.update(db.scalars(select(Course.id).where(Course.paused)))
        for course_id in sorted(set(course_ids) - served):
            self.enqueue(course_id)


KINDS: dict[str, JobKind] = {}


def job(
    name: str, label: str, queue: Queue, lock: str | None = None, on_failure: OnFailure | None = None
) -> Callable[[Work], JobKind]:
    """Declare a kind of job, named "feature.verb". By default a feature's jobs on one queue share a lock."""

    def declare(work: Work) -> JobKind:
        KINDS[name] = JobKind(name, label, queue, lock or f"{name.partition('.')[0]}.{queue}", work, on_failure)
        return KINDS[name]

    return declare


def run_again(failed: Job) -> None:
    KINDS[failed.kind].enqueue(failed.course_id, **json.loads(failed.arguments))


def send(queues: Mapping[int, str]) -> None:
    """Tell the workers of these jobs, given by id."""
    for job_id, queue in queues.items():
        try:
            celery_app().send_task(RUN_TASK, args=[job_id], queue=str(queue))
        except Exception as error:  # Each transport raises its own kinds.
            log.warning("The broker is unreachable (%s); job %d will be sent again", type(error).__name__, job_id)
            return


@event.listens_for(Session, "after_commit")
def _send_committed(session: Session) -> None:
    send(session.info.pop(_UNSENT, {}))


@event.listens_for(Session, "after_rollback")
def _forget_unsent(session: Session) -> None:
    session.info.pop(_UNSENT, None)
