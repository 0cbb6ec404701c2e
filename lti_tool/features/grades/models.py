"""What the grades feature stores. Every grade is a percentage."""

import secrets
from datetime import datetime
from typing import Annotated, Any

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint, false, true
from sqlalchemy.orm import Mapped, column_property, mapped_column, relationship

from engines.grades.records import ExpectedError, Grade, Reviewer, Verdict
from engines.messages import _
from lti_tool.core.courses import ActorId, CourseId, Person, PersonId, course_row
from lti_tool.core.database import Base, Record, history, now, unique_while
from lti_tool.core.stored_messages import MessageText
from lti_tool.features.grades.enums import Outcome, Sheet
from lti_tool.lms.marking import Rubric
from lti_tool.lms.peer_review import Column, Counting, GradebookEntry, PeerActivity

ActivityId = Annotated[int, mapped_column(ForeignKey("grades_activities.id", ondelete="CASCADE"), index=True)]
DeliveryId = Annotated[int | None, mapped_column(ForeignKey("grades_deliveries.id", ondelete="SET NULL"), index=True)]
RECOVERED = "recovered"
"""In place of a method, for a publication that was found in the LMS: see `recovery`."""


def _new_stamp() -> int:
    return secrets.randbits(48)


Stamp = Annotated[int, mapped_column(BigInteger, default=_new_stamp, onupdate=_new_stamp, server_default="1")]
"""Every insert and update, in bulk too, gives the row a new one. That outdates its `StoredOutline`."""


class Grading(Base):
    """A course's settings for this feature, and the state of its model."""

    __tablename__ = "grades_courses"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True, index=False)
    method: Mapped[str] = mapped_column(default="auto")
    lead_marker_id: Mapped[ActorId]
    automatic: Mapped[bool] = mapped_column(default=False)
    automatic_by_id: Mapped[ActorId]
    teacher_grades_needed: Mapped[int] = mapped_column(default=5)
    hold_wider_than: Mapped[float] = mapped_column(default=50.0)
    hold_moved_beyond: Mapped[float] = mapped_column(default=20.0)
    max_fall: Mapped[float | None]
    max_rise: Mapped[float | None]
    shows_intervals: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether students see a grade's interval."""

    pulled_at: Mapped[datetime | None]
    watch_seconds: Mapped[int | None]
    """How often the clock lists its activities, as last worked out by `intervals`."""
    revision: Mapped[int] = mapped_column(default=0)
    """Raised by every change to the engine's input."""
    fitted_revision: Mapped[int] = mapped_column(default=0)
    teacher_grades: Mapped[int] = mapped_column(default=0)
    marker_offsets: Mapped[dict[str, Any]] = mapped_column(default=dict)
    verdict: Mapped[Verdict | None] = mapped_column(Record(Verdict))

    orphans: Mapped[dict[str, Any] | None]
    """The labels, by address, of our columns that have lost their activity and still count in the course total."""
    kept_orphans: Mapped[list[str] | None]
    """The addresses of those that a teacher wants counted."""

    @property
    def stale(self) -> bool:
        return self.fitted_revision != self.revision


def grading_of(course_id: int) -> Grading:
    return course_row(Grading, course_id)


