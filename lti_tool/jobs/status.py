"""What a page says about a feature's jobs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, func, select

from lti_tool.core.database import db
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.models import UNFINISHED, Job, State
from lti_tool.jobs.queueing import KINDS


@dataclass(frozen=True)
class JobStatus:
    active: Job | None
    failed: Job | None
    """A job that failed, and has not been run again since."""


def outstanding(*among: ColumnElement[bool]) -> Sequence[Job]:
    """Jobs that are unfinished, or that failed and are the latest of their kind in their course."""
    return db.scalars(_outstanding(*among)).all()


def _outstanding(*among: ColumnElement[bool]) -> Select[Any]:
    latest_of_each_kind = select(func.max(Job.id)).where(*among).group_by(Job.course_id, Job.kind)
    last_failed = (Job.state == State.FAILED) & Job.id.in_(latest_of_each_kind)
    return select(Job).where(*among, UNFINISHED | last_failed).order_by(Job.id)


@cache
def _of_feature(feature: str) -> Select[Any]:
    shown = Job.kind.startswith(f"{feature}."), Job.kind.not_in([name for name in KINDS if not KINDS[name].shown])
    return _outstanding(Job.course_id == bindparam("course_id"), *shown)


def job_status(course_id: int, feature: str) -> JobStatus:
    jobs = db.scalars(_of_feature(feature), {"course_id": course_id}).all()
    active = [job for job in jobs if job.state != State.FAILED]
    active.sort(key=lambda job: (job.queue == Queue.SLOW, job.state != State.RUNNING))
    failed = [job for job in jobs if job.state == State.FAILED]
    return JobStatus(active[0] if active else None, failed[-1] if failed else None)
