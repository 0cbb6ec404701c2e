"""Names and roles (NRPS), and assignments and grades (AGS)."""

import json
import time
from datetime import UTC, datetime
from typing import Any, NoReturn

from flask import Blueprint, Response, abort, request

from sample_lms import lti
from sample_lms.lti import Tool
from sample_lms.moodle.api import Reply, number
from sample_lms.moodle.site import site
from sample_lms.school.gradebook import Column, Mark
from sample_lms.school.records import STUDENT, Course

PREFIX = "/mod/lti/services.php"
blueprint = Blueprint("services", __name__, url_prefix=PREFIX)

MEMBERS = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
LINE_ITEM = "application/vnd.ims.lis.v2.lineitem+json"
LINE_ITEMS = "application/vnd.ims.lis.v2.lineitemcontainer+json"
RESULTS = "application/vnd.ims.lis.v2.resultcontainer+json"
SCORE = "application/vnd.ims.lis.v1.score+json"
ITEM = "/<int:course_id>/lineitems/<int:column_id>/lineitem"


def members_url(tool: Tool, course: Course) -> str:
    return f"{site().url}{PREFIX}/CourseSection/{course.id}/bindings/{tool.deployment_id}/memberships"


def line_items_url(tool: Tool, course: Course) -> str:
    return f"{site().url}{PREFIX}/{course.id}/lineitems?type_id={tool.deployment_id}"


def line_item_url(tool: Tool, course: Course, column: Column, ending: str = "") -> str:
    return f"{site().url}{PREFIX}/{course.id}/lineitems/{column.id}/lineitem{ending}?type_id={tool.deployment_id}"


def _reply(body: Any, media_type: str, status: int | str = 200) -> Response:
    return Response(json.dumps(body), status, content_type=f"{media_type}; charset=utf-8")


def _fail(status: int, reason: str) -> NoReturn:
    asked = {"method": request.method, "url": request.full_path, "accept": request.headers.get("Accept", "")}
    asked |= {"contentType": request.mimetype} if request.mimetype else {}
    abort(_reply({"status": status, "reason": reason, "request": asked}, "application/json", f"{status} {reason}"))


def _admit(course_id: int, media_type: str, *scopes: str) -> tuple[Tool, Course]:
    """A tool's token is good for any course on the site, but only with the exact media type."""
    sent = request.headers.get("Accept", "") if request.method == "GET" else request.mimetype
    if request.method != "DELETE" and media_type not in sent:
        _fail(400, f"No handler found for {request.path.removeprefix(PREFIX)} {sent}")
    tool = site().lti.bearer(request.authorization.token if request.authorization else None, *scopes)
    if tool is None:
        _fail(401, "Unauthorized")
    return tool, site().school.course(course_id) or _fail(404, f"Not Found: Course {course_id} doesn't exist")


def _column(tool: Tool, course: Course, column_id: int) -> Column:
    for column in course.columns:
        if column.id == column_id:
            return column if column.client_id == tool.client_id else _fail(404, "Line item does not exist")
    _fail(404, f"Not Found: Grade item {column_id} doesn't exist")


@blueprint.get("/CourseSection/<int:course_id>/bindings/<binding>/memberships")
def members(course_id: int, binding: str) -> Response:
    tool, course = _admit(course_id, MEMBERS, lti.READ_MEMBERS)
    users = [each.user for each in course.enrolments.values() if not each.suspended]
    first, limit = request.args.get("from", 0, type=int), request.args.get("limit", 0, type=int)
    listed = [
        {
            "status": "Active",
            # A non-editing teacher launches as an instructor, yet is a learner here.
            "roles": ["Instructor" if site().allows(user, "moodle/course:manageactivities", course) else "Learner"],
            "user_id": str(user.id),
            "lis_person_sourcedid": user.number,
            "name": user.name,
            "given_name": user.given_name,
            "family_name": user.family_name,
            "email": user.email,
            "ext_user_username": user.username,
        }
        for user in users[first:][: limit or None]
    ]
    context = {"id": str(course.id), "label": course.code, "title": course.title}
    response = _reply({"id": members_url(tool, course), "context": context, "members": listed}, MEMBERS)
    if limit and first + limit < len(users):
        response.headers["Link"] = f'<{members_url(tool, course)}?limit={limit}&from={first + limit}>; rel="next"'
    return response


def _line_item(tool: Tool, course: Course, column: Column) -> Reply:
    item = {"id": line_item_url(tool, course, column), "label": column.label, "scoreMaximum": number(column.maximum)}
    link = dict.fromkeys(("resourceLinkId", "ltiLinkId"), str(column.activity_id)) if column.activity_id else {}
    return {**item, "resourceId": column.resource_id, "tag": column.tag, **link}


