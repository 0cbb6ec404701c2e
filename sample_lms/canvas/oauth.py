"""A user's consent to the API key, and the one address that gives out both kinds of token."""

import time
from urllib.parse import urlencode, urlsplit

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from sample_lms.canvas.api import authenticate
from sample_lms.canvas.records import Reply, Token, secret
from sample_lms.canvas.site import site
from sample_lms.lti import TOKEN_SECONDS, ProtocolError

blueprint = Blueprint("oauth", __name__, url_prefix="/login/oauth2")


def _error(code: str, description: str, status: int = 400) -> tuple[Reply, int]:
    return {"error": code, "error_description": description}, status


def _back(**fields: str) -> ResponseReturnValue:
    state = {"state": request.args["state"]} if "state" in request.args else {}
    return redirect(f"{request.args['redirect_uri']}?{urlencode(fields | state)}")


@blueprint.route("/auth", methods=["GET", "POST"])
def consent() -> ResponseReturnValue:
    canvas, key, onward = site(), site().api_key, request.args.get("redirect_uri", "")
    if request.args.get("client_id") != key.client_id or not key.active:
        return _error("invalid_client", "unknown client", 401)
    if urlsplit(onward).netloc not in {urlsplit(url).netloc for url in key.redirect_urls}:
        return _error("invalid_request", "redirect_uri does not match client settings")
    # Of a repeated parameter, only the last counts.
    scopes = frozenset(["", *request.args.getlist("scope")][-1].split())
    if key.scopes is not None and not (scopes and scopes <= key.scopes):
        unknown = ", ".join(sorted(scopes - key.scopes))
        return _back(error="invalid_scope", error_description=f"A requested scope is invalid or unknown: {unknown}")
    if request.args.get("response_type") != "code":
        return _back(error="unsupported_response_type", error_description="Only response_type=code is permitted")
    user = canvas.signed_in or abort(403, "Nobody is signed in. Open the tool from the course first.")
    if request.method == "GET":
        return render_template("canvas_consent.html", user=user, scopes=sorted(scopes))
    if "deny" in request.form:
        return _back(error="access_denied")
    code = secret()
    canvas.codes[code] = Token(user, scopes), onward
    return _back(code=code)


@blueprint.post("/token")
def token() -> ResponseReturnValue:
    canvas, key = site(), site().api_key
    asked = {**request.values.to_dict(), **(request.get_json(silent=True) or {})}
    if asked.get("grant_type") == "client_credentials":
        try:
            return canvas.lti.issue_token(asked, [request.base_url, request.host])
        except ProtocolError as error:
            return _error(str(error), "The assertion was refused.")
    basic = request.authorization.parameters if request.authorization else {}
    if asked.get("client_id", basic.get("username")) != key.client_id or not key.active:
        return _error("invalid_client", "unknown client", 401)
    if asked.get("client_secret", basic.get("password")) != key.secret:
        return _error("invalid_client", "invalid client", 401)
    with canvas.lock:
        if asked.get("grant_type") == "refresh_token":
            return _refresh(asked)
        return _exchange(asked) if "code" in asked else _error("unsupported_grant_type", "invalid grant_type")


def _exchange(asked: Reply) -> ResponseReturnValue:
    canvas = site()
    if asked["code"] not in canvas.codes:
        return _error("invalid_grant", "authorization_code not found")
    granted, sent_to = canvas.codes.pop(asked["code"])
    if asked.get("redirect_uri", sent_to) != sent_to:
        return _error("invalid_grant", "redirect_uri does not match")
    if asked.get("replace_tokens"):
        canvas.tokens[:] = [each for each in canvas.tokens if each.user is not granted.user]
    canvas.tokens.append(granted)
    return _token_json(granted) | {"refresh_token": granted.refresh}


def _refresh(asked: Reply) -> ResponseReturnValue:
    """The old access token ends, and no new refresh token is given."""
    allowed = site().api_key.scopes
    for each in site().tokens:
        if each.refresh == asked.get("refresh_token") and (allowed is None or each.scopes <= allowed):
            each.access, each.expires_at = secret(), time.time() + TOKEN_SECONDS
            return _token_json(each)
    return _error("invalid_grant", "refresh_token not found")


def _token_json(granted: Token) -> Reply:
    user = granted.user
    return {
        "access_token": granted.access,
        "token_type": "Bearer",
        "user": {
            "id": user.id,
            "name": user.name,
            "global_id": str(user.id % 10**13 + 10**13),
            "effective_locale": "en",
        },
        "expires_in": TOKEN_SECONDS,
    }


@blueprint.delete("/token")
def revoke() -> Reply:
    site().tokens.remove(authenticate())
    return {}
