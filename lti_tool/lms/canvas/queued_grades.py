"""Grades that wait in Canvas's queue, and finding a teacher's edit that one of them replaced.

Canvas saves grades in a background job, and has no conditional write. Its grade history keeps what the job replaced.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_tool.core.courses import Course, Person, PersonId, people_of
from lti_tool.core.database import Base, db, insert_missing
from lti_tool.lms.canvas.client import Client, Record, seconds
from lti_tool.lms.canvas.scopes import Api

UNUSED_FIELDS = ("body", "preview_url", "attachments", "discussion_entries")
_LOOK_SECONDS = 120
"""How long before its job was queued a write may have looked at the grades."""


class QueuedGrade(Base):
    """Kept until the history has been checked, because Canvas's job can outlast the worker that asked for it."""

    __tablename__ = "canvas_queued_grades"

    person_id: Mapped[PersonId] = mapped_column(primary_key=True, index=False)
    assignment_id: Mapped[str] = mapped_column(primary_key=True)
    progress_id: Mapped[str]
    points: Mapped[float | None]
    seen_points: Mapped[float | None]
    seen_graded_at: Mapped[float | None]
    """In seconds since 1970, by Canvas's clock."""

    person: Mapped[Person] = relationship(lazy="joined")


@dataclass(frozen=True)
class Write:
    """A grade that we sent, and what the submission held when we last looked."""

    points: float | None
    seen_points: float | None
    seen_graded_at: float | None

    @classmethod
    def over(cls, seen: Record, points: float | None) -> "Write":
        return cls(points, entered_points(seen), seconds(seen.get("graded_at")))


@dataclass(frozen=True)
class Interval:
    """From our look to our write, by Canvas's clock."""

    start: float
    end: float = math.inf

    @classmethod
    def of_job(cls, job: Record) -> "Interval":
        return cls((seconds(job["created_at"]) or 0) - _LOOK_SECONDS, seconds(job["updated_at"]) or 0)


def entered_points(submission: Record) -> float | None:
    """Before any late penalty, which Canvas takes off whatever grade is entered."""
    points: float | None = submission.get("entered_score", submission.get("score"))
    return points


def holds(submission: Record, points: float | None) -> bool:
    entered = entered_points(submission)
    if submission.get("excused") or entered is None or points is None:
        return entered is points and not submission.get("excused")
    return math.isclose(entered, points, abs_tol=1e-4)


def remember(course: Course, assignment_id: str, progress_id: str, writes: Mapping[str, Write]) -> None:
    people, job = people_of(course), {"assignment_id": assignment_id, "progress_id": progress_id}
    rows = [{"person_id": people[key].id, **job, **asdict(write)} for key, write in writes.items() if key in people]
    earlier = QueuedGrade.person_id.in_([row["person_id"] for row in rows])
    db.execute(delete(QueuedGrade).where(earlier, QueuedGrade.assignment_id == assignment_id))
    insert_missing(QueuedGrade, rows)
    db.commit()


def unchecked(course: Course, assignment_id: str) -> dict[str, dict[str, Write]]:
    """By the id of their job's progress, and by student."""
    query = select(QueuedGrade).where(_in(course)).filter_by(assignment_id=assignment_id)
    jobs: defaultdict[str, dict[str, Write]] = defaultdict(dict)
    # Flushing the caller's changes would hold SQLite's write lock over the calls to Canvas that follow.
    for grade in db.scalars(query.execution_options(populate_existing=True, autoflush=False)):
        jobs[grade.progress_id][grade.person.lms_id] = Write(grade.points, grade.seen_points, grade.seen_graded_at)
    return jobs


def forget(course: Course, progress_id: str) -> None:
    db.execute(delete(QueuedGrade).where(_in(course)).filter_by(progress_id=progress_id))
    db.commit()


def _in(course: Course) -> ColumnElement[bool]:
    return QueuedGrade.person_id.in_(select(Person.id).filter_by(course_id=course.id))


def replaced_edits(
    client: Client, assignment_id: str, writes: Mapping[str, Write], interval: Interval
) -> dict[str, Record]:
    """By student, the version that a teacher saved between our look and our write."""
    query = {"assignment_id": assignment_id, "exclude_response_fields[]": UNUSED_FIELDS}
    versions = defaultdict(list)
    # Versions have no ids of their own, so `rows` would keep only one for each student.
    for page in client.pages(Api.GRADE_HISTORY, query=query):
        for version in page:
            versions[str(version["user_id"])].append(version)
    found = ((student, _replaced_edit(versions[student], write, interval)) for student, write in writes.items())
    return {student: edit for student, edit in found if edit}


def _replaced_edit(newest_first: Sequence[Record], ours: Write, interval: Interval) -> Record | None:
    if not newest_first or not holds(newest_first[0], ours.points) or _graded_at(newest_first[0]) > interval.end:
        return None
    # A group's grade is saved once for each member, so there can be several versions of ours.
    before = next((each for each in newest_first if not holds(each, ours.points)), None)
    if before is None or holds(before, None) or holds(before, ours.seen_points):
        return None
    # Grading an empty cell reuses its version, so the one before ours can be a grade that was removed long ago.
    graded_at, seen_at = _graded_at(before), ours.seen_graded_at or 0
    after_look = graded_at > seen_at or (graded_at == seen_at and ours.seen_points is not None)
    return before if after_look and interval.start <= graded_at <= interval.end else None


def _graded_at(version: Record) -> float:
    return seconds(version.get("graded_at")) or 0
