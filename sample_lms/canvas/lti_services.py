"""Names and roles (NRPS), and assignments and grades (AGS)."""

from collections.abc import Sequence
from datetime import datetime
from typing import NoReturn

from flask import Blueprint, Response, abort, request

from sample_lms import lti
from sample_lms.canvas.api import as_json, bearer, fail, find, paged, throttle
from sample_lms.canvas.gradebook import Assignment, assignments
from sample_lms.canvas.launches import context, custom, services_url
from sample_lms.canvas.records import Reply
from sample_lms.canvas.roles import ROLES
from sample_lms.canvas.site import site
from sample_lms.lti import CLAIM, Launch, Tool
from sample_lms.school.gradebook import Column
from sample_lms.school.records import STUDENT, Course, Enrolment

blueprint = Blueprint("services", __name__, url_prefix="/api/lti/courses/<int:course_id>")
PAGE = 50
SUBMISSION = "https://canvas.instructure.com/lti/submission"


def _refuse(status: int, kind: str, message: str) -> NoReturn:
    abort(as_json({"errors": {"type": kind, "message": message}}, status))


def _admit(course_id: int, *scopes: str) -> tuple[Tool, Course]:
    throttle()
    tool = site().lti.bearer(bearer(), *scopes)
    if tool is None or not tool.active:
        _refuse(401, "unauthorized", "Invalid access token")
    return tool, find(site().school.courses, course_id)


def _own(tool: Tool, course: Course, item_id: int) -> Assignment:
    assignment = find([each for each in assignments(course) if each.activity is None], item_id)
    if assignment.column.client_id != tool.client_id:
        _refuse(412, "precondition_failed", "The line item belongs to another tool")
    return assignment


def _member(tool: Tool, course: Course, enrolment: Enrolment) -> Reply:
    user = enrolment.user
    member: Reply = {
        "status": "Active",
        "user_id": site().sub(user),
        "lti11_legacy_user_id": site().opaque_id(user),
        "name": user.name,
        "email": user.email,
        "roles": ROLES[enrolment.role].lti,
    }
    if "rlid" in request.args:
        fields = custom(Launch(tool, course, user, None))
        member["message"] = [{CLAIM + "message_type": "LtiResourceLinkRequest", CLAIM + "custom": fields}]
    return member


@blueprint.get("/names_and_roles")
def members(course_id: int) -> Response:
    tool, course = _admit(course_id, lti.READ_MEMBERS)
    if request.args.get("rlid") not in (None, site().opaque_id(course)):
        _refuse(400, "bad_request", "Invalid 'rlid' parameter")

    def container(page: Sequence[Enrolment]) -> Reply:
        return {
            "id": request.url,
            "context": context(course),
            "members": [_member(tool, course, each) for each in page],
        }

    return paged([each for each in course.enrolments.values() if not each.suspended], container, PAGE)


def _line_item(course: Course, column: Column) -> Reply:
    item = {"id": f"{services_url(course)}/line_items/{column.id}", "label": column.label}
    return item | {"scoreMaximum": float(column.maximum), "resourceId": column.resource_id, "tag": column.tag}


@blueprint.get("/line_items")
def line_items(course_id: int) -> Response:
    tool, course = _admit(course_id, lti.LINE_ITEMS, lti.READ_LINE_ITEMS)
    columns = [
        column
        for column in course.columns
        if column.client_id == tool.client_id
        and request.args.get("tag", column.tag) == column.tag
        and request.args.get("resource_id", column.resource_id) == column.resource_id
    ]
    return paged([_line_item(course, column) for column in columns], most=PAGE)


@blueprint.post("/line_items")
def create_line_item(course_id: int) -> Response:
    """It becomes an assignment of its own, which counts in the total."""
    (tool, course), asked = _admit(course_id, lti.LINE_ITEMS), request.get_json()
    if not asked.get("label") or asked.get("scoreMaximum") is None:
        fail(400, "label and scoreMaximum are required")
    if asked.get("resourceLinkId"):
        fail(404, "The specified resource does not exist.")
    column = Column(site().school.new_id(), asked["label"], asked["scoreMaximum"], client_id=tool.client_id)
    column.tag, column.resource_id = asked.get("tag", ""), asked.get("resourceId", "")
    course.columns.append(column)
    return as_json(_line_item(course, column), 201)


@blueprint.route("/line_items/<int:item_id>", methods=["GET", "DELETE"])
def line_item(course_id: int, item_id: int) -> Response:
    tool, course = _admit(course_id, lti.LINE_ITEMS, *([lti.READ_LINE_ITEMS] if request.method == "GET" else []))
    column = _own(tool, course, item_id).column
    if request.method == "GET":
        return as_json(_line_item(course, column))
    course.columns.remove(column)
    return Response(status=204)


@blueprint.get("/line_items/<int:item_id>/results")
def results(course_id: int, item_id: int) -> Response:
    """They show a teacher's edits too."""
    tool, course = _admit(course_id, lti.READ_RESULTS)
    assignment, listed = _own(tool, course, item_id), []
    url = _line_item(course, assignment.column)["id"]
    for user_id in sorted(assignment.column.marks):
        sub, points = site().sub(site().school.users[user_id]), assignment.score(user_id)
        result: Reply = {"id": f"{url}/results/{user_id}", "scoreOf": url, "userId": sub}
        if points is not None:
            result |= {"resultScore": points, "resultMaximum": float(assignment.column.maximum)}
        if comments := assignment.terms.comments[user_id]:
            result["comment"] = comments[-1]
        if request.args.get("user_id") in (None, sub, str(user_id)):
            listed.append(result)
    return paged(listed, most=PAGE)


def _student(course: Course, named: str) -> int:
    for user in course.users(STUDENT):
        if named in (site().sub(user), str(user.id)):
            return user.id
    _refuse(422, "unprocessable_entity", "User not found in course or is not a student")


@blueprint.post("/line_items/<int:item_id>/scores")
def score(course_id: int, item_id: int) -> Reply:
    """It replaces whatever is there, a teacher's edit included."""
    (tool, course), sent = _admit(course_id, lti.SCORES), request.get_json()
    assignment = _own(tool, course, item_id)
    if not {"userId", "activityProgress", "gradingProgress", "timestamp"} <= sent.keys():
        fail(400, "A required field is missing")
    if not assignment.published:
        _refuse(422, "unprocessable_entity", "This course has concluded, or the assignment is unpublished")
    user_id, terms, given = _student(course, str(sent["userId"])), assignment.terms, sent.get("scoreGiven")
    try:
        dated = datetime.fromisoformat(sent["timestamp"]).timestamp()
    except ValueError:
        _refuse(400, "bad_request", "Provided timestamp is not a valid timestamp")
    if dated < terms.scored_at.get(user_id, 0):
        _refuse(400, "bad_request", "Provided timestamp is before the last update")
    if given is not None and (given < 0 or not sent.get("scoreMaximum")):
        _refuse(422, "unprocessable_entity", "scoreGiven must not be negative, and needs a scoreMaximum")

    graded = given is not None and sent["gradingProgress"] in ("FullyGraded", "PendingManual")
    points = given * assignment.column.maximum / sent["scoreMaximum"] if graded else None
    assignment.grade(user_id, points, -int(tool.deployment_id.partition(":")[0]))
    terms.scored_at[user_id] = dated
    terms.tool_attempts[user_id] += sent.get(SUBMISSION, {}).get("new_submission", True)
    if sent.get("comment"):
        terms.comments[user_id].append(sent["comment"])
    return {"resultUrl": f"{services_url(course)}/line_items/{item_id}/results/{user_id}"}
