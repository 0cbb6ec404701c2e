"""What is stored of forums: their names, and the students' posts that no member of staff has answered."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_tool.core.courses import CourseId, Person, PersonId
from lti_tool.core.database import Base, Record
from lti_tool.core.stored_messages import MessageText
from lti_tool.lms.forums import Forum


class ForumPull(Base):
    __tablename__ = "comments_forum_pulls"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True, index=False)
    pulled_at: Mapped[datetime | None]
    withheld: Mapped[str | None] = mapped_column(MessageText)
    """Why the LMS does not let forums be read."""


class StoredForum(Base):
    __tablename__ = "comments_forums"
    __table_args__ = (UniqueConstraint("course_id", "lms_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    lms_id: Mapped[str]
    position: Mapped[int | None]
    """None while the LMS does not list it. The row keeps the teacher's tick, in case it comes back."""
    details: Mapped[Forum] = mapped_column(Record(Forum))
    watched: Mapped[bool] = mapped_column(default=False)


class StoredPost(Base):
    __tablename__ = "comments_posts"
    __table_args__ = (UniqueConstraint("forum_id", "lms_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    forum_id: Mapped[int] = mapped_column(ForeignKey("comments_forums.id", ondelete="CASCADE"))
    lms_id: Mapped[str]
    author_id: Mapped[PersonId]
    group: Mapped[str | None]
    posted_at: Mapped[datetime]
    subject: Mapped[str]
    text: Mapped[str]
    url: Mapped[str]
    kind: Mapped[str | None]
    """The engine's `Kind`, once it has been read."""
    flagged: Mapped[bool] = mapped_column(default=False)
    """It seems to need staff."""
    dismissed: Mapped[bool] = mapped_column(default=False)

    forum: Mapped[StoredForum] = relationship()
    author: Mapped[Person] = relationship()
