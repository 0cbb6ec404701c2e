"""What is stored of written feedback. No row that hangs from one student says what another thinks of them."""

import secrets
from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, ForeignKey, Index, UniqueConstraint, select, update
from sqlalchemy.orm import Mapped, mapped_column, relationship

from engines.grades.feedback import FLAGS, Label, labels_of
from engines.grades.reviewing import Weights
from lti_tool.core.courses import Person, PersonId
from lti_tool.core.database import Base, Record, db, find_or_add
from lti_tool.features.grades.models import ActivityId
from lti_tool.lms.feedback import ReviewComment

MAX_CHARACTERS = 100_000
"""Of one review, for the model to read."""


class Feedback(Base):
    """An activity's feedback as a whole, and the settings of its grade for reviewing."""

    __tablename__ = "grades_feedback"

    activity_id: Mapped[ActivityId] = mapped_column(primary_key=True, index=False)
    read_at: Mapped[datetime | None]
    changed_at: Mapped[datetime | None]
    """When a review was last found new or edited."""
    collecting: Mapped[bool] = mapped_column(default=False)
    """Reviewing was not over at the last reading, so the clock looks for new reviews."""
    scores_digest: Mapped[str] = mapped_column(default="")
    criteria: Mapped[dict[str, Any]] = mapped_column(default=dict)
    reviews_each: Mapped[int] = mapped_column(default=0)
    corrections_revision: Mapped[int] = mapped_column(default=0)
    criticisms: Mapped[list[Any] | None] = mapped_column(deferred=True)
    """For each criterion, what is criticised most. None while that has to be worked out again."""

    weights: Mapped[Weights] = mapped_column(Record(Weights), default=Weights())
    counts_labels: Mapped[bool] = mapped_column(default=False)
    usual_rating: Mapped[float | None]
    counted_usual_rating: Mapped[float | None]
    """As the teacher previewed it. None while ratings don't count."""


def locked_feedback(activity_id: int) -> Feedback:
    """Whatever changes an activity's reviews starts here, and so waits its turn."""
    feedback = find_or_add(Feedback, {"activity_id": activity_id})
    db.flush()
    db.execute(update(Feedback).filter_by(activity_id=activity_id).values(collecting=Feedback.collecting))
    db.refresh(feedback)
    return feedback


class Author(Base):
    __tablename__ = "grades_feedback_authors"

    activity_id: Mapped[ActivityId] = mapped_column(primary_key=True, index=False)
    student_id: Mapped[PersonId] = mapped_column(primary_key=True)
    submission: Mapped[str] = mapped_column(index=True)
    url: Mapped[str]
    withheld: Mapped[bool]

    student: Mapped[Person] = relationship()


class PeerReview(Base):
    """One that a student was asked to write of another's work, whether or not they have."""

    __tablename__ = "grades_feedback_reviews"
    __table_args__ = (
        UniqueConstraint("activity_id", "submission", "reviewer_id"),
        # So that counting a class's reviews does not read their text.
        Index(
            "ix_grades_feedback_reviews_counted",
            *("activity_id", "reviewer_id", "withdrawn", "finished", "has_text", "has_files", "described_revision"),
            *("flagged", "labels", "submission", "id"),
        ),
    )

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: secrets.token_hex(8))
    """Random, because authors see it and get their reviews in its order."""
    activity_id: Mapped[ActivityId]
    submission: Mapped[str]
    reviewer_id: Mapped[PersonId]
    finished: Mapped[bool]
    withdrawn: Mapped[bool] = mapped_column(default=False)
    """Missing from the LMS. Its text is deleted, and what people made of it is kept in case it comes back."""
    percent: Mapped[float | None]
    revision: Mapped[str]
    has_files: Mapped[bool]
    has_text: Mapped[bool]
    text_digest: Mapped[str]
    is_pasted: Mapped[bool] = mapped_column(default=False)
    described_revision: Mapped[int | None]
    """The activity's `corrections_revision` that the model knew. None until it has read this text."""
    labels: Mapped[str] = mapped_column(default="")
    """Joined by spaces, so that the database can search and count them."""
    flagged: Mapped[bool] = mapped_column(default=False)

    predicted: Mapped[list[str]] = mapped_column(default=list)
    corrections: Mapped[dict[str, Any] | None]
    dismissed: Mapped[list[str]] = mapped_column(default=list)
    """The flags that a teacher has dealt with."""
    critical_spans: Mapped[list[Any]] = mapped_column(default=list)
    comments: Mapped[tuple[ReviewComment, ...]] = mapped_column(Record(tuple[ReviewComment, ...]))

    reviewer: Mapped[Person] = relationship()

    @property
    def text(self) -> str:
        return text_of(self.comments)

    @property
    def label_set(self) -> set[Label]:
        return set(map(Label, self.labels.split()))

    def relabel(self) -> None:
        """After a change to anything that its labels rest on."""
        if self.has_text:
            labels = labels_of(self.predicted, self.is_pasted, self.percent, self.corrections)
        else:
            labels = {Label.EMPTY} if self.finished and not (self.has_files or self.withdrawn) else set()
        self.labels = " ".join(sorted(labels))
        self.flagged = any(flag in labels and flag not in self.dismissed for flag in FLAGS)


def text_of(comments: Collection[ReviewComment]) -> str:
    return "\n".join(comment.text for comment in comments)[:MAX_CHARACTERS]


class Response(Base):
    """An author's rating or report of one review."""

    __tablename__ = "grades_feedback_responses"
    __table_args__ = (UniqueConstraint("review_id", "author_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    activity_id: Mapped[ActivityId]
    author_id: Mapped[PersonId]
    review_id: Mapped[str | None] = mapped_column(ForeignKey("grades_feedback_reviews.id", ondelete="SET NULL"))
    """With a cascade, the row would be in the reviewer's export. `erasure` deletes it instead."""
    helpful: Mapped[bool | None]
    report: Mapped[str | None]
    report_open: Mapped[bool] = mapped_column(default=False, index=True)

    author: Mapped[Person] = relationship()


class PooledRating(Base):
    """How helpful authors find one reviewer, out of 100. There is none for a reviewer with too few ratings."""

    __tablename__ = "grades_feedback_ratings"

    activity_id: Mapped[ActivityId] = mapped_column(primary_key=True, index=False)
    reviewer_id: Mapped[PersonId] = mapped_column(primary_key=True)
    latest: Mapped[float | None]
    counted: Mapped[float | None]
    """As the teacher previewed it. The grade and the reviewer get only this, so no rating shows by its timing."""


IS_WRITTEN: ColumnElement[bool] = ~PeerReview.withdrawn & (PeerReview.finished | PeerReview.has_text)
NEEDS_TEACHER: ColumnElement[bool] = ~PeerReview.withdrawn & (
    PeerReview.flagged | PeerReview.id.in_(select(Response.review_id).where(Response.report_open))
)
IS_UNDESCRIBED: ColumnElement[bool] = PeerReview.has_text & PeerReview.described_revision.is_(None)
