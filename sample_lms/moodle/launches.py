"""Launches and deep linking, with the claims that Moodle sends."""

import json
import secrets
from typing import Any

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sample_lms import lti
from sample_lms.lti import CLAIM, DEEP_LINKING, MEMBERSHIP, Launch, Post, ProtocolError
from sample_lms.moodle.api import Module
from sample_lms.moodle.lti_services import line_item_url, line_items_url, members_url
from sample_lms.moodle.pages import requested_activity, requested_course
from sample_lms.moodle.site import ADMINISTRATOR, site
from sample_lms.school.gradebook import Column
from sample_lms.school.records import Course, ToolLink, User
from sample_lms.web import id_token_post

blueprint = Blueprint("launches", __name__, url_prefix="/mod/lti")
ID_TOKEN_SECONDS = 60
ADMINISTRATOR_ROLES = [
    f"http://purl.imsglobal.org/vocab/lis/v2/{scope}/person#Administrator" for scope in ("institution", "system")
]
OLD_ADMINISTRATOR_ROLES = ",urn:lti:sysrole:ims/lis/Administrator,urn:lti:instrole:ims/lis/Administrator"


def _requested_user(course: Course) -> User:
    """In place of a login, the address says who is there."""
    user_id = request.args.get("user", course.teacher.id, type=int)
    user = ADMINISTRATOR if user_id == ADMINISTRATOR.id else site().school.users.get(user_id)
    if user is None or not site().admits(user, course):
        abort(403, "This person has no active enrolment in the course.")
    return user


def _view(course: Course, link: ToolLink) -> str:
    user = _requested_user(course)
    frame = url_for("launches.launch", id=link.module_id, user=user.id)
    return render_template("tool.html", course=course, title=link.title, user=user, frame=frame, link=link)


MODULE = Module("lti", "External tools", "other", ToolLink, view=_view, blueprint=blueprint)


def _send(post: Post) -> str:
    return render_template("post.html", post=post)


def _begin(launch: Launch) -> str:
    hint = json.dumps({"launchid": f"ltilaunch_{secrets.token_hex(8)}"}, separators=(",", ":"))
    return _send(site().lti.begin(launch, hint, site().url))


@blueprint.get("/launch.php")
def launch() -> str:
    course, link = requested_activity(ToolLink)
    return _begin(Launch(site().lti.tools[link.client_id], course, _requested_user(course), link))


@blueprint.get("/select.php")
def select() -> str:
    course = requested_course("course")
    frame = url_for(".content_item", course=course.id)
    return render_template("tool.html", course=course, title="Select content", user=course.teacher, frame=frame)


@blueprint.get("/contentitem.php")
def content_item() -> str:
    course = requested_course("course")
    user = _requested_user(course)
    if not site().allows(user, "moodle/course:manageactivities", course):
        abort(403, "Only someone who can edit the course can select content.")
    return _begin(Launch(site().tool, course, user, None))


@blueprint.route("/auth.php", methods=["GET", "POST"])
def auth() -> str:
    return _send(id_token_post(site().lti, _claims, ID_TOKEN_SECONDS))


def _role(launch: Launch) -> str:
    # Editing and non-editing teachers look alike.
    return "Instructor" if site().allows(launch.user, "mod/lti:manage", launch.course) else "Learner"


