"""Hosted questions' images. A browser that keeps no cookie can't show its visit in an image's request, so the address
itself is signed, and lapses."""

import hmac
import time

from flask import Response, abort, g, url_for

from lti_tool.core import vault
from lti_tool.core.database import db
from lti_tool.features.practice.bank.models import HostedImage
from lti_tool.features.practice.views.common import blueprint
from lti_tool.web.access import public

_PERIOD_SECONDS = 8 * 3600
"""An address works in its own period and the next, and so for as long as a visit."""


def _signature(name: str, periods_ago: int = 0) -> str:
    text = f"{g.course_id} {name} {int(time.time() / _PERIOD_SECONDS) - periods_ago}"
    return hmac.digest(vault.derived_key("images"), text.encode(), "sha256").hex()[:32]


def image_url(name: str) -> str:
    return url_for("practice.image", name=name, signature=_signature(name))


@blueprint.get("/images/<name>/<signature>")
@public
def image(name: str, signature: str) -> Response:
    signed = any(hmac.compare_digest(signature.encode(), _signature(name, ago).encode()) for ago in (0, 1))
    found = db.get(HostedImage, (g.course_id, name)) if signed else None
    if found is None:
        abort(404)
    return Response(found.content, mimetype=found.media_type, headers={"Cache-Control": "private, max-age=28800"})
