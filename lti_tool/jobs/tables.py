"""The record of each job."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index, text
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.courses import CourseId
from lti_tool.database import Base, now


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


def _unique_while(name: str, condition: str, *columns: str) -> Index:
    return Index(name, *columns, unique=True, sqlite_where=text(condition), postgresql_where=text(condition))


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (
        # Repeated clicks make one job.
        _unique_while("uq_jobs_waiting", "state = 'queued' AND attempts = 0", "course_id", "kind", "arguments"),
        _unique_while("uq_jobs_running", "state = 'running'", "course_id", "lock"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    kind: Mapped[str]
    arguments: Mapped[str]
    """JSON with sorted keys, holding ids and no data."""
    queue: Mapped[str]
    lock: Mapped[str]
    """Jobs of one course that share a lock run one at a time."""
    state: Mapped[str] = mapped_column(default=State.QUEUED, index=True)
    attempts: Mapped[int] = mapped_column(default=0)
    step: Mapped[str]
    progress: Mapped[float] = mapped_column(default=0.0)
    error: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
    not_before: Mapped[datetime] = mapped_column(default=now)
    touched_at: Mapped[datetime] = mapped_column(default=now)
    """When it was last sent to the broker, last gave a sign of life, or ended."""
