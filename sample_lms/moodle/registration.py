"""Dynamic registration, the site's keys, and tokens for the LTI services."""

import json
from typing import Any
from urllib.parse import urlencode, urlsplit

from flask import Blueprint, redirect, request
from flask.typing import ResponseReturnValue

from sample_lms import lti
from sample_lms.lti import ProtocolError, Tool
from sample_lms.moodle.site import site

blueprint = Blueprint("registration", __name__, url_prefix="/mod/lti")


@blueprint.get("/certs.php")
def keys() -> dict[str, Any]:
    return site().lti.public_keys()


@blueprint.post("/token.php")
def token() -> ResponseReturnValue:
    # Returning text gives the JSON the label text/html, as Moodle does.
    try:
        return json.dumps(site().lti.issue_token(request.form, [f"{site().url}/mod/lti/token.php"]))
    except ProtocolError as error:
        return json.dumps({"error": str(error)}), 400


@blueprint.get("/startltiadvregistration.php")
def start() -> ResponseReturnValue:
    """Where an administrator who has entered a tool's registration link is sent first."""
    moodle, link = site(), request.args["url"]
    registration_token = moodle.lti.sign({"sub": str(moodle.school.new_id()), "scope": "reg"}, lti.TOKEN_SECONDS)
    moodle.registration_tokens.add(registration_token)
    query = {
        "openid_configuration": f"{moodle.url}/mod/lti/openid-configuration.php",
        "registration_token": registration_token,
    }
    return redirect(f"{link}{'&' if '?' in link else '?'}{urlencode(query)}")


@blueprint.get("/openid-configuration.php")
def configuration() -> dict[str, Any]:
    moodle = site()
    return {
        "issuer": moodle.url,
        "token_endpoint": f"{moodle.url}/mod/lti/token.php",
        "token_endpoint_auth_methods_supported": ["private_key_jwt"],
        "token_endpoint_auth_signing_alg_values_supported": ["RS256"],
        "jwks_uri": f"{moodle.url}/mod/lti/certs.php",
        "authorization_endpoint": f"{moodle.url}/mod/lti/auth.php",
        "registration_endpoint": f"{moodle.url}/mod/lti/openid-registration.php",
        "scopes_supported": [*lti.SCOPES, "openid"],
        "response_types_supported": ["id_token"],
        "subject_types_supported": ["public", "pairwise"],
        "id_token_signing_alg_values_supported": ["RS256"],
        "claims_supported": ["sub", "iss", "name", "given_name", "family_name", "email"],
        lti.PLATFORM_CONFIGURATION: {
            "product_family_code": "moodle",
            "version": moodle.release,
            "messages_supported": [
                {"type": "LtiResourceLinkRequest"},
                {"type": "LtiDeepLinkingRequest", "placements": ["ContentArea"]},
            ],
            "variables": ["Context.id", "Context.id.history", "User.id", "Moodle.Person.userGroupIds"],
        },
    }


@blueprint.post("/openid-registration.php")
def register() -> ResponseReturnValue:
    moodle, asked = site(), request.get_json()
    bearer = request.authorization.token if request.authorization else None
    if bearer is None or bearer not in moodle.registration_tokens:
        return "token_already_used" if bearer else "missing_registration_token", 401
    try:
        tool = Tool.from_registration(asked)
        domain = asked[lti.TOOL_CONFIGURATION]["domain"]
    except KeyError as error:
        return f"missing required attribute {error}", 400
    target = urlsplit(tool.launch_url)
    if domain not in (target.netloc, target.hostname):
        return "domain_targetlinkuri_mismatch", 400
    moodle.registration_tokens.remove(bearer)
    # The tool waits for the administrator to activate it.
    tool.active, tool.deployment_id = False, str(len(moodle.lti.tools) + 1)
    moodle.lti.tools[tool.client_id] = tool
    # Every placement but deep linking is dropped without a word.
    messages = [{"type": "LtiDeepLinkingRequest", "target_link_uri": tool.deep_linking_url}]
    return {
        "client_id": tool.client_id,
        "response_types": ["id_token"],
        "jwks_uri": tool.keys_url,
        "initiate_login_uri": tool.login_url,
        "grant_types": ["client_credentials", "implicit"],
        "redirect_uris": tool.redirect_urls,
        "application_type": "web",
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": tool.name,
        "logo_uri": asked.get("logo_uri", ""),
        "scope": " ".join(tool.scopes),
        lti.TOOL_CONFIGURATION: {
            "version": "1.3.0",
            "deployment_id": tool.deployment_id,
            "target_link_uri": tool.launch_url,
            "domain": domain,
            "description": asked[lti.TOOL_CONFIGURATION].get("description", ""),
            "messages": messages if tool.deep_linking_url else [],
            "custom_parameters": tool.custom,
            "claims": ["sub", "iss", "name", "family_name", "given_name", "email"],
        },
    }
