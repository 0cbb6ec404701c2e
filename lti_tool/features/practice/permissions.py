"""What a student may be offered, and which results they have been shown. Jobs and pages both ask here."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Text, bindparam, cast, func, select

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.practice.models import SOURCES, ProblemSource, QuizPermission
from lti_tool.lms.quizzes import Availability

_AVAILABILITY = TypeAdapter(Availability)
_PERMISSIONS = select(
    QuizPermission.student_id,
    QuizPermission.source_id,
    QuizPermission.rules,
    cast(QuizPermission.attempt, Text),
    cast(QuizPermission.review, Text),
)
_OF_SOURCES = _PERMISSIONS.where(QuizPermission.source_id.in_(bindparam("sources", expanding=True)))
_WITH_STUDENTS_OWN = SOURCES.add_columns(*_PERMISSIONS.selected_columns).outerjoin(
    QuizPermission, (QuizPermission.source_id == ProblemSource.id) & (QuizPermission.student_id == bindparam("student"))
)


@dataclass(frozen=True)
class SourceAccess:
    """The ids of the sources that one student may practise in, and of those whose results they may see."""

    open: set[int] = field(default_factory=set)
    """Marked as practice, and the student can start it now."""
    released: set[int] = field(default_factory=set)


def access_by_student(sources: Sequence[ProblemSource]) -> defaultdict[int, SourceAccess]:
    return _access(sources, db.execute(_OF_SOURCES, {"sources": [source.id for source in sources]}).all())


def access_counts(sources: Sequence[ProblemSource], students: Sequence[int]) -> tuple[Counter[int], Counter[int]]:
    """For each source, to how many of these students it is open, and to how many it is released."""
    terms = list(_PERMISSIONS.selected_columns)[1:]
    alike = select(func.count(), *terms).where(QuizPermission.student_id.in_(students)).group_by(*terms)
    uploads = [source for source in sources if source.upload]
    opened = Counter({each.id: len(students) for each in uploads if each.practice})
    released, by_id = Counter({each.id: len(students) for each in uploads}), {each.id: each for each in sources}
    for count, source_id, *own in db.execute(alike):
        if source_id in by_id:
            is_open, is_released = _open_and_released(by_id[source_id], *own)
            opened[source_id] += count * is_open
            released[source_id] += count * is_released
    return opened, released


def sources_and_access(student: Person) -> tuple[list[ProblemSource], SourceAccess]:
    """The course's sources and one student's access to them, in one query."""
    rows = db.execute(_WITH_STUDENTS_OWN, {"course_id": student.course_id, "student": student.id}).all()
    sources = [row[0] for row in rows]
    return sources, _access(sources, (row[1:] for row in rows))[student.id]


def _access(sources: Sequence[ProblemSource], permissions: Iterable[Sequence[Any]]) -> defaultdict[int, SourceAccess]:
    """Uploads are open and released to all, as the judge has shown their results."""
    by_id = {source.id: source for source in sources}
    uploads = [source for source in sources if source.upload]
    found: defaultdict[int, SourceAccess] = defaultdict(
        lambda: SourceAccess({each.id for each in uploads if each.practice}, {each.id for each in uploads})
    )

    # A class's permissions are nearly all alike.
    @cache
    def open_and_released(source_id: int, rules: str, attempt: str | None, review: str | None) -> tuple[bool, bool]:
        return _open_and_released(by_id[source_id], rules, attempt, review)

    for student, source_id, *terms in permissions:
        if source_id in by_id:
            is_open, is_released = open_and_released(source_id, *terms)
            if is_open:
                found[student].open.add(source_id)
            if is_released:
                found[student].released.add(source_id)
    return found


def _open_and_released(source: ProblemSource, rules: str, attempt: str | None, review: str | None) -> tuple[bool, bool]:
    if not source.details.visible or rules != source.details.rules:
        return False, False
    offered = source.practice and not (source.details.obstacle or source.details.grade_risk)
    return offered and _applies(attempt, source), _applies(review, source)


def _applies(stored: str | None, source: ProblemSource) -> bool:
    if stored is None:
        return False
    allowed = _AVAILABILITY.validate_json(stored)
    return (source.restriction_met or not allowed.conditional) and (
        allowed.until is None or time.time() < allowed.until
    )
