"""What needs a teacher: shown on the course's home page, and sent by e-mail where SMTP is set."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import UniqueConstraint, delete, select, update
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.core.courses import CourseId, Person, is_on
from lti_tool.core.database import Base, db, insert_missing, now
from lti_tool.core.rights import Right
from lti_tool.core.stored_messages import MessageText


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
    activity_url: Mapped[str | None]
    """The activity in which they need it, if the notice is about one."""
    text: Mapped[str] = mapped_column(MessageText)
    path: Mapped[str]
    """The page to go to, under the course's home page."""
    created_at: Mapped[datetime] = mapped_column(default=now)
    mail_at: Mapped[datetime | None] = mapped_column(default=now, index=True)
    """When to send the e-mail; None once it is sent."""

    @property
    def is_muted(self) -> bool:
        """The feature that its key starts with is switched off."""
        return not is_on(self.key.partition(".")[0], self.course_id)

    def is_for(self, person: Person) -> bool:
        return person.may(Right(self.right), self.activity_url) and (self.readers is None or person.id in self.readers)


def put(
    course_id: int,
    key: str,
    right: Right,
    text: str | None,
    path: str,
    people: Collection[int] | None = None,
    about: str | None = None,
) -> None:
    """Raise a notice, reword it, or with no text withdraw it. It is mailed once, so it holds no student data."""
    if text is None:
        db.execute(delete(Notice).filter_by(course_id=course_id, key=key))
        return
    content = {"text": text, "path": path, "readers": None if people is None else sorted(people), "activity_url": about}
    insert_missing(Notice, [{"course_id": course_id, "key": key, "right": right, **content}])
    db.execute(update(Notice).filter_by(course_id=course_id, key=key).values(content))


def withdraw_all(course_id: int, key_prefix: str) -> None:
    db.execute(delete(Notice).where(Notice.course_id == course_id, Notice.key.startswith(key_prefix)))


def notices_for(person: Person) -> list[Notice]:
    standing = db.scalars(select(Notice).filter_by(course_id=person.course_id).order_by(Notice.id))
    return [notice for notice in standing if notice.is_for(person) and not notice.is_muted]
