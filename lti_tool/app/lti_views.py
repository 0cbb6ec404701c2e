"""The addresses that an LMS knows."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, g, make_response, redirect, render_template, request
from flask.typing import ResponseReturnValue

from engines.errors import UserError
from engines.messages import _, sentences
from lti_tool.app.launch import admit, landing_page, linkable_features, record
from lti_tool.core.database import db
from lti_tool.core.http import origin
from lti_tool.core.rights import Role
from lti_tool.lms.connect import lms_name
from lti_tool.lti import deep_linking, dynamic_registration, handshakes, identities
from lti_tool.lti.addresses import login_url
from lti_tool.lti.dialects import canvas, dialect_of
from lti_tool.lti.errors import REOPEN, LaunchRefused, unverified
from lti_tool.lti.handshakes import set_login_cookie
from lti_tool.lti.launch import Launch, LaunchDetails, begin_login, launch_details, learn_deployment
from lti_tool.lti.registry import find_platform
from lti_tool.lti.tool_keys import public_keys
from lti_tool.web.access import public
from lti_tool.web.errors import error_page
from lti_tool.web.languages import use_language
from lti_tool.web.visits import course_path, set_visit_cookie

blueprint = Blueprint("lti", __name__, url_prefix="/lti")

PROBE = "courselens-probe"
LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint", "lti_deployment_id", "target_link_uri")
SIGNED_OUT = ("login_required", "interaction_required")


@blueprint.errorhandler(UserError)
def refusal(error: UserError) -> ResponseReturnValue:
    # It has nothing to click, and must be readable in the frame of a site that is not registered.
    g.frame_ancestors = ["*"]
    return error_page(error.title if isinstance(error, LaunchRefused) else _("That did not work"), str(error), 400)


@blueprint.route("/login", methods=["GET", "POST"])
@public
def login() -> ResponseReturnValue:
    """Finds out whether cookies work before it goes on, because Moodle answers each login only once."""
    fields = {name: request.values[name] for name in LOGIN_FIELDS if name in request.values}
    platform = find_platform(fields.get("iss", ""), fields.get("client_id"))
    g.frame_ancestors = platform.origins
    storage_target = request.values.get("lti_storage_target", "")

    if PROBE in request.cookies:
        handshake, onward = begin_login(platform, None)
        response = make_response(redirect(onward, 303))
        set_login_cookie(response, handshake.cookie, handshake.proof)
        return response
    if "probed" not in request.args:
        query = urlencode({**fields, "lti_storage_target": storage_target, "probed": 1})
        response = make_response(redirect(f"{login_url()}?{query}", 303))
        set_login_cookie(response, PROBE, "1")
        return response
    if request.headers.get("Sec-Fetch-Dest") == "document":
        raise LaunchRefused(_("Your browser is blocking cookies"), sentences(_("Allow cookies for this site."), REOPEN))

    page: dict[str, Any] = {"window_url": f"{login_url()}?{urlencode(fields)}", "lms": lms_name(platform)}
    if storage_target:
        page["handshake"], page["onward"] = begin_login(platform, storage_target)
    return render_template("lti/no_cookies.html", storage_origin=origin(platform.auth_url), **page)


@blueprint.route("/launch", methods=["GET", "POST"])
@public
def launch() -> ResponseReturnValue:
    _check_for_token()
    handshake = handshakes.waiting(request.form.get("state", ""))
    platform = handshake.platform
    g.frame_ancestors = platform.origins
    if handshake.storage_target and "proof" not in request.form:
        return render_template("lti/proof.html", handshake=handshake, storage_origin=origin(platform.auth_url))

    message = Launch(handshake)
    claims = message.verified_claims()
    details = launch_details(platform, claims)
    use_language(details.language)
    learn_deployment(platform, claims.deployment_id)
    if message.is_deep_link_launch():
        response = make_response(_picker(message, details, claims.deployment_id))
    elif message.is_resource_launch():
        course, person = record(details)
        # Each of the next two steps may call the LMS.
        db.commit()
        identities.confirm(course, person, claims, details)
        db.commit()
        token = admit(details, course, person)
        page = landing_page(claims, person, details.role)
        if handshake.storage_target:
            return render_template("lti/enter.html", course_path=course_path(course.id), token=token, page=page)
        response = make_response(redirect(page, 303))
        set_visit_cookie(response, course.id, token)
    else:
        raise unverified(_("CourseLens does not handle this kind of message"))
    set_login_cookie(response, handshake.cookie, "", timedelta(0))
    return response


def _check_for_token() -> None:
    error = request.values.get("error")
    if error in SIGNED_OUT:
        raise LaunchRefused(
            _("The LMS could not tell who you are"),
            _(
                "Sign in to it again, then open CourseLens from the course page. If you are signed in already, your "
                "browser is blocking the LMS's cookies: allow cross-site cookies for it, or use another browser."
            ),
        )
    if error:
        # Anyone can send this, so only what looks like an error code is repeated.
        raise unverified(
            _("the LMS answered {code}", code=error) if error.isidentifier() else _("the LMS answered with an error")
        )
    if "id_token" not in request.form:
        raise LaunchRefused(_("CourseLens opens from your course"), REOPEN)


def _picker(message: Launch, details: LaunchDetails, deployment_id: str) -> str:
    if details.role != Role.STAFF:
        raise LaunchRefused(_("This page is not open to you"), _("Only a course's staff can add CourseLens to it."))
    settings = message.get_launch_data()["https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"]
    choices = deep_linking.choices(details.platform, deployment_id, settings, linkable_features(details.platform))
    return render_template("lti/picker.html", choices=choices)


@blueprint.post("/link")
@public
def link() -> ResponseReturnValue:
    reply = deep_linking.reply_to(request.form.get("ticket", ""))
    g.frame_ancestors, g.form_targets = reply.platform.origins, [origin(reply.return_url)]
    return render_template("lti/link.html", reply=reply)


@blueprint.get("/jwks")
@public
def jwks() -> ResponseReturnValue:
    return public_keys()


@blueprint.get("/canvas.json")
@public
def canvas_key() -> ResponseReturnValue:
    return canvas.developer_key()


@blueprint.get("/register/<code>")
@public
def register(code: str) -> ResponseReturnValue:
    invitation = dynamic_registration.open_invitation(code)
    g.frame_ancestors = [origin(invitation.site_url)]
    # A mail scanner or a curious click must not spend the link.
    if "openid_configuration" not in request.args:
        return render_template("lti/invitation.html", site_url=invitation.site_url)
    configuration_url, token = request.args["openid_configuration"], request.args.get("registration_token")
    platform = dynamic_registration.register(invitation, configuration_url, token)
    return render_template("lti/registered.html", platform=platform, steps=dialect_of(platform.kind).next_steps)