class Activity(Base):
    __tablename__ = "grades_activities"
    __table_args__ = (UniqueConstraint("course_id", "lms_id"), history())

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    lms_id: Mapped[str]
    details: Mapped[PeerActivity] = mapped_column(Record(PeerActivity))
    position: Mapped[int] = mapped_column(default=0)
    deleted: Mapped[bool] = mapped_column(default=False)
    """Gone from the LMS. It is kept for its history."""
    pulled_at: Mapped[datetime | None]
    changed_at: Mapped[datetime] = mapped_column(default=now)
    """When its details last changed."""
    known_submissions: Mapped[list[str]] = mapped_column("cohort", default=list)
    """Every submission that this cohort has had, including those that are missing just now."""
    expected_error: Mapped[ExpectedError | None] = mapped_column("outlook", Record(ExpectedError))
    class_shift: Mapped[float | None]
    """How far the teachers' grades move the other grades, on average."""
    calibrating_grades: Mapped[int] = mapped_column(default=0, server_default="0")
    """How many of its teacher grades set the course's scale."""
    rubric: Mapped[Rubric | None] = mapped_column(Record(Rubric))

    route: Mapped[str] = mapped_column(default=Sheet.ACTIVITY)
    """The sheet that its grades go to: the activity itself, or a gradebook column."""
    column: Mapped[Column | None] = mapped_column(Record(Column))
    reviewing_column: Mapped[Column | None] = mapped_column(Record(Column))
    counting: Mapped[Counting | None] = mapped_column(Record(Counting))
    counts_once_confirmed: Mapped[bool] = mapped_column("counts_once_by_teachers_word", default=False)
    """A teacher checked that the course total counts the work once, where the LMS could not tell us."""
    accepted_miscount: Mapped[str | None]
    """A teacher has said that it is meant to count never, or twice."""

    automatic: Mapped[bool | None]
    """None follows the course's switch."""
    automatic_by_id: Mapped[ActorId]
    send_after: Mapped[datetime | None]
    awaited: Mapped[bool] = mapped_column(default=False)
    """Automatic passback was on before the activity released its grades, or a teacher asked for it here."""
    closes_itself: Mapped[bool] = mapped_column(default=False, server_default=false())
    """A teacher has asked automatic passback to close it, once, when every grade is in it."""
    closed_at: Mapped[datetime | None]
    """When automatic passback did so."""

    def notice(self, text: str) -> str:
        """It also goes to staff who can't see hidden activities."""
        title = self.details.title if self.details.visible else _("A hidden activity")
        return _("{title}: {text}", title=title, text=text)

    @property
    def reviewing_in_activity(self) -> bool:
        return self.details.max_reviewing_points > 0

    def max_points(self, sheet: str = Sheet.ACTIVITY) -> float:
        own = self.details.max_reviewing_points if sheet == Sheet.REVIEWING else self.details.max_points
        return own or 100.0

    def points(self, percent: float | None, sheet: str = Sheet.ACTIVITY) -> float | None:
        return None if percent is None else percent * self.max_points(sheet) / 100


