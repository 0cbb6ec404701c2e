"""What a student may be offered, and which results they have been shown. Jobs and pages both ask here."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial, reduce
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Text, bindparam, case, cast, func, select

from lti_tool.core.courses import Person
from lti_tool.core.database import constant, db
from lti_tool.features.practice.models import IS_LISTED, ProblemSource, QuizPermission
from lti_tool.lms.quizzes import Availability, Quiz

_QUIZ = TypeAdapter(Quiz)
_availability = lru_cache(maxsize=1024)(TypeAdapter(Availability).validate_json)
_PERMISSIONS = select(
    QuizPermission.student_id,
    QuizPermission.source_id,
    QuizPermission.rules,
    cast(QuizPermission.attempt, Text),
    cast(QuizPermission.review, Text),
)
_OF_SOURCES = _PERMISSIONS.where(QuizPermission.source_id.in_(bindparam("sources", expanding=True)))
# JSON escapes these characters, and a quiz's rules are a digest.
_FIELD, _ROW = "\x1f", "\x1d"
_SOURCE_AND_TERMS = (
    ProblemSource.id,
    case((ProblemSource.practice, constant("1"))),
    case((ProblemSource.restriction_met, constant("1"))),
    case((ProblemSource.upload.is_not(None), constant("1"))),
    ProblemSource.details,
    *list(_PERMISSIONS.selected_columns)[2:],
)
_FIELDS: list[ColumnElement[str]] = [func.coalesce(cast(each, Text), constant("")) for each in _SOURCE_AND_TERMS]
_AS_TEXT = reduce(lambda row, field: row + constant(_FIELD) + field, _FIELDS)
OWN_PERMISSIONS = (
    select(func.aggregate_strings(_AS_TEXT, _ROW))
    .select_from(ProblemSource)
    .outerjoin(
        QuizPermission,
        (QuizPermission.source_id == ProblemSource.id) & (QuizPermission.student_id == bindparam("student")),
    )
    .where(ProblemSource.course_id == bindparam("course"), IS_LISTED)
)
"""The course's sources and the student's permissions, as one value, so that it can travel in another query's row."""


class Source(NamedTuple):
    """As much of a `ProblemSource` as decides who may use it."""

    id: int
    practice: bool
    restriction_met: bool
    upload: bool
    details: Quiz


@dataclass(frozen=True)
class SourceAccess:
    """The ids of the sources that one student may practise in, and of those whose results they may see."""

    open: set[int] = field(default_factory=set)
    """Marked as practice, and the student can start it now."""
    released: set[int] = field(default_factory=set)

    def add(self, source_id: int, is_open: bool, is_released: bool) -> None:
        if is_open:
            self.open.add(source_id)
        if is_released:
            self.released.add(source_id)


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


def sources_and_access(student: Person) -> tuple[list[Source], SourceAccess]:
    """The course's sources, in no order, and one student's access to them."""
    return read_permissions(db.scalar(OWN_PERMISSIONS, {"course": student.course_id, "student": student.id}))


def read_permissions(text: str | None) -> tuple[list[Source], SourceAccess]:
    """`text` comes from `OWN_PERMISSIONS`."""
    rows = [_parsed(row) for row in text.split(_ROW)] if text else []
    sources = [source for source, _terms in rows]
    access = _to_uploads(sources)
    for source, terms in rows:
        if terms:
            access.add(source.id, *_open_and_released(source, *terms))
    return sources, access


@lru_cache(maxsize=2048)
def _parsed(row: str) -> tuple[Source, tuple[str, str, str] | None]:
    """Most of a class share each row."""
    number, practice, restriction_met, upload, details, rules, attempt, review = row.split(_FIELD)
    source = Source(int(number), bool(practice), bool(restriction_met), bool(upload), _QUIZ.validate_json(details))
    return source, (rules, attempt, review) if attempt or review else None


def _to_uploads(sources: Sequence[Source | ProblemSource]) -> SourceAccess:
    """They are open and released to all, as the judge has shown their results."""
    uploads = [source for source in sources if source.upload]
    return SourceAccess({each.id for each in uploads if each.practice}, {each.id for each in uploads})


def _access(sources: Sequence[ProblemSource], permissions: Iterable[Sequence[Any]]) -> defaultdict[int, SourceAccess]:
    by_id = {source.id: source for source in sources}
    found = defaultdict[int, SourceAccess](partial(_to_uploads, [source for source in sources if source.upload]))

    # A class's permissions are nearly all alike.
    @cache
    def open_and_released(source_id: int, rules: str, attempt: str | None, review: str | None) -> tuple[bool, bool]:
        return _open_and_released(by_id[source_id], rules, attempt, review)

    for student, source_id, *terms in permissions:
        if source_id in by_id:
            found[student].add(source_id, *open_and_released(source_id, *terms))
    return found


def _open_and_released(
    source: Source | ProblemSource, rules: str, attempt: str | None, review: str | None
) -> tuple[bool, bool]:
    if not source.details.visible or rules != source.details.rules:
        return False, False
    offered = source.practice and not (source.details.obstacle or source.details.grade_risk)
    return offered and _applies(attempt, source), _applies(review, source)


def _applies(stored: str | None, source: Source | ProblemSource) -> bool:
    if not stored:
        return False
    allowed = _availability(stored)
    return (source.restriction_met or not allowed.conditional) and (
        allowed.until is None or time.time() < allowed.until
    )
