"""The course's question bank, and what students have done with it."""

from datetime import datetime
from typing import Annotated, Any

from sqlalchemy import ForeignKey, LargeBinary, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from engines.practice.records import ProblemReport
from engines.questions.records import Question
from lti_tool.core.courses import CourseId, PersonId
from lti_tool.core.database import Base, Record, now
from lti_tool.core.stored_messages import MessageText
from lti_tool.features.practice.bank.records import ImportReport

QuestionId = Annotated[int, mapped_column(ForeignKey("practice_hosted.id", ondelete="CASCADE"), index=True)]


class Category(Base):
    """A category, bank or quiz of an export: what the teacher opens for practice."""

    __tablename__ = "practice_categories"

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    name: Mapped[str]
    parents: Mapped[list[str]] = mapped_column(default=list)
    """The names of the categories above it, outermost first. Students are not shown them."""
    is_quiz: Mapped[bool] = mapped_column(default=False)
    is_topic: Mapped[bool] = mapped_column(default=True)
    """Whether its name says what its questions are about, unlike that of a quiz, a file or a default category."""
    opens_at: Mapped[datetime | None]
    """None while it is closed."""
    opening_due: Mapped[datetime | None] = mapped_column(index=True)
    """`opens_at`, until a fit has been asked for at that time."""
    was_open: Mapped[bool] = mapped_column(default=False)
    """It has been closed after being open, so students know its name."""
    deleted_at: Mapped[datetime | None]
    """Set while it can still be restored. Such a category is closed."""


class HostedQuestion(Base):
    """A question that we show and mark ourselves. `offering.offered` says which may be offered."""

    __tablename__ = "practice_hosted"
    __table_args__ = (UniqueConstraint("course_id", "problem"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId] = mapped_column(index=False)
    problem: Mapped[str]
    """Its id in the engine. It never changes, and quiz results for the same question count under it."""
    content: Mapped[Question] = mapped_column(Record(Question))
    """It holds the key."""
    earlier_content: Mapped[Question | None] = mapped_column(Record(Question), deferred=True)
    """As students last had it, while a change waits to be confirmed."""
    fingerprint: Mapped[str] = mapped_column(default="")
    """Of `content`. It changes whenever an import changes the question."""
    name: Mapped[str] = mapped_column(default="")
    """For staff only: a name can give the answer away."""
    kind: Mapped[str] = mapped_column(default="")
    text: Mapped[str] = mapped_column(default="")
    """What it asks, as plain text without the key."""
    tags: Mapped[list[str]] = mapped_column(default=list)
    id_number: Mapped[str] = mapped_column(default="")
    lms_keys: Mapped[list[str]] = mapped_column(default=list)
    """The keys that quiz attempts may know it by."""
    former_keys: Mapped[list[str]] = mapped_column(default=list)
    """Those of its earlier wordings."""
    from_lms: Mapped[bool] = mapped_column(default=False)
    """It was read from the LMS and not from a file, so its keys are certain."""

    change: Mapped[str | None]
    """A `Change` that the teacher has yet to confirm."""
    excluded: Mapped[bool] = mapped_column(default=False)
    held_back: Mapped[bool] = mapped_column(default=True)
    """It is in a quiz that is not for practice, or has yet to be compared with the quizzes."""
    found_in: Mapped[list[str]] = mapped_column(default=list)
    """Those quizzes, each as "source ID" or "category ID"."""
    allowed_in: Mapped[list[str]] = mapped_column(default=list)
    """Those of them in spite of which the teacher offers it."""
    flag: Mapped[str | None]
    """A `Flag`. The question is withheld until the teacher decides."""
    key_confirmed: Mapped[bool] = mapped_column(default=False)
    """The teacher has said that the key is right, so it is not flagged again."""
    answers_from: Mapped[datetime | None]
    """Answers before this were marked by a key that has since been corrected, and do not count."""

    analysis: Mapped[ProblemReport | None] = mapped_column(Record(ProblemReport), deferred=True)
    """None until someone has answered it."""
    same_mistake: Mapped[int] = mapped_column(default=0)
    """How many students have given its commonest wrong answer, as of the last fit."""


class Membership(Base):
    """A question can be in several categories, as when a quiz repeats a bank."""

    __tablename__ = "practice_memberships"

    category_id: Mapped[int] = mapped_column(ForeignKey("practice_categories.id", ondelete="CASCADE"), primary_key=True)
    question_id: Mapped[QuestionId] = mapped_column(primary_key=True)
    exported: Mapped[bool] = mapped_column(default=True)
    """Whether the category's latest export had it."""


class HostedImage(Base):
    __tablename__ = "practice_images"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True, index=False)
    name: Mapped[str] = mapped_column(primary_key=True)
    """The hash by which questions name it."""
    media_type: Mapped[str]
    content: Mapped[bytes] = mapped_column(LargeBinary)


class Answer(Base):
    """One answer given in place. `answers.record_answer` adds it."""

    __tablename__ = "practice_answers"

    id: Mapped[int] = mapped_column(primary_key=True)
    student_id: Mapped[PersonId]
    question_id: Mapped[QuestionId]
    response: Mapped[str]
    """A summary in plain text. Equal responses have equal summaries, in whatever order the choices were shown."""
    fraction: Mapped[float]
    """From 0 to 1."""
    answered_at: Mapped[datetime] = mapped_column(default=now, index=True)


class QuestionReport(Base):
    """A student's report of a question. `reports.report_question` adds it."""

    __tablename__ = "practice_reports"

    student_id: Mapped[PersonId] = mapped_column(primary_key=True, index=False)
    question_id: Mapped[QuestionId] = mapped_column(primary_key=True)
    complaint: Mapped[str]
    """A `Complaint`."""
    comment: Mapped[str] = mapped_column(default="")
    reported_at: Mapped[datetime] = mapped_column(default=now)
    settled_at: Mapped[datetime | None]
    """When the teacher decided on the question."""


class BankImport(Base):
    """One export or one reading from the LMS: waiting for its job, refused, or done."""

    __tablename__ = "practice_imports"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    name: Mapped[str] = mapped_column(MessageText)
    file: Mapped[bytes | None] = mapped_column(LargeBinary, deferred=True)
    """Kept only until the job has read it."""
    origin: Mapped[dict[str, Any] | None]
    """In place of a file: what to read from the LMS, or the course that this one is a copy of."""
    created_at: Mapped[datetime] = mapped_column(default=now)
    report: Mapped[ImportReport | None] = mapped_column(Record(ImportReport))
    error: Mapped[str | None] = mapped_column(MessageText)
