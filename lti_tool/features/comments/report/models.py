"""What a teacher adds to a survey's report. The report itself is made anew whenever it is shown."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.core.courses import ActorId, CourseId
from lti_tool.core.database import Base, Record
from lti_tool.features.comments.report.records import Reply

NO_COMPARISON = 0


class ReportOptions(Base):
    __tablename__ = "comments_reports"

    survey_id: Mapped[int] = mapped_column(ForeignKey("comments_surveys.id", ondelete="CASCADE"), primary_key=True)
    invited: Mapped[int | None]
    """As the teacher typed it."""
    earlier_id: Mapped[int | None]
    """The survey to compare with, or NO_COMPARISON. With None, one that asked the same is looked for."""
    left_out: Mapped[list[str]] = mapped_column(default=list)
    """The keys of rating questions."""


class ApprovedQuote(Base):
    """A span of an answer, so that a deleted answer takes its quote with it."""

    __tablename__ = "comments_approved_quotes"

    survey_id: Mapped[int] = mapped_column(ForeignKey("comments_surveys.id", ondelete="CASCADE"), primary_key=True)
    finding: Mapped[str] = mapped_column(primary_key=True)
    """The key of a topic's praise or criticism."""
    answer_id: Mapped[str] = mapped_column(primary_key=True)
    """No foreign key, because a pull writes every answer anew."""
    start: Mapped[int]
    end: Mapped[int]
    author_id: Mapped[int | None] = mapped_column(ForeignKey("people.id", ondelete="CASCADE"), index=True)


class Replies(Base):
    """A survey's "You said, we did". It outlives the survey, which a course's reset may delete."""

    __tablename__ = "comments_replies"

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    survey_id: Mapped[int | None] = mapped_column(ForeignKey("comments_surveys.id", ondelete="SET NULL"), unique=True)
    title: Mapped[str]
    writer_id: Mapped[ActorId]
    draft: Mapped[tuple[Reply, ...]] = mapped_column(Record(tuple[Reply, ...]), default=())
    released: Mapped[tuple[Reply, ...]] = mapped_column(Record(tuple[Reply, ...]), default=())
    """What students see. Editing the draft does not change it."""
    released_at: Mapped[datetime | None]
