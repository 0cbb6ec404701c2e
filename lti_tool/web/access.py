"""Who may open which route. A route that states no rule is refused to everyone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from flask import Response, abort, current_app, g, redirect, request, session
from werkzeug.exceptions import HTTPException

from engines.messages import _
from lti_tool.core.courses import Course, Person
from lti_tool.core.rights import Right, Role
from lti_tool.web import confirmation
from lti_tool.web.visits import Visit

View = TypeVar("View", bound=Callable[..., Any])
_READS = ("GET", "HEAD", "OPTIONS")


@dataclass(frozen=True)
class Rule:
    public: bool = False
    role: Role | None = None
    rights: tuple[Right, ...] = ()

    def __call__(self, view: View) -> View:
        view.__dict__["access_rule"] = self
        return view

    def admits(self, visit: Visit) -> bool:
        return self.role in (None, visit.role) and all(visit.person.may(right) for right in self.rights)


public = Rule(public=True)
for_members = Rule()
for_students = Rule(role=Role.STUDENT)


def for_staff(right: Right, *more: Right) -> Rule:
    return Rule(role=Role.STAFF, rights=(right, *more))


def rule_of(endpoint: str) -> Rule | None:
    return public if endpoint == "static" else getattr(current_app.view_functions[endpoint], "access_rule", None)


def current_visit() -> Visit:
    visit: Visit = g.visit
    return visit


def current_course() -> Course:
    return current_visit().course


def current_person() -> Person:
    return current_visit().person


def take_course_id(endpoint: str | None, values: dict[str, Any] | None) -> None:
    """Views get the course from the visit, never from the address."""
    g.course_id = values.pop("course_id", None) if values else None


def add_course_id(endpoint: str, values: dict[str, Any]) -> None:
    if g.get("course_id") and current_app.url_map.is_endpoint_expecting(endpoint, "course_id"):
        values.setdefault("course_id", g.course_id)


def enforce() -> None:
    if request.endpoint is None:
        return
    rule = rule_of(request.endpoint)
    if rule and rule.public:
        return
    visit: Visit | None = getattr(session, "visit", None)
    if visit is None or visit.course_id != g.course_id:
        abort(401)
    g.visit = visit
    if not visit.course.platform.uses(request.blueprint or ""):
        abort(410)
    if rule is None or rule.role not in (None, visit.role):
        abort(403)
    if request.method in _READS:
        confirmation.before_read(visit)
    else:
        confirmation.before_write(visit)
    if not rule.admits(visit):
        abort(403)


def guard_export(response: Response) -> Response:
    """Anything but a page or its JSON is an export, and needs the rights that it was made with confirmed."""
    is_page = response.mimetype in ("text/html", "application/json") and "Content-Disposition" not in response.headers
    if "visit" not in g or request.method not in _READS or response.status_code >= 300 or is_page:
        return response
    person = current_person()
    made_with = person.rights, person.groups, person.activity_rights
    try:
        confirmation.before_write(current_visit(), _("Nothing was exported."))
    except HTTPException as refusal:
        return current_app.make_response(current_app.handle_http_exception(refusal))
    if made_with != (person.rights, person.groups, person.activity_rights):
        return current_app.make_response(redirect(request.full_path, 303))
    return response
