"""Ties a person to their id in LTI, where their id in the LMS's API comes from a custom parameter.

Whoever may add a link to a Canvas course can also override its custom parameters, and so pose as someone else.
"""

from sqlalchemy import delete, select
from sqlalchemy.orm import Mapped, mapped_column

from engines.messages import _
from lti_tool.core.courses import Course, Person, PersonId, people_of
from lti_tool.core.database import Base, db, insert_missing
from lti_tool.core.rights import Role
from lti_tool.lti import nrps
from lti_tool.lti.claims import Claims
from lti_tool.lti.dialects import dialect_of
from lti_tool.lti.errors import LaunchRefused
from lti_tool.lti.launch import LaunchDetails


class Identity(Base):
    __tablename__ = "lti_identities"

    person_id: Mapped[PersonId] = mapped_column(primary_key=True)
    lti_id: Mapped[str]


def confirm(course: Course, person: Person, claims: Claims, details: LaunchDetails) -> None:
    if dialect_of(course.platform.kind).user_id_parameter is None:
        return
    known = db.scalar(select(Identity.lti_id).filter_by(person_id=person.id))
    if known == claims.sub:
        return
    # The entry in the course's navigation goes by the course's own id, and has no parameters of its own to override.
    from_navigation = claims.link is not None and claims.link.id == course.context_id
    lti_ids = {}
    if known or not from_navigation or details.role != Role.STUDENT or person.role == Role.STAFF:
        lti_ids = {member.lms_id: member.lti_id for member in nrps.members(course)}
        # The test student is on no roster, so it may have any id that is nobody else's.
        unclaimed = details.test_user and person.role == Role.OTHER and not known
        if lti_ids.get(person.lms_id, claims.sub if unclaimed else None) != claims.sub:
            raise LaunchRefused(
                _("You are not on this course's roster"),
                _("Enrol in the course, then open CourseLens from its navigation menu."),
            )
    lti_ids[person.lms_id] = claims.sub
    db.execute(delete(Identity).filter_by(person_id=person.id))
    # The roster is slow to read, so one reading serves the whole class.
    people = people_of(course) if len(lti_ids) > 1 else {person.lms_id: person}
    insert_missing(
        Identity, [{"person_id": people[key].id, "lti_id": lti_ids[key]} for key in lti_ids if key in people]
    )
