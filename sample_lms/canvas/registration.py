"""Dynamic registration, and the site's keys."""

from urllib.parse import urlencode

from flask import Blueprint, redirect, request
from flask.typing import ResponseReturnValue

from sample_lms import lti
from sample_lms.canvas.api import bearer, fail
from sample_lms.canvas.records import Reply, secret
from sample_lms.canvas.site import ISSUER, site
from sample_lms.lti import Tool

blueprint = Blueprint("registration", __name__, url_prefix="/api/lti")
REQUIRED = {
    "application_type": "web",
    "response_types": ["id_token"],
    "token_endpoint_auth_method": "private_key_jwt",
}


@blueprint.get("/security/jwks")
def keys() -> Reply:
    return site().lti.public_keys()


@blueprint.get("/registration_start")
def start() -> ResponseReturnValue:
    """Stands for the administrator's dialog, which frames a tool's registration link."""
    token, link = secret(), request.args["url"]
    site().registration_tokens.add(token)
    query = {"openid_configuration": f"{site().url}/api/lti/security/openid-configuration", "registration_token": token}
    return redirect(f"{link}{'&' if '?' in link else '?'}{urlencode(query)}")


def _require_token() -> None:
    if bearer() not in site().registration_tokens:
        fail(401, "Invalid registration token")


@blueprint.get("/security/openid-configuration")
def configuration() -> Reply:
    _require_token()
    url = site().url
    return {
        "issuer": ISSUER,
        "authorization_endpoint": f"{url}/api/lti/authorize_redirect",
        "registration_endpoint": f"{url}/api/lti/registrations",
        "jwks_uri": f"{url}/api/lti/security/jwks",
        "token_endpoint": f"{url}/login/oauth2/token",
        "authorization_server": request.host,
        "token_endpoint_auth_methods_supported": ["private_key_jwt"],
        "scopes_supported": ["openid", *lti.SCOPES],
        lti.PLATFORM_CONFIGURATION: {
            "product_family_code": "canvas",
            "version": "OpenSource",
            "messages_supported": [
                {"type": "LtiResourceLinkRequest", "placements": ["course_navigation"]},
                {"type": "LtiDeepLinkingRequest", "placements": ["link_selection", "assignment_selection"]},
            ],
        },
    }


@blueprint.post("/registrations")
def register() -> Reply:
    """The key starts out off, the app is installed as unavailable, and the reply has no deployment id."""
    _require_token()
    asked = request.get_json()
    wrong = [name for name, value in REQUIRED.items() if asked.get(name) != value]
    if wrong or not {"client_credentials", "implicit"} <= {*asked.get("grant_types", ())}:
        fail(422, f"Invalid {', '.join(wrong) or 'grant_types'}")
    try:
        tool = Tool.from_registration(asked)
    except KeyError as error:
        fail(422, f"{error} is required")
    tool.active = False
    site().install(tool)
    site().unavailable.add(tool.client_id)
    return {**asked, "client_id": tool.client_id}
