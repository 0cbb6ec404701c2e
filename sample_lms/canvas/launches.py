"""Launches, deep linking and Platform Storage, with the claims that Canvas sends."""

import time
from urllib.parse import urlsplit

import jwt
from flask import Blueprint, abort, render_template, request

from sample_lms import lti
from sample_lms.canvas.api import find
from sample_lms.canvas.records import Reply, secret
from sample_lms.canvas.roles import ROLES, VOCABULARY
from sample_lms.canvas.site import ISSUER, site
from sample_lms.lti import CLAIM, DEEP_LINKING, Launch, Post, ProtocolError
from sample_lms.school.records import Course, ToolLink, User
from sample_lms.web import id_token_post

blueprint = Blueprint("launches", __name__)
STORAGE_FRAME = "post_message_forwarding"


def requested_user(course: Course) -> User:
    """In place of a login, the address says who is there."""
    user = site().school.users.get(request.args.get("user", course.teacher.id, type=int))
    if user is None or not site().allows(user, "read", course):
        abort(403, "This person has no active enrolment in the course.")
    return user


def _send(post: Post) -> str:
    return render_template("post.html", post=Post(post.url, post.fields | {"lti_storage_target": STORAGE_FRAME}))


def _begin(launch: Launch) -> str:
    if launch.tool.client_id in site().unavailable:
        abort(404, "This app is not available in the course.")
    site().signed_in = launch.user
    return _send(site().lti.begin(launch, secret(), ISSUER))


@blueprint.get("/courses/<int:course_id>/external_tools/launch")
def launch(course_id: int) -> str:
    course, tool = find(site().school.courses, course_id), site().tool
    # In the course's navigation, the course itself is the resource link.
    link = ToolLink(id=course.id, module_id=0, title=course.title, client_id=tool.client_id, url=tool.launch_url)
    if "item" in request.args:
        link = find(course.all(ToolLink), request.args.get("item", type=int))
    return _begin(Launch(site().lti.tools[link.client_id], course, requested_user(course), link))


@blueprint.get("/courses/<int:course_id>/external_tools/resource_selection")
def resource_selection(course_id: int) -> str:
    course = find(site().school.courses, course_id)
    user = requested_user(course)
    if not site().allows(user, "manage_content", course):
        abort(403, "Only someone who can edit the course can select content.")
    return _begin(Launch(site().tool, course, user, None))


@blueprint.get("/post_message_forwarding")
def storage_frame() -> str:
    return render_template("canvas_storage.html")


@blueprint.route("/api/lti/authorize_redirect", methods=["GET", "POST"])
def authorize() -> str:
    return _send(id_token_post(site().lti, _claims, lti.TOKEN_SECONDS))


def services_url(course: Course) -> str:
    return f"{site().url}/api/lti/courses/{course.id}"


def context(course: Course) -> Reply:
    return {"id": site().opaque_id(course), "label": course.code, "title": course.title}


def _institution_roles(user: User) -> list[str]:
    """Whatever someone is in any course comes along to every other."""
    held = [course.enrolments[user.id].role for course in site().school.courses if user.id in course.enrolments]
    names = {"Instructor" if "manage_grades" in ROLES[role].permissions else "Student" for role in held}
    return [f"{VOCABULARY}lis/v2/institution/person#{name}" for name in sorted(names)]


