"""What the comments feature stores. An answer has no time, and none of the LMS's ids."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from engines.comments.records import Reason, Verdict
from lti_tool.core.courses import ActorId, CourseId, Person
from lti_tool.core.database import Base, Record
from lti_tool.lms.surveys import Survey


class Pull(Base):
    """When a course's surveys were last read. Once a course has one, it is read on a schedule."""

    __tablename__ = "comments_pulls"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True, index=False)
    pulled_at: Mapped[datetime]
    collecting: Mapped[bool]
    """Whether any survey was open."""


@dataclass(frozen=True)
class StoredTheme:
    name: str
    count: int
    share: float
    quotes: tuple[str, ...]
    """The ids of answers, so that a deleted answer takes its quote with it."""


class StoredSurvey(Base):
    __tablename__ = "comments_surveys"
    # A deleted survey's number is never given to another, since a running job or an open page may still hold it.
    __table_args__ = (UniqueConstraint("course_id", "lms_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    lms_id: Mapped[str | None]
    details: Mapped[Survey | None] = mapped_column(Record(Survey))
    """None for an upload."""
    uploader_id: Mapped[ActorId]
    title: Mapped[str]
    position: Mapped[int] = mapped_column(default=0)
    questions: Mapped[dict[str, Any]] = mapped_column(default=dict)
    size: Mapped[int] = mapped_column(default=0)
    """How many answers were last stored."""
    waiting: Mapped[int] = mapped_column(default=0)
    """Anonymous responses that are left in the LMS until they make a batch."""

    method: Mapped[str] = mapped_column(default="auto")
    revision: Mapped[int] = mapped_column(default=0)
    """Raised by every change to the engine's input."""
    sorted_revision: Mapped[int] = mapped_column(default=0)
    themes: Mapped[tuple[StoredTheme, ...]] = mapped_column(Record(tuple[StoredTheme, ...]), default=())
    caveat: Mapped[str | None]
    """Why the labels are not what the settings promise."""
    verdict: Mapped[Verdict | None] = mapped_column(Record(Verdict))
    compared_on: Mapped[int] = mapped_column(default=0)
    """How many labels the last comparison had."""
    predictions: Mapped[dict[str, Any]] = mapped_column("opinions", default=dict, deferred=True)
    """The published methods' output, under a digest of what it was made from."""


class SurveyAnswer(Base):
    __tablename__ = "comments_answers"
    __table_args__ = (Index(None, "survey_id", "urgent", "priority", "id"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    """A keyed hash of what it says. A hash of the LMS's id would give that id to whoever tried them all."""
    survey_id: Mapped[int] = mapped_column(ForeignKey("comments_surveys.id", ondelete="CASCADE"))
    author_id: Mapped[int | None] = mapped_column(ForeignKey("people.id", ondelete="CASCADE"), index=True)
    response: Mapped[str]
    """A keyed hash of all that its response says. It is for the engine, and is never shown."""
    question: Mapped[str]
    text: Mapped[str]
    searchable: Mapped[str] = mapped_column(deferred=True)

    corrections: Mapped[dict[str, Any] | None]
    """The labels that the teacher set."""
    handled: Mapped[bool]

    reason: Mapped[Reason | None] = mapped_column(Record(Reason))
    """None until it has been sorted."""
    negative: Mapped[bool]
    complaint: Mapped[bool]
    junk: Mapped[bool]
    urgent: Mapped[bool]
    suggestion: Mapped[bool]
    abusive: Mapped[bool]
    priority: Mapped[float]
    rank: Mapped[int | None]
    """Its place among those to read first."""
    theme: Mapped[int | None]
    excerpt: Mapped[str]
    representative: Mapped[str] = mapped_column("lead")
    """The id of the answer that is shown for it and its repeats, which may be its own."""
    copies: Mapped[int]
    """How many answers have the same representative."""

    author: Mapped[Person | None] = relationship()
