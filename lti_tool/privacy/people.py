"""One person's data, in all the courses of one platform."""

from typing import Any

from sqlalchemy import LargeBinary, delete, select

from lti_tool.core.courses import Course, ErasedPerson, Person
from lti_tool.core.database import Base, Encrypted, db, insert_missing
from lti_tool.core.platforms import Platform
from lti_tool.privacy.hooks import Features
from lti_tool.privacy.ownership import commit_erasure, owned_rows

_SECRETS = ("token_hash", "session")


def _enrolments(platform: Platform, lms_id: str) -> list[tuple[Course, Person]]:
    query = select(Course, Person).join(Person).where(Course.platform_id == platform.id, Person.lms_id == lms_id)
    return [(course, person) for course, person in db.execute(query.order_by(Course.id))]


def name_of(platform: Platform, lms_id: str) -> str | None:
    return next((person.name for _, person in _enrolments(platform, lms_id)), None)


def export(platform: Platform, lms_id: str) -> list[dict[str, Any]]:
    return [{"course": course.title, "tables": _rows(person)} for course, person in _enrolments(platform, lms_id)]


def _rows(person: Person) -> dict[str, list[dict[str, Any]]]:
    found = {}
    for table, theirs in owned_rows(Person, person.id):
        shown = [c for c in table.c if c.name not in _SECRETS and not isinstance(c.type, Encrypted | LargeBinary)]
        found[table.name] = [dict(row) for row in db.execute(select(*shown).where(theirs)).mappings()]
    # Of what they did as staff, only the fact: the rows themselves are about their students.
    for table in Base.metadata.sorted_tables:
        for key in table.foreign_keys:
            if key.ondelete == "SET NULL" and key.column.table.name == Person.__tablename__:
                acts = db.execute(select(*table.primary_key).where(key.parent == person.id)).mappings()
                found[f"{table.name}.{key.parent.name}"] = [dict(row) for row in acts]
    return {name: rows for name, rows in found.items() if rows}


def erase(platform: Platform, lms_id: str, features: Features) -> int:
    """Delete the person, keep later pulls from bringing them back, and refit. Returns the number of their courses."""
    insert_missing(ErasedPerson, [{"platform_id": platform.id, "lms_id": lms_id}])
    enrolments = _enrolments(platform, lms_id)
    for course, person in enrolments:
        for feature in features:
            feature.forget(course, person)
        db.execute(delete(Person).filter_by(id=person.id))
    commit_erasure()
    for course, _ in enrolments:
        for feature in features:
            feature.refit(course.id)
    db.commit()
    return len(enrolments)


def readmit(platform: Platform, lms_id: str) -> bool:
    lifted = delete(ErasedPerson).filter_by(platform_id=platform.id, lms_id=lms_id).returning(ErasedPerson.lms_id)
    found = db.scalar(lifted) is not None
    db.commit()
    return found
