"""Asking the LMS what a member of staff may do now."""

from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.lms.connect import connect


def refresh_rights(course: Course, person: Person) -> None:
    """Store the LMS's answer, and commit. Someone who is unenrolled or suspended is left with no rights."""
    asked_at = now()
    access = connect(course).access(person.lms_id)
    person.rights, person.groups, person.rights_checked_at = sorted(access.rights), sorted(access.groups), asked_at
    if access.rights:
        person.active = True
    db.commit()
