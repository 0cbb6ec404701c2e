"""The record of each job."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index, false
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.core.courses import CourseId
from lti_tool.core.database import Base, now, unique_while
from lti_tool.core.stored_messages import MessageText

WAITING = "state = 'queued' AND attempts = 0"


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    SUSPENDED = "suspended"
    """Until its feature is switched on again."""


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (
        # Repeated clicks make one job.
        unique_while("uq_jobs_waiting", WAITING, "course_id", "kind", "arguments"),
        unique_while("uq_jobs_running", "state = 'running'", "course_id", "lock"),
        Index(None, "kind", "course_id", "created_at", "scheduled"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    kind: Mapped[str]
    arguments: Mapped[str]
    """JSON with sorted keys, holding ids and no data."""
    queue: Mapped[str]
    lock: Mapped[str]
    """Jobs of one course that share a lock run one at a time."""
    scheduled: Mapped[bool] = mapped_column(default=False, server_default=false())
    """The clock asked for it, or for the job that led to it, and no person has. It gives way to the others."""
    state: Mapped[str] = mapped_column(default=State.QUEUED, index=True)
    attempts: Mapped[int] = mapped_column(default=0)
    step: Mapped[str] = mapped_column(MessageText)
    progress: Mapped[float] = mapped_column(default=0.0)
    error: Mapped[str | None] = mapped_column(MessageText)
    created_at: Mapped[datetime] = mapped_column(default=now)
    not_before: Mapped[datetime] = mapped_column(default=now)
    touched_at: Mapped[datetime] = mapped_column(default=now)
    """When it was last sent to the broker, last gave a sign of life, or ended."""


UNFINISHED = Job.state.in_((State.QUEUED, State.RUNNING))
