"""Who is in a Moodle course, and what they may do there."""

import html
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import regex

from lti_tool.core.rights import Right, Role
from lti_tool.core.roster import Access, Member
from lti_tool.lms.moodle.activity_rights import READ_QUESTIONS, TO_READ_A_FORUM, rights_by_activity, rights_call
from lti_tool.lms.moodle.client import Call, options
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.errors import CallFailure
from lti_tool.lms.moodle.needs import EVERY_STUDENT

CAPABILITIES_OF = {
    Right.GRADE: (
        "mod/workshop:viewallsubmissions",
        "mod/workshop:viewallassessments",
        "mod/workshop:viewauthornames",
        "mod/workshop:viewreviewernames",
        "mod/workshop:overridegrades",
    ),
    Right.PUBLISH: ("mod/workshop:overridegrades", "moodle/grade:edit"),
    Right.SURVEYS: ("mod/feedback:viewreports",),
    Right.QUIZZES: ("mod/quiz:viewreports",),
    Right.EDIT: ("moodle/course:manageactivities",),
    Right.HIDDEN: ("moodle/course:viewhiddenactivities",),
    Right.ALL_GROUPS: ("moodle/site:accessallgroups",),
    Right.IDENTITY: ("moodle/course:useremail",),
}
STANDARD_ROLES: Mapping[str, Collection[str]] = {
    "manager": tuple(Right),
    "editingteacher": tuple(Right),
    "teacher": (Right.GRADE, Right.SURVEYS, Right.QUIZZES, Right.HIDDEN),
}
"""What those capabilities come to in Moodle's own roles, as installed."""

_LIST_USERS = "core_enrol_get_enrolled_users"
_HOLDERS_PAGE = 50
_ROSTER_PAGE = 2000
_CHINESE_NAME = regex.compile(r"\p{Han}+ \p{Han}+")
_Users = list[dict[str, Any]]


class _CannotAsk(Exception):
    """The service is not allowed to look at other people's capabilities."""


