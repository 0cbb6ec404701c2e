"""What happens once a launch has been verified: the course and the person are recorded, and a visit starts."""

import logging
from datetime import timedelta

from flask import url_for

from engines.errors import UserError
from engines.messages import _
from lti_tool.app.features import FEATURES
from lti_tool.core.courses import Course, ErasedPerson, Person
from lti_tool.core.database import db, find_or_add, now
from lti_tool.core.platforms import Platform
from lti_tool.core.rights import Role
from lti_tool.lms.connect import authorizer
from lti_tool.lms.consent import active_grant
from lti_tool.lms.staff import refresh_rights
from lti_tool.lti.claims import Claims
from lti_tool.lti.deep_linking import PARAMETER, Link
from lti_tool.lti.launch import LaunchDetails
from lti_tool.privacy.courses import keep_alive
from lti_tool.web import lms_calls
from lti_tool.web.feature import switched_on
from lti_tool.web.visits import start_visit

log = logging.getLogger(__name__)


def record(details: LaunchDetails) -> tuple[Course, Person]:
    """Find or add the course and the person."""
    if db.get(ErasedPerson, (details.platform.id, details.user_lms_id)):
        raise UserError(_("Your data was erased from CourseLens. To use it again, ask your administrator."))
    course = _course(details)
    key = {"course_id": course.id, "lms_id": details.user_lms_id}
    person = find_or_add(Person, key, role=Role.OTHER if details.test_user else details.role)
    return course, person


def admit(details: LaunchDetails, course: Course, person: Person) -> str:
    """Commit the person's rights and their new visit, and return its token."""
    if details.role == Role.STAFF:
        # The launch calls every teacher an instructor, so the LMS is asked what this one may do.
        with lms_calls.calling(course.platform):
            refresh_rights(course, person)
        person.role = Role.STAFF
        if person.rights:
            person.email = details.email
    else:
        person.rights, person.enrolment_checked_at = [], now()
    # Moodle orders a name's parts by the launch's language, which must not rename the person for everyone else.
    if details.name and sorted(details.name.replace(" ", "")) != sorted(person.name.replace(" ", "")):
        person.name = details.name
    person.active = True
    if details.language != person.launch_language:
        person.language = person.launch_language = details.language
    token = start_visit(person, details.role)
    db.commit()
    start_features(course, person)
    return token


def start_features(course: Course, person: Person) -> None:
    """Each in a transaction of its own, unless a teacher's consent is awaited, without which every pull fails."""
    if authorizer(course) is None or active_grant(course):
        for feature in switched_on(FEATURES, course.platform):
            try:
                feature.on_launch(course, person)
                db.commit()
            except Exception:
                # One feature's fault must not keep anyone out of the others.
                log.exception("%s failed at a launch", feature.name)
                db.rollback()


def _course(details: LaunchDetails) -> Course:
    key = {"platform_id": details.platform.id, "context_id": details.context_id}
    course = find_or_add(Course, key, lms_id=details.course_lms_id, title=details.course_title)
    course.title = details.course_title or course.title
    course.copied_from = details.copied_from or course.copied_from
    course.services = {**course.services, **details.services}
    # Not at every launch, or a lecture hall would queue for this one row.
    if now() - course.last_launch_at > timedelta(hours=1):
        course.last_launch_at = now()
    keep_alive(course)
    return course


def linkable_features(platform: Platform) -> list[Link]:
    features = switched_on(FEATURES, platform)
    return [Link(each.student_title, each.purpose, each.name) for each in features if each.student_title]


def landing_page(claims: Claims, person: Person, role: Role) -> str:
    """The linked feature's page for this person, or else the course's home page."""
    endpoint = "home.index"
    features = switched_on(FEATURES, db.get_one(Course, person.course_id).platform)
    if feature := next((each for each in features if each.name == claims.custom.get(PARAMETER)), None):
        if role == Role.STUDENT and feature.student_title:
            endpoint = f"{feature.name}.mine"
        elif feature.is_open_to(person):
            endpoint = f"{feature.name}.index"
    return url_for(endpoint, course_id=person.course_id)
