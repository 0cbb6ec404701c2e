"""The one way out to an LMS: named, timed out, and confined to the hosts that were registered."""

from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from engines.messages import _
from lti_tool.core import rate_limits
from lti_tool.core.lms_errors import LmsError, LmsUnavailable

CONNECT_SECONDS = 5
READ_SECONDS = 120
PAGE_SECONDS = 15
"""For a call that a page waits for."""
_BUSY = (429, 502, 503, 504)
_USER_AGENT = f"CourseLens/{version('courselens')}"


def origin(url: str) -> str:
    parts = urlsplit(url)
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"


def content_within(response: requests.Response, max_bytes: int) -> bytes | None:
    """The body of a streamed response, or None if it is larger."""
    content = bytearray()
    try:
        for chunk in response.iter_content(2**16):
            content += chunk
            if len(content) > max_bytes:
                return None
    except requests.RequestException:
        raise LmsUnavailable(_("A download from the LMS was cut off.")) from None
    return bytes(content)


class LmsSession(requests.Session):
    """Refuses any address, a redirect's included, outside the origins of `urls`."""

    def __init__(self, *urls: str, read_seconds: float = READ_SECONDS, retries: int = 3) -> None:
        super().__init__()
        self._origins = {origin(url) for url in urls}
        self._timeout = (CONNECT_SECONDS, read_seconds)
        self.headers["User-Agent"] = _USER_AGENT
        # POST is retried too, because Moodle's reads are POSTs. So a write needs a session with retries=0: in the
        # pause before a second try, a teacher may change what it would replace.
        retry = Retry(
            total=retries,
            backoff_factor=0.5,
            status_forcelist=_BUSY,
            allowed_methods=None,
            raise_on_status=False,
            retry_after_max=30,
        )
        for scheme in ("http://", "https://"):
            self.mount(scheme, HTTPAdapter(max_retries=retry))

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        target = origin(request.url or "")
        if target not in self._origins:
            raise LmsError(
                _(
                    "The LMS pointed to {address}, which is not its registered address, so nothing was sent.",
                    address=target,
                )
            )
        rate_limits.wait_for_turn(target)
        try:
            response = super().send(request, **{**options, "timeout": options.get("timeout") or self._timeout})
        except requests.RequestException as error:
            # The library's own message quotes the URL, which can hold a token.
            raise LmsUnavailable(
                _("{address} could not be reached ({cause}).", address=target, cause=type(error).__name__)
            ) from None
        if response.status_code in _BUSY:
            raise LmsUnavailable(
                _("{address} is busy or down (HTTP {status}).", address=target, status=response.status_code)
            )
        return response