class People:
    def __init__(self, course: CourseClient, role_rights: Mapping[str, Collection[str]]) -> None:
        self._course = course
        self._role_rights = {**STANDARD_ROLES, **role_rights}

    def access(self, user_id: str) -> Access:
        asked = sorted({capability for needed in CAPABILITIES_OF.values() for capability in needed})
        by_activity = rights_call(self._course, int(user_id), [*asked, READ_QUESTIONS, *TO_READ_A_FORUM])
        replies = self._course.client.attempt([*(self._holders_call(name, 0) for name in asked), by_activity])
        try:
            access = self._access_by_capability(int(user_id), {name: _listed(next(replies)) for name in asked})
        except _CannotAsk:
            access, replies = self._access_by_role(int(user_id)), self._course.client.attempt([by_activity])
        if not access.rights:
            return access
        if isinstance(reply := next(replies), CallFailure):
            if not reply.withheld:
                raise reply.error()
            return access
        in_course = {right: CAPABILITIES_OF[right] for right in access.rights}
        return replace(access, activities=rights_by_activity(self._course, reply, in_course))

    def enrolled(self) -> set[str]:
        users, suspended = self._enrolled("id")
        return {str(user["id"]) for user in users if user["id"] not in suspended}

    def roster(self) -> list[Member]:
        users, suspended = self._enrolled("id,fullname,username,email,idnumber,roles,groups")
        roles, names = self._roles(users), self._names(users)
        return [
            Member(
                id=str(user["id"]),
                name=names[user["id"]],
                role=roles[user["id"]],
                active=user["id"] not in suspended,
                groups=_groups(user),
                identifiers=frozenset(filter(None, map(user.get, ("username", "email", "idnumber")))),
                # Moodle shows a user name or an ID number only to managers, unless the site says otherwise.
                identifier=user.get("email"),
                group_names={str(group["id"]): html.unescape(group["name"]) for group in user.get("groups", ())},
            )
            for user in users
        ]

    def _names(self, users: _Users) -> dict[int, str]:
        """Moodle orders a name by the language of the call, so in English it gives 陈静 as “静 陈”."""
        names = {user["id"]: user.get("fullname", "") for user in users}
        if chinese := {user for user, name in names.items() if _CHINESE_NAME.fullmatch(name)}:
            for start in range(0, len(users), _ROSTER_PAGE):
                page = options(userfields="id,fullname", limitfrom=start, limitnumber=_ROSTER_PAGE)
                fields = {f"options[{at}][{key}]": value for at, each in enumerate(page) for key, value in each.items()}
                listed = self._course.client.list_in("zh_cn", _LIST_USERS, {"courseid": self._course.id, **fields})
                names |= {user["id"]: user["fullname"] for user in listed if user["id"] in chinese}
        return names

    def _access_by_capability(self, user_id: int, first_pages: Mapping[str, _Users]) -> Access:
        found = {name: self._find(user_id, name, page) for name, page in first_pages.items()}
        rights = (right for right, needed in CAPABILITIES_OF.items() if all(found[name] for name in needed))
        return Access(frozenset(rights), _groups(next(filter(None, found.values()), {})))

    def _find(self, user_id: int, capability: str, users: _Users) -> dict[str, Any] | None:
        """Holders are listed by id, and can be the whole class, so the pages are bisected. `users` is the first."""
        page, low, high = 0, 0, None
        while True:
            if user := next((user for user in users if user["id"] == user_id), None):
                return user
            if not users or user_id < users[0]["id"]:
                high = page
            elif user_id > users[-1]["id"]:
                low = page + 1
                high = low if len(users) != _HOLDERS_PAGE else high
            else:
                return None
            if high is not None and low >= high:
                return None
            page = 2 * low if high is None else (low + high) // 2
            (users,) = self._holders([(capability, page)])

    def _holders(self, pages: Sequence[tuple[str, int | None]]) -> list[_Users]:
        """For each capability, one page of its active holders, or for None all of them."""
        return list(map(_listed, self._course.client.attempt([self._holders_call(*page) for page in pages])))

    def _holders_call(self, capability: str, page: int | None) -> Call:
        window = {} if page is None else {"limitfrom": page * _HOLDERS_PAGE, "limitnumber": _HOLDERS_PAGE}
        arguments = {
            "coursecapabilities": [{"courseid": self._course.id, "capabilities": [capability]}],
            "options": options(userfields="id,groups", onlyactive=1, **window),
        }
        return Call("core_enrol_get_enrolled_users_with_capability", arguments)

    def _access_by_role(self, user_id: int) -> Access:
        users, suspended = self._enrolled("id,roles,groups")
        user = next((user for user in users if user["id"] == user_id and user_id not in suspended), {})
        rights = (Right(right) for role in _role_names(user) for right in self._role_rights.get(role, ()))
        return Access(frozenset(rights), _groups(user))

    def _enrolled(self, fields: str) -> tuple[_Users, set[int]]:
        """Everyone, and the ids of those whose enrolment is suspended."""

        def listing(**settings: object) -> Call:
            return Call(_LIST_USERS, {"courseid": self._course.id, "options": options(**settings)})

        def page(start: int) -> Call:
            return listing(userfields=fields, limitfrom=start, limitnumber=_ROSTER_PAGE)

        users, suspended = self._course.fetch([page(0), listing(userfields="id", onlysuspended=1)], EVERY_STUDENT)
        latest, start = users, 0
        # A page that is not the last can still be a little short: plugins may withhold a profile from it.
        while len(latest) > _ROSTER_PAGE // 2:
            start += _ROSTER_PAGE
            (latest,) = self._course.fetch([page(start)])
            users = users + latest
        return users, {user["id"] for user in suspended}

    def _roles(self, users: _Users) -> dict[int, Role]:
        names = {user["id"]: _role_names(user) for user in users}
        staff = {user for user, held in names.items() if any(self._role_rights.get(name) for name in held)}
        students = {user for user, held in names.items() if "student" in held}
        known = {"student", *self._role_rights}
        if any(not held or held - known for held in names.values()):
            # A site's own roles are told apart by what they allow. The first is what makes a launch an instructor's.
            try:
                teaching, learning = self._holders([("mod/lti:manage", None), ("mod/workshop:submit", None)])
            except _CannotAsk:
                teaching, learning = [], []
            staff |= {user["id"] for user in teaching}
            students |= {user["id"] for user in learning}
        return {
            user: Role.STAFF if user in staff else Role.STUDENT if user in students else Role.OTHER for user in names
        }


def _listed(reply: Any) -> _Users:
    if not isinstance(reply, CallFailure):
        return list(reply[0]["users"])
    if reply.code == "invalidparameter":
        return []  # The capability's plugin is not installed.
    raise _CannotAsk if reply.withheld else reply.error()


def _role_names(user: Mapping[str, Any]) -> set[str]:
    return {role["shortname"] for role in user.get("roles", ())}


def _groups(user: Mapping[str, Any]) -> frozenset[str]:
    return frozenset(str(group["id"]) for group in user.get("groups", ()))
