"""What becomes of a feature's jobs when an administrator switches it off for a platform, and on again."""

import json

from sqlalchemy import Select, select, update

from engines.messages import _
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.core.platforms import Platform
from lti_tool.jobs.models import Job, State
from lti_tool.jobs.queueing import KINDS, mark_scheduled, run_again
from lti_tool.jobs.retrying import is_retried

CAUSE = _("Your administrator switched this feature off before it was done.")


def switch_off(platform: Platform, feature: str) -> list[Job]:
    """Returns the jobs that were cancelled. One that is running is left to finish."""
    platform.features_off = sorted({*platform.features_off, feature})
    waiting = db.scalars(_jobs(platform, feature, State.QUEUED)).all()
    return [job for job in waiting if job.kind in KINDS and KINDS[job.kind].is_off_in(job.course_id) and set_aside(job)]


def switch_on(platform: Platform, feature: str) -> None:
    platform.features_off = sorted(set(platform.features_off) - {feature})
    # A whole site's backlog must not hold up the people who are at work.
    mark_scheduled(True)
    for job in db.scalars(_jobs(platform, feature, State.SUSPENDED)).all():
        db.delete(job)
        run_again(job)
    mark_scheduled(False)


def set_aside(job: Job) -> bool:
    """Suspend it, or cancel it and return True: a request such as sending grades may be unwanted months later."""
    kind = KINDS[job.kind]
    cancelled = kind.shown and not is_retried(job)
    ending = {"state": State.FAILED, "error": CAUSE} if cancelled else {"state": State.SUSPENDED}
    unclaimed = update(Job).filter_by(id=job.id, state=job.state).values(**ending, touched_at=now())
    if not (db.scalar(unclaimed.returning(Job.id)) and cancelled):
        return False
    if kind.on_failure:
        kind.on_failure(db.get_one(Course, job.course_id), CAUSE, **json.loads(job.arguments))
    return True


def _jobs(platform: Platform, feature: str, state: State) -> Select[Job]:
    of_feature = Course.platform_id == platform.id, Job.kind.startswith(f"{feature}."), Job.state == state
    return select(Job).join(Course).where(*of_feature).order_by(Job.id)
