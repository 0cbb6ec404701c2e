"""Sending notices by e-mail, to those whom the LMS still allows to read them."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from email.message import EmailMessage
from urllib.parse import urlsplit

from sqlalchemy import select, update

from engines.messages import _, speaking, worded
from engines.progress import Progress
from lti_tool.core import smtp
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.core.languages import language_for
from lti_tool.core.lms_errors import LmsError
from lti_tool.core.notices import Notice
from lti_tool.core.settings import settings
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.queueing import job
from lti_tool.lms.connect import lms_name
from lti_tool.lms.staff import refresh_rights

log = logging.getLogger(__name__)

RETRY = timedelta(minutes=10)
READER_AWAITED_FOR = timedelta(hours=2)
"""A notice that nobody may read is tried again for this long, in case the LMS's answer was a passing fault."""


def mail_due() -> None:
    """A job for each course, so that neither the LMS nor the mail server holds up the clock."""
    if not settings().smtp_url:
        return
    # Moving the time claims the notices, and has them tried again if the mail server is down.
    # A time that is further ahead than a retry was set by a wrong clock.
    due = (Notice.mail_at <= now()) | (Notice.mail_at > now() + 2 * RETRY)
    claim = update(Notice).where(due).values(mail_at=now() + RETRY)
    claimed = db.execute(claim.returning(Notice.id, Notice.course_id)).all()
    latest = {course_id: notice_id for notice_id, course_id in sorted(claimed)}
    for course_id, notice_id in latest.items():
        mail.enqueue(course_id, up_to=notice_id)


@job("notices.mail", _("Sending e-mail"), Queue.LMS)
def mail(course: Course, progress: Progress, up_to: int) -> None:
    """Send each member of staff one message, with the unsent notices that are for them."""
    unsent = select(Notice).where(Notice.course_id == course.id, Notice.id <= up_to, Notice.mail_at.is_not(None))
    notices = []
    for notice in db.scalars(unsent.order_by(Notice.id)).all():
        if notice.is_muted:
            notice.mail_at = None
        else:
            notices.append(notice)
    db.commit()
    if not notices:
        return
    staff = db.scalars(select(Person).where(Person.course_id == course.id, Person.email.is_not(None))).all()
    confirmed = _refresh_all(course, staff)
    # The LMS's failure is often the very thing to tell, and this much gives nothing away.
    withheld = _(
        "Something needs you. It is left out here, because {lms} could not confirm your access.",
        lms=lms_name(course.platform),
    )
    done = {notice.id for notice in notices if now() - notice.created_at > READER_AWAITED_FOR}
    for person in staff:
        if theirs := [notice for notice in notices if notice.is_for(person)]:
            try:
                with speaking(language_for(person.language)):
                    smtp.send(_message(course, person, [each.text for each in theirs] if confirmed else [withheld]))
            except OSError as error:
                log.warning("The mail server failed (%s); the mail will be sent again", type(error).__name__)
                return
            done.update(notice.id for notice in theirs)
    db.execute(update(Notice).where(Notice.id.in_(done)).values(mail_at=None))


def _refresh_all(course: Course, staff: Sequence[Person]) -> bool:
    try:
        for person in staff:
            refresh_rights(course, person)
    except LmsError:
        return False
    return True


def _message(course: Course, person: Person, texts: list[str]) -> EmailMessage:
    title = " ".join(course.title.split())
    message = EmailMessage()
    message["Subject"] = worded(_("CourseLens needs you in {course}", course=title))
    message["From"] = settings().mail_from or f"courselens@{urlsplit(settings().url).hostname}"
    message["To"] = person.email
    where = _("Open CourseLens from {course} at {address}", course=title, address=course.platform.site_url)
    message.set_content("\n\n".join(map(worded, [*texts, where])))
    return message
