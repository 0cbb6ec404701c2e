"""PyLTI1p3's service connector, made safe to leave running: it times out, renews its token and stays on the LMS."""

from collections.abc import Sequence
from threading import Lock
from time import monotonic
from typing import Any

import requests
from pylti1p3.exception import LtiServiceException
from pylti1p3.service_connector import ServiceConnector, TServiceConnectorResponse
from requests.utils import parse_header_links

from engines.messages import _, sentences
from lti_tool.core.http import LmsSession
from lti_tool.core.lms_errors import LmsError, LmsNotFound, LmsUnavailable, UnreadableReply
from lti_tool.core.platforms import Platform
from lti_tool.lti.addresses import keys_url
from lti_tool.lti.dialects import dialect_of
from lti_tool.lti.registry import registration_of

TOKEN_SECONDS = 1800
MAX_PAGES = 2000
_GONE = _("The gradebook column or the course is no longer in the LMS.")
_WEB_PAGE = _("The LMS answered an LTI request with a web page. It may be in maintenance.")


class ServiceRefusal(LmsError):
    def __init__(self, reply: requests.Response) -> None:
        super().__init__(_("The LMS refused an LTI request (HTTP {status}).", status=reply.status_code))
        self.reply = reply


class Connector(ServiceConnector):
    """Tokens belong to one connector, so no registration can get another's. Threads may share it."""

    def __init__(self, platform: Platform) -> None:
        session = LmsSession(*platform.origins, platform.token_url)
        super().__init__(registration_of(platform), session)
        self._once = LmsSession(*platform.origins, retries=0)
        self._keys_advice = dialect_of(platform.kind).keys_advice
        self._lock = Lock()
        self._renew_at = 0.0
        self._page_numbers: dict[str, int] = {}

    def get_access_token(self, scopes: Sequence[str]) -> str:
        with self._lock:
            if self._renew_at <= monotonic():
                self._access_tokens.clear()
                self._renew_at = monotonic() + TOKEN_SECONDS
            try:
                return super().get_access_token(scopes)
            except (LtiServiceException, ValueError, KeyError) as error:
                reply = error.response if isinstance(error, LtiServiceException) else None
                status, body = (200, "") if reply is None else (reply.status_code, reply.text)
                cause = _("The LMS gave CourseLens no LTI access token (HTTP {status}).", status=status)
                raise (LmsUnavailable if status >= 500 else LmsError)(
                    sentences(cause, self._token_advice(body))
                ) from None

    def _token_advice(self, refusal: str) -> str:
        if "invalid_scope" in refusal:
            return _("In the tool's settings there, allow the roster and gradebook services.")
        url, client = keys_url(), self._registration.get_client_id()
        if "invalid_client" in refusal:
            check = _(
                "Check that the tool is on there with client ID {client}, and that the LMS can fetch {url}.",
                client=client,
                url=url,
            )
        else:
            check = _("Check that the LMS can fetch {url}.", url=url)
        return sentences(check, self._keys_advice)

    def make_service_request(self, *args: Any, **options: Any) -> TServiceConnectorResponse:
        for __ in range(2):
            try:
                return self._request(*args, **options)
            except ServiceRefusal as refusal:
                if refusal.reply.status_code != 401:
                    raise
                self._renew_at = 0
        raise LmsError(
            _(
                "The LMS refused an LTI access token that it had just issued. Its web server probably drops the "
                "Authorization header (in Apache, set CGIPassAuth On). If not, check that the tool is on in "
                "this course."
            )
        )

    def write_once(
        self, scopes: Sequence[str], url: str, body: str, media_type: str, accept: str, method: str = "POST"
    ) -> requests.Response:
        """A write is never repeated here, even for an expired token: the caller has to look again first."""
        headers = {"Authorization": f"Bearer {self.get_access_token(scopes)}", "Content-Type": media_type}
        reply = self._once.request(method, url, data=body, headers={**headers, "Accept": accept}, allow_redirects=False)
        if reply.status_code == 404:
            raise LmsNotFound(_GONE)
        if reply.status_code == 401:
            self._renew_at = 0
        if reply.status_code >= 300:
            raise ServiceRefusal(reply)
        try:
            if reply.content:
                reply.json()
        except requests.JSONDecodeError:
            raise UnreadableReply(_WEB_PAGE) from None
        return reply

    def _request(self, scopes: Sequence[str], url: str, **options: Any) -> TServiceConnectorResponse:
        try:
            reply = super().make_service_request(scopes, url, case_insensitive_headers=True, **options)
        except LtiServiceException as error:
            if error.response.status_code == 404:
                raise LmsNotFound(_GONE) from None
            if (status := error.response.status_code) >= 500:
                raise LmsUnavailable(_("The LMS broke over an LTI request (HTTP {status}).", status=status)) from None
            raise ServiceRefusal(error.response) from None
        except requests.JSONDecodeError:
            raise UnreadableReply(_WEB_PAGE) from None
        # The library lower-cases this address, which corrupts a cursor.
        links = parse_header_links(reply["headers"].get("Link", ""))
        reply["next_page_url"] = following = next((link["url"] for link in links if link.get("rel") == "next"), None)
        if following:
            self._page_numbers[following] = self._page_numbers.get(url, 1) + 1
            if self._page_numbers[following] > MAX_PAGES:
                raise LmsError(_("A list from the LMS had not ended after {limit} pages.", limit=MAX_PAGES))
        return reply
