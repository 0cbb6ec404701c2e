"""What a student may be offered, and which results they have been shown. Jobs and pages both ask here."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from pydantic import TypeAdapter
from sqlalchemy import Text, bindparam, cast, select

from lti_tool.core.database import db
from lti_tool.features.practice.models import ProblemSource, QuizPermission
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
_OF_STUDENT = _PERMISSIONS.where(QuizPermission.student_id == bindparam("student"))


@dataclass(frozen=True)
class SourceAccess:
    """The ids of the sources that one student may practise in, and of those whose results they may see."""

    open: set[int] = field(default_factory=set)
    """Marked as practice, and the student can start it now."""
    released: set[int] = field(default_factory=set)


def access_by_student(
    sources: Sequence[ProblemSource], student_id: int | None = None
) -> defaultdict[int, SourceAccess]:
    """For each student, or just for one. Uploads are open and released to all, as the judge has shown their results."""
    by_id, now = {source.id: source for source in sources}, time.time()
    uploads = [source for source in sources if source.upload]
    found: defaultdict[int, SourceAccess] = defaultdict(
        lambda: SourceAccess({each.id for each in uploads if each.practice}, {each.id for each in uploads})
    )

    # A class's permissions are nearly all alike.
    @cache
    def open_and_released(source_id: int, rules: str, attempt: str | None, review: str | None) -> tuple[bool, bool]:
        source = by_id[source_id]
        if not source.details.visible or rules != source.details.rules:
            return False, False
        offered = source.practice and not (source.details.obstacle or source.details.grade_risk)
        return offered and _applies(attempt, source, now), _applies(review, source, now)

    query = _OF_SOURCES if student_id is None else _OF_STUDENT
    for student, source_id, *terms in db.execute(query, {"sources": list(by_id), "student": student_id}).all():
        if source_id in by_id:
            is_open, is_released = open_and_released(source_id, *terms)
            if is_open:
                found[student].open.add(source_id)
            if is_released:
                found[student].released.add(source_id)
    return found


def _applies(stored: str | None, source: ProblemSource, now: float) -> bool:
    if stored is None:
        return False
    allowed = _AVAILABILITY.validate_json(stored)
    return (source.restriction_met or not allowed.conditional) and (allowed.until is None or now < allowed.until)
