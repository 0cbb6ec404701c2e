"""Which questions one student may be asked, and their schedule. The conditions take `course` and `student` when run."""

import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Executable, Text, and_, bindparam, cast, func, or_, select

from engines.practice.spacing import Memory
from lti_tool.core.courses import Person
from lti_tool.core.database import db, engine, upsert
from lti_tool.features.practice.bank import offering
from lti_tool.features.practice.bank.models import Category, HostedQuestion, Membership, QuestionReport
from lti_tool.features.practice.player.models import Card

OFFERED = and_(HostedQuestion.course_id == bindparam("course"), offering.is_offered())
REPORTED = HostedQuestion.id.in_(
    select(QuestionReport.question_id).filter_by(student_id=bindparam("student"), settled_at=None)
)


def is_askable(joined: bool = False) -> ColumnElement[bool]:
    """Of a question that is known to be of the student's course. Naming that too makes SQLite scan the whole bank."""
    return and_(offering.is_offered(joined), ~REPORTED)


OWN_CARD = and_(
    Card.student_id == bindparam("student"),
    Card.question_id == HostedQuestion.id,
    or_(HostedQuestion.answers_from.is_(None), Card.reviewed_at >= HostedQuestion.answers_from),
)
"""A card that was marked by a key since corrected counts for nothing."""
MEMORY = [Card.__table__.c[each.name] for each in fields(Memory)]

_MEMORIES = select(Card.question_id, *MEMORY).join(HostedQuestion, OWN_CARD)
# From the open categories to their questions, and as one value: a large bank's rows are slow to fetch.
_IDS = (
    select(func.aggregate_strings(cast(HostedQuestion.id, Text), ","))
    .select_from(Category)
    .join(Membership)
    .join(HostedQuestion)
    .where(Category.course_id == bindparam("course"), is_askable(joined=True))
)
_IDS_IN_CATEGORIES = _IDS.where(Category.id.in_(bindparam("categories", expanding=True)))


def about(student: Person) -> dict[str, Any]:
    return {"course": student.course_id, "student": student.id}


def askable_ids(student: Person, categories: Sequence[int] = ()) -> set[int]:
    """In these categories or else in any."""
    ids = db.scalar(_IDS_IN_CATEGORIES if categories else _IDS, {**about(student), "categories": categories})
    return set(json.loads(f"[{ids or ''}]"))


def memories_of(student: Person) -> dict[int, Memory]:
    return {question: Memory(*rest) for question, *rest in db.execute(_MEMORIES, about(student))}


def store_memory(student_id: int, question_id: int, memory: Memory, topics: Sequence[str]) -> None:
    row = {"student_id": student_id, "question_id": question_id, "topics": list(topics), **asdict(memory)}
    db.connection().execute(_card_upsert(engine().name), row)


@cache
def _card_upsert(dialect: str) -> Executable:
    insert = upsert(Card)
    changes = {each.name: insert.excluded[each.name] for each in (*MEMORY, Card.__table__.c.topics)}
    return insert.on_conflict_do_update(index_elements=["student_id", "question_id"], set_=changes)
