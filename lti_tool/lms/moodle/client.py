"""Moodle's REST protocol."""

import json
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import requests

from engines.messages import _
from lti_tool.core.http import READ_SECONDS, LmsSession, content_within
from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.core.platforms import Platform
from lti_tool.lms.moodle.errors import CallFailure, unexpected_response

BATCH_FUNCTION = "tool_mobile_call_external_functions"
BATCH_SIZE = 150
"""Six form fields for each call stay under PHP's default limit of 1,000, past which fields are dropped."""
# Under a language with decimal commas, numbers arrive as "0,67" or the call fails.
_LANGUAGE = "en"


@dataclass(frozen=True)
class Call:
    function: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    raw: bool = False
    """Get text as it is stored, so that it can be sent back unchanged, rather than as the HTML that a reader gets."""
    optional: bool = False
    """A site may lack the function, or withhold it. `CourseClient.fetch` then gives None. Put it last, or
    the calls after it may need a second request."""


def options(**values: object) -> list[dict[str, str]]:
    return [{"name": name, "value": str(value)} for name, value in values.items()]


class Client:
    def __init__(self, platform: Platform, read_seconds: float = READ_SECONDS, retries: int = 3) -> None:
        self.site_url = platform.site_url.rstrip("/")
        self._token = platform.api_token
        self._session = LmsSession(self.site_url, read_seconds=read_seconds, retries=retries)
        self._once = LmsSession(self.site_url, read_seconds=read_seconds, retries=0)

    def site_info(self) -> Any:
        """Outside a batch, so that it works in a service that lacks the batch function."""
        return self._call("core_webservice_get_site_info", {})

    def list_in(self, language: str, function: str, fields: Mapping[str, object]) -> Any:
        """Outside a batch, which fails if the site lacks the language. Here the account's own is used instead."""
        return self._call(function, {**fields, "moodlewssettinglang": language}, listing=True)

    def attempt(self, calls: Sequence[Call], size: int = BATCH_SIZE, ahead: int = 0) -> Iterator[Any]:
        """Each call's data, or its `CallFailure`, in order.

        A request is not sent until its first reply is wanted, unless `ahead` lets that many more be under way.
        """
        batches = [calls[start : start + size] for start in range(0, len(calls), size)]
        pool, early = ThreadPoolExecutor(ahead or 1), dict[int, Future[list[Any]]]()
        try:
            for place, batch in enumerate(batches):
                # The first goes alone: it can make Moodle recalculate a gradebook, which must not run twice at once.
                for later in range(place + 1, min(place + 1 + ahead, len(batches)) if place else 0):
                    early[later] = early.get(later) or pool.submit(self._replies, batches[later])
                while batch:
                    replies = early.pop(place).result() if place in early else self._replies(batch)
                    yield from replies
                    # Moodle stops at the first error, so the next request starts with the call after it.
                    batch = batch[len(replies) :]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def write(self, calls: Sequence[Call]) -> list[Any]:
        """One request, never repeated. The replies end with the first `CallFailure`: later calls were not made."""
        return self._replies(calls, once=True)

    def download(self, url: str, max_bytes: int) -> bytes | None:
        """The file at a `fileurl`, or None if it is larger than `max_bytes`."""
        with self._post(url, {"token": self._known_token()}, stream=True) as response:
            # A file comes with a name. An error can come with HTTP 200, but never with one.
            if response.status_code != 200 or "Content-Disposition" not in response.headers:
                failure = CallFailure.of("pluginfile.php", _json(response))
                if failure.code == "accessexception":
                    raise LmsError(
                        _(
                            "Moodle refused a file. Ask your Moodle administrator to tick “Can download files” in "
                            "the CourseLens service."
                        )
                    )
                raise failure.error()
            return content_within(response, max_bytes)

    def _replies(self, batch: Sequence[Call], once: bool = False) -> list[Any]:
        responses = self._call(BATCH_FUNCTION, dict(_batch_fields(batch)), once)["responses"]
        if not responses:
            raise LmsUnavailable(_("Moodle answered none of the calls that it was sent."))
        return [
            CallFailure.of(call.function, json.loads(response["exception"]))
            if response["error"]
            else json.loads(response.get("data") or "null")
            for call, response in zip(batch, responses, strict=False)
        ]

    def _call(self, function: str, fields: Mapping[str, object], once: bool = False, listing: bool = False) -> Any:
        head = {"wstoken": self._known_token(), "wsfunction": function}
        settings = {"moodlewsrestformat": "json", "moodlewssettinglang": _LANGUAGE}
        response = self._post(f"{self.site_url}/webservice/rest/server.php", {**head, **settings, **fields}, once=once)
        reply = _json(response, (dict, list) if listing else (dict,))
        if isinstance(reply, dict) and ("exception" in reply or "errorcode" in reply):
            raise CallFailure.of(function, reply).error()
        if response.status_code != 200:
            raise unexpected_response(response)
        return reply

    def _post(
        self, url: str, fields: Mapping[str, object], stream: bool = False, once: bool = False
    ) -> requests.Response:
        return (self._once if once else self._session).post(url, fields, allow_redirects=False, stream=stream)

    def _known_token(self) -> str:
        if not self._token:
            raise LmsError(
                _("CourseLens has no web-service token for this Moodle. Ask your Moodle administrator to give it one.")
            )
        return self._token


def _batch_fields(calls: Sequence[Call]) -> Iterator[tuple[str, object]]:
    for position, call in enumerate(calls):
        request = {
            "function": call.function,
            "arguments": json.dumps(call.arguments),
            "settinglang": _LANGUAGE,
            "settingraw": int(call.raw),
            "settingfilter": int(not call.raw),
            "settingfileurl": int(not call.raw),
        }
        for name, value in request.items():
            yield f"requests[{position}][{name}]", value


def _json(response: requests.Response, kinds: tuple[type, ...] = (dict,)) -> Any:
    try:
        reply = response.json()
    except ValueError:
        reply = None
    if not isinstance(reply, kinds):
        raise unexpected_response(response)
    return reply
