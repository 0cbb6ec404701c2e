"""Fetching a file. Canvas keeps files on other hosts, which never get the token."""

import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

import requests

from engines.messages import _
from lti_tool.core.http import LmsSession, content_within, origin
from lti_tool.core.lms_errors import LmsError, LmsNotFound, LmsUnavailable
from lti_tool.lms.canvas.client import Client
from lti_tool.lms.canvas.errors import ApiError
from lti_tool.lms.canvas.scopes import Api

MAX_REPORT_BYTES = 200 * 2**20
_REDIRECTS = 6


def file_content(client: Client, file_id: object, max_bytes: int, html: bool = False) -> bytes | None:
    return download(client, client.call(Api.FILE_ADDRESS, file_id)["public_url"], max_bytes, html)


def report_content(client: Client, url: str) -> bytes:
    # A report's own address carries no proof, and a scoped token may be barred from it.
    if origin(url) in client.course.platform.origins and (file := re.search(r"/files/([\d~]+)", url)):
        with suppress(ApiError, LmsNotFound):
            url = client.call(Api.FILE_ADDRESS, file[1])["public_url"]
    content = download(client, url, MAX_REPORT_BYTES)
    if content is None:
        raise LmsError(_("One of Canvas's quiz reports is over {size} MB.", size=MAX_REPORT_BYTES // 2**20))
    return content


def download(client: Client, url: str, max_bytes: int, html: bool = False) -> bytes | None:
    """None if it is too large. `html` says that the file itself is a web page."""
    platform = client.course.platform
    for __ in range(_REDIRECTS):
        at_canvas = origin(url) in platform.origins
        if urlsplit(url).scheme not in ("https", urlsplit(platform.site_url).scheme):
            raise LmsError(_("Canvas pointed to a file at an address that is not secure, so it was not fetched."))
        with LmsSession(url) as session:
            reply = _get(session, url, client.authorization if at_canvas else {})
            if at_canvas and reply.status_code == 401 and "verifier=" in urlsplit(url).query:
                # Some versions refuse a token on an address that carries its own proof. Others lead to sign-in.
                reply.close()
                reply = _get(session, url, {})
            with reply:
                if not reply.is_redirect:
                    return _content(reply, max_bytes, html)
                url = urljoin(url, reply.headers["Location"])
    raise LmsError(_("Canvas sent CourseLens round in circles for a file."))


def _get(session: LmsSession, url: str, headers: Mapping[str, str]) -> requests.Response:
    return session.get(url, headers=headers, stream=True, allow_redirects=False)


def _content(reply: requests.Response, max_bytes: int, html: bool) -> bytes | None:
    if reply.status_code >= 500:
        raise LmsUnavailable(_("Canvas could not send a file (HTTP {status}).", status=reply.status_code))
    if not reply.ok:
        raise ApiError(_("Canvas did not send the file (HTTP {status}).", status=reply.status_code), reply.status_code)
    if reply.headers.get("Content-Type", "").startswith("text/html") and not html:
        raise ApiError(_("Canvas sent a web page, such as its sign-in page, in place of the file."), reply.status_code)
    return content_within(reply, max_bytes)
