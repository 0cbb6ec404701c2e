"""Grades that wait in Canvas's queue, and finding a teacher's edit that one of them replaced.

Canvas saves grades in a background job, and has no conditional write. Its grade history keeps what the job replaced.
"""

import math
import secrets
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, delete, func, insert, select, update
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_tool.core.courses import Course, Person, PersonId, people_of
from lti_tool.core.database import Base, db
from lti_tool.lms.canvas.client import Client, Record, seconds
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.canvas.submissions import UNUSED_FIELDS, entered_points, holds

_LOOK_SECONDS = 120
"""How long before its job was queued a write may have looked at the grades."""
_UNACKNOWLEDGED = "unacknowledged "
_UNACKNOWLEDGED_SECONDS = 24 * 3600
"""For how long a request that Canvas never answered may still turn out to have queued a job."""


class QueuedGrade(Base):
    """Stored before it is sent and kept until the history has been checked: a reply or a worker can be lost."""

    __tablename__ = "canvas_queued_grades"

    id: Mapped[int] = mapped_column(primary_key=True)
    person_id: Mapped[PersonId]
    assignment_id: Mapped[str]
    progress_id: Mapped[str]
    """Of Canvas's job. Until Canvas names one, an id of our own."""
    sent_at: Mapped[float]
    points: Mapped[float | None]
    seen_points: Mapped[float | None]
    seen_graded_at: Mapped[float | None]
    """Both times are in seconds since 1970, by Canvas's clock."""

    person: Mapped[Person] = relationship(lazy="joined")


@dataclass(frozen=True)
class Write:
    """A grade that we sent, and what the submission held when we last looked."""

    points: float | None
    seen_points: float | None
    seen_graded_at: float | None
    earlier: tuple[float | None, ...] = ()
    """What we sent before, which may yet arrive first."""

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


@dataclass(frozen=True)
class Batch:
    """The writes of one request, by student."""

    progress_id: str
    sent_at: float
    writes: dict[str, Write] = field(default_factory=dict)

    @property
    def acknowledged(self) -> bool:
        return not self.progress_id.startswith(_UNACKNOWLEDGED)

    @property
    def longest_interval(self) -> Interval:
        return Interval(self.sent_at - _LOOK_SECONDS, self.sent_at + _UNACKNOWLEDGED_SECONDS)


def remember(course: Course, assignment_id: str, sent_at: float, writes: Mapping[str, Write]) -> str:
    """Before sending. Returns the id under which they are kept until Canvas has acknowledged them."""
    people, own_id = people_of(course), _UNACKNOWLEDGED + secrets.token_hex(8)
    same = {"assignment_id": assignment_id, "progress_id": own_id, "sent_at": sent_at}
    rows = [
        {"person_id": people[key].id, "points": each.points, **same}
        | {"seen_points": each.seen_points, "seen_graded_at": each.seen_graded_at}
        for key, each in writes.items()
        if key in people
    ]
    if rows:
        db.execute(insert(QueuedGrade), rows)
    db.commit()
    return own_id


def acknowledge(own_id: str, progress_id: str) -> None:
    db.execute(update(QueuedGrade).filter_by(progress_id=own_id).values(progress_id=progress_id))
    db.commit()


def withdraw(own_id: str) -> None:
    """Canvas refused the request, so nothing will come of it."""
    db.execute(delete(QueuedGrade).filter_by(progress_id=own_id))
    db.commit()


def any_unchecked(course: Course) -> bool:
    return db.scalar(select(QueuedGrade.id).where(_in(course)).limit(1).execution_options(autoflush=False)) is not None


def unchecked(course: Course, assignment_id: str) -> list[Batch]:
    """Newest first."""
    query = select(QueuedGrade).where(_in(course)).filter_by(assignment_id=assignment_id).order_by(QueuedGrade.id)
    batches: dict[str, Batch] = {}
    sent: defaultdict[str, tuple[float | None, ...]] = defaultdict(tuple)
    # Flushing the caller's changes would hold SQLite's write lock over the calls to Canvas that follow.
    for grade in db.scalars(query.execution_options(populate_existing=True, autoflush=False)):
        batch = batches.setdefault(grade.progress_id, Batch(grade.progress_id, grade.sent_at))
        student = grade.person.lms_id
        batch.writes[student] = Write(grade.points, grade.seen_points, grade.seen_graded_at, sent[student])
        sent[student] += (grade.points,)
    return list(reversed(batches.values()))


