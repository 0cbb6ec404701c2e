"""What is kept of an uploaded sheet: who made each work, and its reviews. Never the file."""

from datetime import datetime
from typing import Annotated, Any

from sqlalchemy import ForeignKey, select
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_tool.core.courses import Person, PersonId
from lti_tool.core.database import Base, db, now
from lti_tool.features.grades.models import Activity, ActivityId

UploadId = Annotated[int, mapped_column(ForeignKey("grades_uploads.id", ondelete="CASCADE"), index=True)]


class SheetUpload(Base):
    """One file. An activity keeps those that were replaced, and is deleted while none of its files is in use."""

    __tablename__ = "grades_uploads"

    id: Mapped[int] = mapped_column(primary_key=True)
    activity_id: Mapped[ActivityId]
    file_name: Mapped[str]
    uploaded_at: Mapped[datetime] = mapped_column(default=now)
    in_use: Mapped[bool] = mapped_column(default=False)
    works: Mapped[int]
    reviews: Mapped[int]


class UploadedAuthor(Base):
    __tablename__ = "grades_uploaded_authors"

    upload_id: Mapped[UploadId] = mapped_column(primary_key=True, index=False)
    student_id: Mapped[PersonId] = mapped_column(primary_key=True)
    submission: Mapped[str]
    title: Mapped[str]
    name_digests: Mapped[list[str]]
    """Of the sheet's names for the work, so that the next file is matched as this one was."""

    student: Mapped[Person] = relationship()


class UploadedReview(Base):
    __tablename__ = "grades_uploaded_reviews"

    upload_id: Mapped[UploadId] = mapped_column(primary_key=True, index=False)
    submission: Mapped[str] = mapped_column(primary_key=True)
    reviewer_id: Mapped[PersonId] = mapped_column(primary_key=True)
    name_digest: Mapped[str]
    """Of the sheet's name for the reviewer."""
    percent: Mapped[float]
    weight: Mapped[float]
    criteria: Mapped[list[Any]]
    """Pairs of a criterion and its percentage."""
    comment: Mapped[str] = mapped_column(default="", server_default="")

    reviewer: Mapped[Person] = relationship()


def uploads_of(activity: Activity) -> list[SheetUpload]:
    """The newest first."""
    return list(db.scalars(select(SheetUpload).filter_by(activity_id=activity.id).order_by(SheetUpload.id.desc())))


def upload_in_use(activity: Activity) -> SheetUpload | None:
    return next((each for each in uploads_of(activity) if each.in_use), None)


def uploaded_activities(course_id: int) -> list[Activity]:
    """Deleted ones too, until they are erased."""
    with_file = Activity.id.in_(select(SheetUpload.activity_id))
    return list(db.scalars(select(Activity).filter_by(course_id=course_id).where(with_file).order_by(Activity.id)))