@blueprint.get("/<int:course_id>/lineitems")
def line_items(course_id: int) -> Response:
    tool, course = _admit(course_id, LINE_ITEMS, lti.LINE_ITEMS, lti.READ_LINE_ITEMS)
    items = [_line_item(tool, course, column) for column in course.columns if column.client_id == tool.client_id]
    for parameter, key in (("tag", "tag"), ("resource_id", "resourceId"), ("resource_link_id", "resourceLinkId")):
        if parameter in request.args:
            items = [item for item in items if item.get(key) == request.args[parameter]]
    first, limit = request.args.get("from", 0, type=int), request.args.get("limit", 0, type=int)
    response = _reply(items[first:][: limit or None], LINE_ITEMS)
    if limit and first + limit < len(items):
        # No client can follow this: the address is escaped for HTML, and the quotation marks are typographic.
        link = f"<{line_items_url(tool, course)}&amp;limit={limit}&amp;from={first + limit}>; rel=“next”"
        response.headers["Link"] = link.encode().decode("latin-1")
    return response


def _apply(column: Column, asked: Reply) -> None:
    if not asked.get("label") or not asked.get("scoreMaximum"):
        _fail(400, "Bad Request")
    column.set_maximum(asked["scoreMaximum"], rescale=True)
    column.label = asked["label"]
    column.tag, column.resource_id = asked.get("tag", ""), asked.get("resourceId", "")


@blueprint.post("/<int:course_id>/lineitems")
def create_line_item(course_id: int) -> Response:
    """The same request twice makes two columns. Each is shown to students, and counts in the total, at once."""
    tool, course = _admit(course_id, LINE_ITEM, lti.LINE_ITEMS)
    column, asked = Column(site().school.new_id(), "", 0, client_id=tool.client_id), request.get_json()
    _apply(column, asked)
    course.columns.append(column)
    return _reply({**asked, "id": line_item_url(tool, course, column)}, LINE_ITEM, 201)


@blueprint.route(ITEM, methods=["GET", "PUT", "DELETE"])
def line_item(course_id: int, column_id: int) -> Response:
    reading = (lti.READ_LINE_ITEMS,) if request.method == "GET" else ()
    tool, course = _admit(course_id, LINE_ITEM, lti.LINE_ITEMS, *reading)
    column = _column(tool, course, column_id)
    if request.method == "DELETE":
        course.columns.remove(column)
        return Response(status=204)
    if request.method == "PUT":
        _apply(column, request.get_json())
    return _reply(_line_item(tool, course, column), LINE_ITEM)


@blueprint.get(f"{ITEM}/results")
def results(course_id: int, column_id: int) -> Response:
    tool, course = _admit(course_id, RESULTS, lti.READ_RESULTS)
    column = _column(tool, course, column_id)
    if "limit" in request.args:
        abort(404)
    only = request.args.get("user_id", type=int)
    listed = []
    for user_id, mark in sorted(column.marks.items()):
        if only in (None, user_id):
            result: Reply = {
                "id": f"{line_item_url(tool, course, column, '/results')}&user_id={user_id}",
                "userId": str(user_id),
            }
            if mark.points is not None:
                result |= {"resultScore": number(mark.points), "resultMaximum": number(column.maximum)}
                result |= {"scoreOf": line_item_url(tool, course, column)}
                result |= {"timestamp": datetime.fromtimestamp(mark.changed_at, UTC).isoformat()}
                result |= {"comment": mark.feedback} if mark.feedback else {}
            listed.append(result)
    return _reply(listed, RESULTS)


@blueprint.post(f"{ITEM}/scores")
def score(course_id: int, column_id: int) -> Response:
    """A refusal has an empty list for its body, and its cause in the reason phrase."""
    tool, course = _admit(course_id, SCORE, lti.SCORES)
    column, sent = _column(tool, course, column_id), request.get_json()
    try:
        enrolment = course.enrolments[int(sent["userId"])]
        second = int(datetime.fromisoformat(sent["timestamp"]).timestamp())
        graded = sent["gradingProgress"] == "FullyGraded" and sent.get("scoreGiven") is not None
        share = sent["scoreGiven"] / sent["scoreMaximum"] if graded else None
    except (KeyError, ValueError, TypeError, ZeroDivisionError):
        enrolment = None
    if enrolment is None or enrolment.role != STUDENT or "activityProgress" not in sent:
        return _reply([], SCORE, f"400 Incorrect score received{json.dumps(sent)}")
    user_id = enrolment.user.id
    if second <= column.marks.get(user_id, Mark()).changed_at:
        return _reply(
            [], SCORE, f"409 Refusing score with an earlier timestamp for item {column.id} and user {user_id}"
        )
    if column.is_locked(user_id):
        return _reply([], SCORE, 500)
    mark = column.mark(user_id)
    mark.sent = None if share is None else round(column.maximum * min(max(share, 0), 1), 5)
    mark.feedback = sent.get("comment") or ""
    # Moodle keeps the tool's date only with a grade.
    mark.changed_at = second if graded else int(time.time())
    return Response(content_type=f"{SCORE}; charset=utf-8")
