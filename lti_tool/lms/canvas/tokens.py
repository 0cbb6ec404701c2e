"""Canvas's OAuth2 token endpoint, and renewing a token that several workers share."""

import time
from datetime import timedelta
from typing import Any

import requests
from sqlalchemy import ColumnElement, update

from engines.messages import _
from lti_tool.core.clock import SKEW
from lti_tool.core.database import db, now
from lti_tool.core.http import PAGE_SECONDS, LmsSession
from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.core.platforms import Platform
from lti_tool.lms.canvas.errors import NO_KEY, WRONG_KEY, ConsentExpired
from lti_tool.lms.consent import Grant

TOKEN_PATH = "/login/oauth2/token"
_LOCK = timedelta(seconds=30)


def request_token(platform: Platform, **fields: str) -> dict[str, Any]:
    if not (platform.api_client_id and platform.api_token):
        raise LmsError(NO_KEY)
    key = {"client_id": platform.api_client_id, "client_secret": platform.api_token}
    # A code is good once, so nothing is repeated.
    with LmsSession(*platform.origins, read_seconds=PAGE_SECONDS, retries=0) as session:
        reply = session.post(platform.site_url + TOKEN_PATH, data=key | fields, allow_redirects=False)
    try:
        body: dict[str, Any] = reply.json()
    except requests.JSONDecodeError:
        body = {}
    if reply.ok and "access_token" in body:
        return body
    if body.get("error") == "invalid_client":
        raise LmsError(WRONG_KEY)
    if body.get("error") in ("invalid_grant", "invalid_request"):
        raise ConsentExpired(_("Canvas no longer accepts this consent. Connect again on the home page."))
    raise LmsUnavailable(_("Canvas gave no access token (HTTP {status}).", status=reply.status_code))


def _is_free() -> ColumnElement[bool]:
    """A lease that ends too far ahead was taken, or given back, while the clock was wrong."""
    return (Grant.locked_until <= now()) | (Grant.locked_until > now() + _LOCK + SKEW)


def renewed(platform: Platform, grant: Grant, refused: str) -> str:
    """A renewal cancels the previous token, so one worker renews and the others take its result."""
    row = update(Grant).filter_by(person_id=grant.person_id)
    lock = row.returning(Grant.person_id)
    waited_until = time.monotonic() + 2 * _LOCK.total_seconds()
    # A lease, because a row lock held over the request would stop every writer in SQLite.
    while db.scalar(lock.where(_is_free()).values(locked_until=now() + _LOCK)) is None:
        db.commit()
        if time.monotonic() > waited_until:
            raise LmsUnavailable(_("Canvas's access token could not be renewed in time."))
        time.sleep(0.1)
    db.refresh(grant)
    db.commit()
    try:
        if not (grant.access_token and grant.refresh_token):
            raise ConsentExpired(_("The consent has been withdrawn."))
        if grant.access_token != refused:
            return grant.access_token
        # Canvas sends no new refresh token: the first one stays good.
        reply = request_token(platform, grant_type="refresh_token", refresh_token=grant.refresh_token)
        token: str = reply["access_token"]
        still_given = Grant.given_at == grant.given_at, Grant.refresh_token.is_not(None)
        db.execute(row.where(*still_given).values(access_token=token))
        return token
    finally:
        db.execute(row.values(locked_until=now()))
        db.commit()