def _claims(launch: Launch) -> dict[str, Any]:
    moodle, tool, course, user = site(), launch.tool, launch.course, launch.user
    claims: dict[str, Any] = {
        "iss": moodle.url,
        "aud": tool.client_id,
        "sub": str(user.id),
        "given_name": user.given_name,
        "family_name": user.family_name,
        "name": user.name,
        "email": user.email,
        CLAIM + "version": "1.3.0",
        CLAIM + "deployment_id": tool.deployment_id,
        CLAIM + "target_link_uri": launch.target,
        CLAIM + "roles": [MEMBERSHIP + _role(launch), *(ADMINISTRATOR_ROLES if user is ADMINISTRATOR else ())],
        CLAIM + "context": {
            "id": str(course.id),
            "label": course.code,
            "title": course.title,
            "type": ["CourseSection"],
        },
        CLAIM + "lis": {"person_sourcedid": user.number, "course_section_sourcedid": course.code},
        CLAIM + "ext": {"user_username": user.username, "lms": "moodle-2"},
        CLAIM + "custom": _custom(launch),
        CLAIM + "tool_platform": {
            "product_family_code": "moodle",
            "version": moodle.version,
            "guid": moodle.url,
            "name": moodle.school.name,
            "description": moodle.school.name,
        },
        lti.AGS_CLAIM: {
            "scope": [each for each in tool.scopes if each in lti.AGS_SCOPES],
            "lineitems": line_items_url(tool, course),
        },
        lti.NRPS_CLAIM: {"context_memberships_url": members_url(tool, course), "service_versions": ["1.0", "2.0"]},
    }
    if launch.link is None:
        return claims | _selection_claims(launch)
    for column in course.columns_of(launch.link):
        claims[lti.AGS_CLAIM] = {**claims[lti.AGS_CLAIM], "lineitem": line_item_url(tool, course, column)}
    return_url = f"{moodle.url}/course/view.php?id={course.id}&sesskey=not-to-be-logged"
    return claims | {
        CLAIM + "message_type": "LtiResourceLinkRequest",
        CLAIM + "resource_link": {"title": launch.link.title, "description": "", "id": str(launch.link.id)},
        CLAIM + "launch_presentation": {"locale": user.language, "document_target": "iframe", "return_url": return_url},
    }


def _selection_claims(launch: Launch) -> dict[str, Any]:
    query = f"course={launch.course.id}&id={launch.tool.deployment_id}&sesskey=not-to-be-logged"
    return {
        CLAIM + "message_type": "LtiDeepLinkingRequest",
        CLAIM + "launch_presentation": {"locale": launch.user.language},
        DEEP_LINKING + "deep_linking_settings": {
            "accept_types": ["ltiResourceLink"],
            "accept_presentation_document_targets": ["frame", "iframe", "window"],
            "accept_copy_advice": False,
            "accept_multiple": True,
            "accept_unsigned": False,
            "auto_create": False,
            "can_confirm": False,
            "deep_link_return_url": f"{site().url}/mod/lti/contentitem_return.php?{query}",
            "title": launch.tool.name,
            "text": "",
        },
    }


def _custom(launch: Launch) -> dict[str, str | None]:
    """A variable that Moodle does not know comes back as it was, and each key comes in lower case too."""
    course, user = launch.course, launch.user
    variables = {
        "$Context.id": str(course.id),
        "$Context.id.history": ",".join(map(str, course.copied_from)),
        "$CourseSection.sourcedId": course.code,
        "$User.id": str(user.id),
        "$User.username": user.username,
        "$ResourceLink.id": str(launch.link.id) if launch.link else None,
        "$Membership.role": _role(launch) + (OLD_ADMINISTRATOR_ROLES if user is ADMINISTRATOR else ""),
        "$Moodle.Person.userGroupIds": ",".join(str(group.id) for group in course.groups_of(user.id)),
        "$Person.address.timezone": "99",
    }
    asked = {**launch.tool.custom, **(launch.link.custom if launch.link else {})}
    custom = {spelling: variables.get(value, value) for key, value in asked.items() for spelling in (key.lower(), key)}
    return {**custom, "context_memberships_url": members_url(launch.tool, course)}


@blueprint.post("/contentitem_return.php")
def content_item_return() -> ResponseReturnValue:
    """Adds what was chosen, as if the teacher had then saved the form."""
    course = requested_course("course")
    try:
        tool, items = site().lti.chosen_links(request.form["JWT"], site().url)
    except ProtocolError:
        abort(400, "This is not a deep-linking response with a valid signature.")
    for item in items:
        link = site().add_link(course, tool, item.get("title", tool.name), item.get("url", tool.launch_url))
        link.custom = item.get("custom") or {}
        if graded := item.get("lineItem"):
            column = Column(
                site().school.new_id(), link.title, graded["scoreMaximum"], link.id, client_id=tool.client_id
            )
            column.tag, column.resource_id = graded.get("tag", ""), graded.get("resourceId", "")
            course.columns.append(column)
    return render_template("selected.html", course=course)
