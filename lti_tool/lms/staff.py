"""Asking the LMS what a member of staff may do now."""

from collections.abc import Collection

from lti_tool.core.courses import Course, Person, staff_of
from lti_tool.core.database import db, now
from lti_tool.lms.connect import connect


def refresh_rights(course: Course, person: Person) -> None:
    """Store the LMS's answer, and commit. Someone who is unenrolled or suspended is left with no rights."""
    asked_at = now()
    access = connect(course).access(person.lms_id)
    person.rights, person.groups, person.rights_checked_at = sorted(access.rights), sorted(access.groups), asked_at
    if access.rights:
        told = access.activities is not None
        answers = {url: sorted(rights) for url, rights in (access.activities or {}).items()}
        person.activity_rights = {**(person.activity_rights or {}), **answers} if told else None
        person.active, course.platform.tells_activity_rights = True, told
    db.commit()


def refresh_rights_in(course: Course, activity_urls: Collection[str]) -> None:
    """Ask about the staff for whom one of these is new, so that a notice about it reaches them without a visit."""
    for person in staff_of(course.id) if course.platform.tells_activity_rights else ():
        if person.rights and not all(map(person.has_known_rights_in, activity_urls)):
            refresh_rights(course, person)
