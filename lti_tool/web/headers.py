"""The headers that confine every page."""

from flask import Response, g, request
from sqlalchemy import select

from lti_tool.core.database import db
from lti_tool.core.platforms import Platform

POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'"


def secure(response: Response) -> Response:
    """A view can name other origins in `g.frame_ancestors` and `g.form_targets`."""
    response.headers["X-Content-Type-Options"] = "nosniff"
    if request.endpoint == "static":
        return response
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers.setdefault("Cache-Control", "no-store")
    if response.mimetype in ("text/html", "image/svg+xml"):
        forms = " ".join(["'self'", *g.get("form_targets", ())])
        ancestors = " ".join(g.get("frame_ancestors") or _registered_origins(response)) or "'none'"
        response.headers["Content-Security-Policy"] = f"{POLICY}; form-action {forms}; frame-ancestors {ancestors}"
    return response


def _registered_origins(response: Response) -> list[str]:
    if "visit" in g and response.status_code < 500:
        return sorted(g.visit.course.platform.origins)
    if response.status_code >= 500:
        # The database may be the cause, and this page has nothing to click.
        return ["*"]
    return sorted({origin for platform in db.scalars(select(Platform)) for origin in platform.origins})
