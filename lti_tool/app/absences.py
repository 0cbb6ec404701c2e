"""Resuming a course's automatic work when the teacher who connected it is enrolled again."""

from datetime import timedelta

from sqlalchemy import select

from engines.messages import _
from engines.progress import Progress
from lti_tool.core.clock import believed_now
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.queueing import job
from lti_tool.lms import consent
from lti_tool.lms.connect import authorizer

AWAITED_FOR = timedelta(days=7)


@job("consent.resume", _("Looking for the teacher who connected the course"), Queue.LMS)
def resume(course: Course, progress: Progress) -> None:
    for grant in consent.grants_in(course):
        if grant.absent_since and (lms := authorizer(course)):
            if believed_now() - grant.absent_since < AWAITED_FOR:
                lms.look_for(grant)
            else:
                lms.revoke(grant)
                consent.end(course, grant)


def look_for_absent_teachers() -> None:
    absent = select(Person.course_id).join(consent.Grant).where(consent.Grant.absent_since.is_not(None))
    resume.enqueue_scheduled(set(db.scalars(absent)))