def forget(course: Course, assignment_id: str, progress_id: str, students: Collection[str]) -> None:
    """With what was sent to them before, since Canvas runs a course's jobs in order."""
    ours = _in(course) & (QueuedGrade.assignment_id == assignment_id)
    last = select(func.max(QueuedGrade.id)).where(ours, QueuedGrade.progress_id == progress_id)
    people = select(Person.id).filter_by(course_id=course.id).where(Person.lms_id.in_(students))
    db.execute(
        delete(QueuedGrade).where(ours, QueuedGrade.person_id.in_(people), QueuedGrade.id <= (db.scalar(last) or 0))
    )
    db.commit()


def _in(course: Course) -> ColumnElement[bool]:
    return QueuedGrade.person_id.in_(select(Person.id).filter_by(course_id=course.id))


class History:
    """One assignment's grade history."""

    def __init__(self, client: Client, assignment_id: str, graded_together: bool) -> None:
        query = {"assignment_id": assignment_id, "exclude_response_fields[]": UNUSED_FIELDS}
        self._graded_together = graded_together
        self._newest_first: defaultdict[str, list[Record]] = defaultdict(list)
        # Versions have no ids of their own, so `rows` would keep only one for each student.
        for page in client.pages(Api.GRADE_HISTORY, query=query):
            for version in page:
                self._newest_first[str(version["user_id"])].append(version)

    def arrived(self, writes: Mapping[str, Write]) -> set[str]:
        """Those who now hold what we sent, where no job tells whether it was saved."""
        latest = {student: (self._newest_first[student] or [{}])[0] for student in writes}
        shown = {student for student, write in writes.items() if holds(latest[student], write.points)}
        untouched = any(holds(latest[student], writes[student].seen_points) for student in writes.keys() - shown)
        # A single emptied cell, among others that we meant to empty, is a teacher's doing.
        return set() if untouched and [writes[student].points for student in shown] == [None] else shown

    def replaced_edits(self, writes: Mapping[str, Write], interval: Interval) -> dict[str, Record]:
        """By student, the version that a teacher saved between our look and our write."""
        found = ((student, self._replaced_edit(student, write, interval)) for student, write in writes.items())
        return {student: edit for student, edit in found if edit}

    def _replaced_edit(self, student: str, ours: Write, interval: Interval) -> Record | None:
        versions = self._newest_first[student]
        if not versions or not holds(versions[0], ours.points) or _graded_at(versions[0]) > interval.end:
            return None
        older = self._before(versions, ours)
        if not older or holds(before := older[0], ours.seen_points) or holds(before, ours.points):
            return None
        # Removing a grade sets no date, but there was one when we looked.
        if holds(before, None):
            return before
        # In older Canvas, grading an empty cell reuses its version, so this can be a grade that was removed long ago.
        graded_at, seen_at = _graded_at(before), ours.seen_graded_at or 0
        follows_look = ours.seen_points is not None or any(holds(each, None) for each in older)
        after_look = graded_at > seen_at or (graded_at == seen_at and follows_look)
        return before if after_look and interval.start <= graded_at <= interval.end else None

    def _before(self, newest_first: Sequence[Record], ours: Write) -> list[Record]:
        """The versions before those that we wrote since our look."""
        sent = [ours.points, *ours.earlier]
        for place, version in enumerate(newest_first):
            if holds(version, ours.seen_points) or not any(holds(version, points) for points in sent):
                return list(newest_first[place:])
            # Only a group's grade is saved several times, once for each member. Else a second removal is a teacher's.
            if holds(version, None) and not self._graded_together:
                sent.remove(None)
        return []


def _graded_at(version: Record) -> float:
    return seconds(version.get("graded_at")) or 0
