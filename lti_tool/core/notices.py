"""What needs a teacher: shown on the course's home page, and sent by e-mail where SMTP is set."""

import smtplib
import ssl
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta
from email.message import EmailMessage
from typing import Any
from urllib.parse import unquote, urlsplit

from sqlalchemy import UniqueConstraint, delete, select, update
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.core.courses import Course, CourseId, Person
from lti_tool.core.database import Base, db, insert_missing, now
from lti_tool.core.rights import Right
from lti_tool.core.settings import settings

MAIL_RETRY = timedelta(minutes=10)


class Notice(Base):
    __tablename__ = "notices"
    __table_args__ = (UniqueConstraint("course_id", "key"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    key: Mapped[str]
    right: Mapped[str]
    """The right that staff need to be told."""
    readers: Mapped[list[Any] | None]
    """The ids of the only people to tell, if not everyone with the right."""
    text: Mapped[str]
    path: Mapped[str]
    """The page to go to, under the course's home page."""
    created_at: Mapped[datetime] = mapped_column(default=now)
    mail_at: Mapped[datetime | None] = mapped_column(default=now, index=True)
    """When to send the e-mail; None once it is sent."""

    def is_for(self, person: Person) -> bool:
        return person.may(Right(self.right)) and (self.readers is None or person.id in self.readers)


def put(
    course_id: int, key: str, right: Right, text: str | None, path: str, people: Collection[int] | None = None
) -> None:
    """Raise a notice, reword it, or with no text withdraw it. It is mailed once, so it holds no student data."""
    if text is None:
        db.execute(delete(Notice).filter_by(course_id=course_id, key=key))
        return
    content = {"text": text, "path": path, "readers": None if people is None else sorted(people)}
    insert_missing(Notice, [{"course_id": course_id, "key": key, "right": right, **content}])
    db.execute(update(Notice).filter_by(course_id=course_id, key=key).values(content))


def withdraw_all(course_id: int, key_prefix: str) -> None:
    db.execute(delete(Notice).where(Notice.course_id == course_id, Notice.key.startswith(key_prefix)))


def notices_for(person: Person) -> list[Notice]:
    standing = db.scalars(select(Notice).filter_by(course_id=person.course_id).order_by(Notice.id))
    return [notice for notice in standing if notice.is_for(person)]


def mail_due() -> None:
    """Send each member of staff one message for each course that has new notices."""
    smtp_url = settings().smtp_url
    if not smtp_url:
        return
    # Moving the time claims the notices, and has them tried again if the mail server is down.
    claim = update(Notice).where(Notice.mail_at <= now()).values(mail_at=now() + MAIL_RETRY).returning(Notice)
    by_course = defaultdict(list)
    for notice in db.scalars(claim):
        by_course[notice.course_id].append(notice)
    db.commit()
    for course_id, notices in by_course.items():
        course = db.get_one(Course, course_id)
        for person in db.scalars(select(Person).where(Person.course_id == course_id, Person.email.is_not(None))).all():
            if texts := [notice.text for notice in notices if notice.is_for(person)]:
                _send(smtp_url.get_secret_value(), _message(course, person, texts))
        db.execute(update(Notice).where(Notice.id.in_([notice.id for notice in notices])).values(mail_at=None))
        db.commit()


def _message(course: Course, person: Person, texts: list[str]) -> EmailMessage:
    title = " ".join(course.title.split())
    message = EmailMessage()
    message["Subject"] = f"CourseLens needs you in {title}"
    message["From"] = settings().mail_from or f"courselens@{urlsplit(settings().url).hostname}"
    message["To"] = person.email
    message.set_content("\n\n".join([*texts, f"Open CourseLens from {title} at {course.platform.site_url}"]))
    return message


def _send(smtp_url: str, message: EmailMessage) -> None:
    url, tls = urlsplit(smtp_url), ssl.create_default_context()
    host, port = url.hostname or "", url.port or 0
    implicit_tls = url.scheme == "smtps"
    server = (
        smtplib.SMTP_SSL(host, port, timeout=20, context=tls) if implicit_tls else smtplib.SMTP(host, port, timeout=20)
    )
    with server:
        server.ehlo()
        # A password never travels in the clear.
        if not implicit_tls and (url.username or server.has_extn("starttls")):
            server.starttls(context=tls)
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))
        # One bad address must not have everyone else mailed again and again.
        with suppress(smtplib.SMTPRecipientsRefused):
            server.send_message(message)
