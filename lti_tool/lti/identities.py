"""Ties a person to their id in LTI, where their id in the LMS's API comes from a custom parameter.

Whoever may add a link to a Canvas course can also override its custom parameters, and so pose as someone else.
"""

from sqlalchemy import delete, select
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.core.courses import Course, Person, PersonId
from lti_tool.core.database import Base, db, insert_missing
from lti_tool.core.rights import Role
from lti_tool.lti import nrps
from lti_tool.lti.dialects import dialect_of
from lti_tool.lti.errors import LaunchRefused


class Identity(Base):
    __tablename__ = "lti_identities"

    person_id: Mapped[PersonId] = mapped_column(primary_key=True)
    lti_id: Mapped[str]


def confirm(course: Course, person: Person, lti_id: str, role: Role) -> None:
    if dialect_of(course.platform.kind).user_id_parameter is None:
        return
    known = db.scalar(select(Identity.lti_id).filter_by(person_id=person.id))
    if known == lti_id:
        return
    # The roster is slow to read, and students can't add links, so a student's first launch is believed.
    if known or role != Role.STUDENT or person.role == Role.STAFF:
        listed = [member.lti_id for member in nrps.members(course) if member.lms_id == person.lms_id]
        if listed != [lti_id]:
            raise LaunchRefused(
                "You are not on this course's roster",
                "Enrol in the course, then open CourseLens from its navigation menu.",
            )
    db.execute(delete(Identity).filter_by(person_id=person.id))
    insert_missing(Identity, [{"person_id": person.id, "lti_id": lti_id}])