class Entry(Base):
    """One student in one activity, whether or not they handed anything in."""

    __tablename__ = "grades_entries"
    __table_args__ = (
        UniqueConstraint("activity_id", "student_id"),
        Index("ix_grades_entries_stamps", "activity_id", "student_id", "submission", "stamp"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    activity_id: Mapped[ActivityId]
    student_id: Mapped[PersonId]
    submission: Mapped[str | None]
    last_submission: Mapped[str | None]
    """Remembered while the student or their work is missing."""
    title: Mapped[str | None]
    url: Mapped[str | None]
    lms_grade: Mapped[float | None]
    review_note: Mapped[str | None] = mapped_column(MessageText)
    """What was left out of the work's reviews."""
    assessed: Mapped[float | None]
    """The weighted mean of the teachers' own assessments in the LMS."""
    gradebook: Mapped[GradebookEntry | None] = mapped_column(Record(GradebookEntry, remembered=4096))
    in_column: Mapped[GradebookEntry | None] = mapped_column(Record(GradebookEntry, remembered=4096))
    unconfirmed_since: Mapped[datetime | None]
    """Set at the student's launch. They are shown no grade until the LMS has been asked whether it still shows it."""
    seen: Mapped[float | None]
    """The last grade that the student could see."""

    mark: Mapped[float | None]
    mark_calibrates: Mapped[bool] = mapped_column(default=True)
    marked_submission: Mapped[str | None]
    """A mark lapses if the student hands in other work."""
    mark_criteria: Mapped[dict[str, Any] | None]
    """The points for each criterion, by its key."""
    mark_comment: Mapped[str | None]
    marker_id: Mapped[ActorId]
    confirmed_grade: Mapped[float | None]
    """A mark or assessment far from the reviews, which the teacher has said is meant."""
    penalty_grade: Mapped[float | None]
    """Likewise, an assessment that the teacher has said is a penalty."""
    calibrating_override: Mapped[float | None]
    """The override that the teacher confirmed as their judgement of the work. If it changes, it stops calibrating."""

    estimate: Mapped[Grade | None] = mapped_column(Record(Grade))
    stamp: Mapped[Stamp]

    student: Mapped[Person] = relationship(foreign_keys="Entry.student_id")


class StoredOutline(Base):
    """See `stored_outlines`."""

    __tablename__ = "grades_outlines"

    entry_id: Mapped[int] = mapped_column(ForeignKey("grades_entries.id", ondelete="CASCADE"), primary_key=True)
    basis: Mapped[int] = mapped_column(BigInteger)
    earned: Mapped[float | None]
    """The grade for reviewing that `reviewing` was worked out for."""
    # For `tallies`.
    by_teacher: Mapped[bool]
    sent: Mapped[bool]
    unsent: Mapped[bool]
    waiting: Mapped[bool]
    # JSON, of which a page reads one.
    row: Mapped[str | None]
    publish_activity: Mapped[str | None]
    publish_column: Mapped[str | None]
    regrade_activity: Mapped[str | None]
    regrade_column: Mapped[str | None]
    reviewing: Mapped[str | None]
    undo: Mapped[str | None]


class StoredReview(Base):
    __tablename__ = "grades_reviews"
    __table_args__ = (UniqueConstraint("activity_id", "lms_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    activity_id: Mapped[ActivityId]
    lms_id: Mapped[str]
    submission: Mapped[str]
    reviewer_id: Mapped[PersonId]
    percent: Mapped[float]
    weight: Mapped[float]
    criteria: Mapped[list[Any]]
    """Pairs of a criterion and its percentage."""
    revision: Mapped[str] = mapped_column(default="")
    """While the LMS reports the same revision, the criteria are not read again."""
    excluded: Mapped[bool] = mapped_column(default=False)
    withdrawn: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Missing from the LMS. Only an excluded review is kept so, to stay excluded if it comes back."""

    reviewer: Mapped[Person] = relationship()


class HeldQueue(Base):
    """The submissions that one marker was asked to grade next."""

    __tablename__ = "grades_queues"

    activity_id: Mapped[ActivityId] = mapped_column(primary_key=True, index=False)
    marker_id: Mapped[PersonId] = mapped_column(primary_key=True)
    submissions: Mapped[list[str]]


class ReviewerRecord(Base):
    __tablename__ = "grades_reviewers"

    person_id: Mapped[PersonId] = mapped_column(primary_key=True, index=False)
    course_id: Mapped[CourseId]
    record: Mapped[Reviewer] = mapped_column(Record(Reviewer))

    person: Mapped[Person] = relationship()


class Publication(Base):
    """One request to send grades, or to undo an earlier one."""

    __tablename__ = "grades_publications"
    __table_args__ = (
        unique_while("uq_grades_publications_unfinished", "finished_at IS NULL", "activity_id"),
        history("created_at"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    activity_id: Mapped[ActivityId]
    sheet: Mapped[str]
    undo: Mapped[bool] = mapped_column(default=False)
    regrade: Mapped[bool] = mapped_column(default=False, server_default=false())
    automatic: Mapped[bool] = mapped_column(default=False)
    actor_id: Mapped[ActorId]
    created_at: Mapped[datetime] = mapped_column(default=now)
    finished_at: Mapped[datetime | None]
    data_pulled_at: Mapped[datetime | None]
    method: Mapped[str]
    teacher_grades: Mapped[int]

    activity: Mapped[Activity] = relationship()
    actor: Mapped[Person | None] = relationship()

    @property
    def recovered(self) -> bool:
        return self.method == RECOVERED


class Delivery(Base):
    """One student's part of a publication."""

    __tablename__ = "grades_deliveries"
    __table_args__ = (history(),)

    id: Mapped[int] = mapped_column(primary_key=True)
    publication_id: Mapped[int] = mapped_column(ForeignKey("grades_publications.id", ondelete="CASCADE"), index=True)
    student_id: Mapped[PersonId]
    value: Mapped[float | None]
    expected: Mapped[float | None]
    """What the LMS held at the preview. If it holds anything else when we come to write, we don't."""
    provisional: Mapped[bool] = mapped_column(default=False)
    explanation: Mapped[Grade | None] = mapped_column(Record(Grade), deferred=True)
    """None for a grade that a teacher set."""
    by_teacher: Mapped[bool] = column_property(explanation.is_(None))
    kept: Mapped[bool] = mapped_column(default=False, server_default=false())
    """It stands still although it may not be released yet: a teacher chose that, or an earlier version sent it."""
    replaces_id: Mapped[DeliveryId]
    """The delivery whose grade this one replaced."""
    outcome: Mapped[str] = mapped_column(default=Outcome.PENDING)
    cause: Mapped[str | None] = mapped_column(MessageText)
    read_back: Mapped[float | None]
    for_work: Mapped[bool] = mapped_column(default=True, server_default=true())
    """Whether the student had handed something in."""
    attempted_at: Mapped[datetime | None]
    receipt: Mapped[str | None]
    """With which to ask the LMS whether the write is still in its queue."""
    earlier_attempt_id: Mapped[DeliveryId]
    """A write to the same cell that was still unconfirmed when this one was made."""
    stamp: Mapped[Stamp]

    publication: Mapped[Publication] = relationship()
    student: Mapped[Person] = relationship()
    replaces: Mapped["Delivery | None"] = relationship(remote_side=id, foreign_keys="Delivery.replaces_id")
    earlier_attempt: Mapped["Delivery | None"] = relationship(
        remote_side=id, foreign_keys="Delivery.earlier_attempt_id"
    )


class Cell(Base):
    """What the LMS holds for one student on one sheet, and whether we put it there."""

    __tablename__ = "grades_cells"
    __table_args__ = (history(),)

    activity_id: Mapped[ActivityId] = mapped_column(primary_key=True, index=False)
    student_id: Mapped[PersonId] = mapped_column(primary_key=True)
    sheet: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[float | None]
    delivery_id: Mapped[DeliveryId]
    """Our last delivery that arrived and was not undone."""
    own_value: Mapped[float | None]
    """How that delivery reads in the LMS. It follows the LMS's own rounding, and a change of maximum."""
    max_points: Mapped[float | None]
    """What the last grade here was out of."""
    removed: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Someone emptied it, so automatic passback leaves it empty."""
    revised: Mapped[bool] = mapped_column(default=False, server_default=false())
    """A teacher has changed what the grade rests on, so it no longer stands still, until the next one is sent."""
    attempt_id: Mapped[DeliveryId]
    """Set before a write, so that a value which arrives while we crash is still known as ours."""
    stamp: Mapped[Stamp]

    delivery: Mapped[Delivery | None] = relationship(foreign_keys="Cell.delivery_id")
    attempt: Mapped[Delivery | None] = relationship(foreign_keys="Cell.attempt_id")


class Recheck(Base):
    """A student's request that a teacher look at their work."""

    __tablename__ = "grades_rechecks"
    __table_args__ = (
        unique_while("uq_grades_rechecks_open", "answered_at IS NULL", "activity_id", "student_id"),
        history("asked_at"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    activity_id: Mapped[ActivityId]
    student_id: Mapped[PersonId]
    message: Mapped[str]
    asked_at: Mapped[datetime] = mapped_column(default=now)
    answered_at: Mapped[datetime | None]
    answered_by_id: Mapped[ActorId]
    reply: Mapped[str] = mapped_column(default="")
