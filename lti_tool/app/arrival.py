"""What happens once a launch has been verified: the course and the person are recorded, and a visit starts."""

import logging
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from engines.errors import UserError
from lti_tool.app.features import FEATURES
from lti_tool.core.courses import Course, ErasedPerson, Person
from lti_tool.core.database import db, find_or_add, now
from lti_tool.core.platforms import Platform
from lti_tool.core.rights import Role
from lti_tool.lms.connect import authorizer, connect
from lti_tool.lms.consent import standing_grant
from lti_tool.privacy.courses import keep_alive
from lti_tool.web.visits import start_visit

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Arrival:
    platform: Platform
    context_id: str
    course_lms_id: str
    course_title: str
    copied_from: list[str]
    services: dict[str, Any]
    user_lms_id: str
    name: str
    email: str | None
    role: Role
    test_user: bool = False
    """A teacher's preview of the course as a student. It sees students' pages, and is no member of the class."""


def record(arrival: Arrival) -> tuple[Course, Person]:
    """Find or add the course and the person, and commit."""
    if db.get(ErasedPerson, (arrival.platform.id, arrival.user_lms_id)):
        raise UserError("Your data was erased from CourseLens. To use it again, ask your administrator.")
    course = _course(arrival)
    key = {"course_id": course.id, "lms_id": arrival.user_lms_id}
    person = find_or_add(Person, key, role=Role.OTHER if arrival.test_user else arrival.role)
    db.commit()
    return course, person


def admit(arrival: Arrival, course: Course, person: Person) -> str:
    """Returns the token of the person's new visit."""
    # The launch calls every teacher an instructor, so the LMS is asked what this one may do.
    access = connect(course).access(person.lms_id) if arrival.role == Role.STAFF else None
    person.name, person.active = arrival.name or person.name, True
    if access:
        person.role, person.rights, person.groups = Role.STAFF, sorted(access.rights), sorted(access.groups)
        person.email = arrival.email if access.rights else None
    else:
        person.rights = []
    token = start_visit(person, arrival.role)
    start_features(course, person)
    return token


def start_features(course: Course, person: Person) -> None:
    """Unless a teacher's consent is awaited, without which every pull would fail."""
    if authorizer(course) is None or standing_grant(course):
        for feature in FEATURES:
            try:
                feature.on_launch(course, person)
            except Exception:
                # One feature's fault must not keep anyone out of the others.
                log.exception("%s failed at a launch", feature.name)
                db.rollback()


def _course(arrival: Arrival) -> Course:
    key = {"platform_id": arrival.platform.id, "context_id": arrival.context_id}
    course = find_or_add(Course, key, lms_id=arrival.course_lms_id, title=arrival.course_title)
    course.title = arrival.course_title or course.title
    course.copied_from = arrival.copied_from or course.copied_from
    course.services = {**course.services, **arrival.services}
    # Not at every launch, or a lecture hall would queue for this one row.
    if now() - course.last_launch_at > timedelta(hours=1):
        course.last_launch_at = now()
    keep_alive(course)
    return course
