"""The course, its people, and their sections and groups."""

from flask import Response, request

from sample_lms.canvas.api import COURSE, Caller, endpoint, paged
from sample_lms.canvas.gradebook import assignments
from sample_lms.canvas.records import Reply
from sample_lms.canvas.roles import ROLES, TEST_STUDENT
from sample_lms.canvas.site import site
from sample_lms.school.records import Enrolment


def _state(enrolment: Enrolment) -> str:
    return "inactive" if enrolment.suspended else "active"


def _enrolments(caller: Caller, enrolment: Enrolment) -> list[Reply]:
    """One for each section."""
    canvas, user, kind = site(), enrolment.user, ROLES[enrolment.role].enrolment
    return [
        {
            "id": canvas.id_of("enrolment", section.id, user.id),
            "user_id": user.id,
            "course_id": caller.course.id,
            "course_section_id": section.id,
            "type": kind,
            "role": "StudentEnrollment" if enrolment.role == TEST_STUDENT else kind,
            "enrollment_state": _state(enrolment),
            "limit_privileges_to_course_section": user.id in canvas.section_limited,
        }
        for section in canvas.sections(caller.course, user)
    ]


def _user(caller: Caller, enrolment: Enrolment) -> Reply:
    user = enrolment.user
    reply: Reply = {"id": user.id, "name": user.name, "sortable_name": f"{user.family_name}, {user.given_name}"}
    if caller.can("read_sis"):
        reply |= {"sis_user_id": user.number, "login_id": user.username}
    if caller.can("read_as_admin"):
        reply["email"] = user.email
    return reply


@endpoint("GET", "/api/v1/courses/:id")
def course(caller: Caller, course_id: int) -> Reply:
    caller = Caller(caller.user, caller.includes, course_id)
    caller.require("read")
    shown = caller.course
    return {"id": shown.id, "name": shown.title, "course_code": shown.code, "workflow_state": "available"}


@endpoint("GET", f"{COURSE}/permissions")
def permissions(caller: Caller) -> Reply:
    return {name: caller.can(name) for name in request.args.getlist("permissions[]")}


@endpoint("GET", f"{COURSE}/enrollments", "read_roster")
def enrollments(caller: Caller) -> Response:
    """Someone in two sections has two rows."""
    states, kinds = request.args.getlist("state[]") or ["active", "invited"], request.args.getlist("type[]")
    only = request.args.get("user_id", type=int)
    return paged(
        [
            row | {"user": _user(caller, each)}
            for each in site().seen_by(caller.user, caller.course)
            if _state(each) in states and only in (None, each.user.id)
            for row in _enrolments(caller, each)
            if not kinds or row["type"] in kinds
        ]
    )


@endpoint("GET", f"{COURSE}/groups", "read_roster")
def groups(caller: Caller) -> Response:
    id_of = site().id_of
    return paged(
        [
            {"id": id_of("team", each.id, name), "name": name, "group_category_id": id_of("group set", each.id)}
            | ({"users": [{"id": member} for member in members]} if "users" in caller.includes else {})
            for each in assignments(caller.course)
            for name, members in each.terms.teams.items()
        ]
    )


@endpoint("GET", f"{COURSE}/sections")
def sections(caller: Caller) -> Response:
    listed = caller.course.groups or site().sections(caller.course, caller.user)
    return paged([{"id": each.id, "name": each.name, "course_id": caller.course.id} for each in listed])
