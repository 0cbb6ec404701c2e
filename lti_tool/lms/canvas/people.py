"""The roster, and each member of staff's rights. Sections serve as groups."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from engines.messages import _
from lti_tool.core.courses import Course, people_of
from lti_tool.core.lms_errors import LmsUnavailable
from lti_tool.core.rights import Right, Role
from lti_tool.core.roster import Access, Member, shared_names
from lti_tool.lms import consent
from lti_tool.lms.canvas.client import STAFF_TYPES, Client, Record, is_limited
from lti_tool.lms.canvas.errors import ConsentExpired
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lti import nrps

_READER = frozenset({Right.GRADE, Right.SURVEYS, Right.QUIZZES, Right.HIDDEN})
# Grades go out in the name of the teacher who connected, so an assistant marks and does not publish.
RIGHTS = {
    "TeacherEnrollment": _READER | {Right.PUBLISH, Right.EDIT, Right.IDENTITY},
    "TaEnrollment": _READER,
    "DesignerEnrollment": frozenset({Right.EDIT, Right.HIDDEN}),
}
_LTI_TYPES = {
    "TeachingAssistant": "TaEnrollment",
    "Instructor": "TeacherEnrollment",
    "ContentDeveloper": "DesignerEnrollment",
}
_STATES = ("active", "invited", "inactive", "completed")


def roster(client: Client) -> list[Member]:
    by_user = defaultdict(list)
    for enrolment in client.rows(Api.ENROLMENTS, query={"state[]": _STATES}):
        if enrolment["type"] != "StudentViewEnrollment":
            by_user[str(enrolment["user_id"])].append(enrolment)
    has_namesakes = shared_names(enrolments[0]["user"]["name"] for enrolments in by_user.values())
    sections = {str(each["id"]): each["name"] for each in client.rows(Api.SECTIONS)} if has_namesakes else {}
    return [_member(user_id, enrolments, sections) for user_id, enrolments in by_user.items()]


def enrolled(client: Client) -> set[str]:
    if consent.active_grant(client.course):
        with suppress(ConsentExpired):
            return {str(each["user_id"]) for each in client.rows(Api.ENROLMENTS, query={"state[]": ["active"]})}
    return {member.lms_id for member in nrps.members(client.course)}


def _member(user_id: str, enrolments: list[Record], section_names: Mapping[str, str]) -> Member:
    active = [each for each in enrolments if each["enrollment_state"] == "active"]
    types = {each["type"] for each in active or enrolments}
    role = Role.STAFF if types & set(STAFF_TYPES) else Role.STUDENT if "StudentEnrollment" in types else Role.OTHER
    user = enrolments[0]["user"]
    # Canvas gives only those that the teacher who connected the course may see.
    ids = [str(user[key]) for key in ("sis_user_id", "login_id") if user.get(key)]
    sections = _sections(active or enrolments)
    names = {each: section_names[each] for each in sections if each in section_names}
    return Member(user_id, user["name"], role, bool(active), sections, frozenset(ids), next(iter(ids), None), names)


def _sections(enrolments: Iterable[Record]) -> frozenset[str]:
    return frozenset(str(each["course_section_id"]) for each in enrolments)


def access(client: Client, user_id: str) -> Access:
    course = client.course
    if not consent.grants_in(course):
        return _by_lti_role(course, user_id)
    try:
        enrolments = client.enrolments_of(user_id)
    except ConsentExpired:
        return _while_disconnected(course, user_id)
    # Canvas tells only a token's owner what a custom role may do, and theirs was checked when they connected.
    connected = any(each.is_active and each.person.lms_id == user_id for each in consent.grants_in(course))
    rights: set[Right] = set()
    for each in enrolments:
        role = each.get("role") or each["type"]
        rights |= _rights(course, role, each["type"] if connected else role)
    if rights and not is_limited(enrolments):
        rights.add(Right.ALL_GROUPS)
    else:
        rights.discard(Right.ALL_GROUPS)
    return Access(frozenset(rights), _sections(enrolments))


def _while_disconnected(course: Course, user_id: str) -> Access:
    """What the API last said, less whatever LTI's roster no longer bears out. LTI tells nothing of sections."""
    person, allowed = people_of(course).get(user_id), _by_lti_role(course, user_id).rights
    if person is None or not allowed:
        return Access(frozenset(), frozenset())
    return Access(frozenset(map(Right, person.rights)) & (allowed | {Right.ALL_GROUPS}), frozenset(person.groups))


def _by_lti_role(course: Course, user_id: str) -> Access:
    """All that can be known without the API."""
    if not (members := nrps.members(course)):
        raise LmsUnavailable(_("Canvas lists nobody in this course."))
    roles = {role.rpartition("#")[2] for each in members if each.lms_id == user_id for role in each.roles}
    # An assistant is called an instructor too, so the order matters.
    kind = next((kind for role, kind in _LTI_TYPES.items() if role in roles), "")
    return Access(_rights(course, kind, kind) - {Right.ALL_GROUPS}, frozenset())


def _rights(course: Course, role: str, like: str) -> frozenset[Right]:
    stated = course.platform.role_rights.get(role)
    return RIGHTS.get(like, frozenset()) if stated is None else frozenset(map(Right, stated))
