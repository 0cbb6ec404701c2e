"""Trying again, at a teacher's request, the jobs that have failed."""

from sqlalchemy import delete

from lti_tool.core.database import db
from lti_tool.jobs.models import Job, State
from lti_tool.jobs.queueing import run_again
from lti_tool.jobs.status import outstanding


def is_retried(job: Job) -> bool:
    """A job with arguments, such as sending grades, waits for a teacher to ask for that very thing again."""
    return job.arguments == "{}" or ".pull" in job.kind


def retry_failed(course_id: int, feature: str) -> None:
    """A failure stays on the page until a job of its own kind has run, so any that is not retried is dismissed."""
    ours = Job.course_id == course_id
    for job in outstanding(ours, Job.kind.startswith(f"{feature}.")):
        if job.state == State.FAILED and is_retried(job):
            run_again(job)
        elif job.state == State.FAILED:
            db.execute(delete(Job).where(ours).filter_by(kind=job.kind, state=State.FAILED))