def _claims(launch: Launch) -> Reply:
    canvas, tool, course, user = site(), launch.tool, launch.course, launch.user
    roles = [*_institution_roles(user), *ROLES[course.enrolments[user.id].role].lti]
    claims: Reply = {
        "iss": ISSUER,
        "aud": tool.client_id,
        "azp": tool.client_id,
        "sub": canvas.sub(user),
        "name": user.name,
        "given_name": user.given_name,
        "family_name": user.family_name,
        "email": user.email,
        CLAIM + "version": "1.3.0",
        CLAIM + "deployment_id": tool.deployment_id,
        CLAIM + "target_link_uri": launch.target,
        CLAIM + "roles": [*roles, VOCABULARY + "lis/v2/system/person#User"],
        CLAIM + "context": context(course) | {"type": [VOCABULARY + "lis/v2/course#CourseOffering"]},
        CLAIM + "custom": custom(launch),
        CLAIM + "tool_platform": {
            "guid": f"{urlsplit(canvas.url).port}:canvas-lms",
            "name": canvas.school.name,
            "version": "cloud",
            "product_family_code": "canvas",
        },
        CLAIM + "launch_presentation": {
            "locale": user.language,
            "document_target": "iframe",
            "return_url": f"{canvas.url}/courses/{course.id}",
        },
    }
    if scopes := [each for each in tool.scopes if each in lti.AGS_SCOPES]:
        claims[lti.AGS_CLAIM] = {"scope": scopes, "lineitems": f"{services_url(course)}/line_items"}
    if lti.READ_MEMBERS in tool.scopes:
        members = f"{services_url(course)}/names_and_roles"
        claims[lti.NRPS_CLAIM] = {"context_memberships_url": members, "service_versions": ["2.0"]}
    if launch.link:
        link = {"id": canvas.opaque_id(launch.link), "title": launch.link.title, "description": None}
        return claims | {CLAIM + "message_type": "LtiResourceLinkRequest", CLAIM + "resource_link": link}
    return claims | {
        CLAIM + "message_type": "LtiDeepLinkingRequest",
        DEEP_LINKING + "deep_linking_settings": {
            "deep_link_return_url": f"{canvas.url}/courses/{course.id}/deep_linking_response?data={secret()}",
            "accept_types": ["ltiResourceLink"],
            "accept_presentation_document_targets": ["iframe", "window"],
            "accept_multiple": True,
            "auto_create": False,
        },
    }


def custom(launch: Launch) -> dict[str, str]:
    """A variable that can't be filled comes back as it was. A link's own fields beat the tool's."""
    canvas, course, user = site(), launch.course, launch.user
    variables = {
        "$Canvas.user.id": str(user.id),
        "$Canvas.course.id": str(course.id),
        "$Canvas.api.domain": urlsplit(canvas.url).netloc,
        "$Canvas.membership.roles": ROLES[course.enrolments[user.id].role].enrolment,
        "$Canvas.course.sectionIds": ",".join(str(section.id) for section in canvas.sections(course, user)),
        "$Canvas.course.sectionRestricted": str(user.id in canvas.section_limited).lower(),
        "$Context.id.history": ",".join(
            canvas.opaque_id(each) for each in canvas.school.courses if each.id in course.copied_from
        ),
    }

    def expand(value: str) -> str:
        name, _, asked = value.partition("<")
        if name == "$Canvas.membership.permissions":
            return ",".join(each for each in asked.rstrip(">").split(",") if canvas.allows(user, each, course))
        return variables.get(value, value)

    asked = launch.tool.custom | (launch.link.custom if launch.link else {})
    return {key: expand(value) for key, value in asked.items()}


@blueprint.post("/courses/<int:course_id>/deep_linking_response")
def deep_linking_response(course_id: int) -> str:
    course, new_id = find(site().school.courses, course_id), site().school.new_id
    try:
        tool, items = site().lti.chosen_links(request.form["JWT"], ISSUER)
    except ProtocolError:
        abort(400, "This is not a deep-linking response with a valid signature.")
    age = (
        time.time() + site().clock_offset - jwt.decode(request.form["JWT"], options={"verify_signature": False})["iat"]
    )
    if not -30 <= age <= 300:
        abort(400, "The response's iat must be from the last five minutes.")
    for item in items:
        title, url, fields = item.get("title", tool.name), item.get("url", tool.launch_url), item.get("custom") or {}
        course.activities.append(
            ToolLink(id=new_id(), module_id=new_id(), title=title, client_id=tool.client_id, url=url, custom=fields)
        )
    return render_template("selected.html", course=course)
