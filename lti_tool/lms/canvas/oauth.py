"""Asking a teacher for consent, and giving it back."""

from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlencode

from engines.messages import _
from lti_tool.core.courses import Course, Person
from lti_tool.core.http import PAGE_SECONDS, LmsSession
from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.core.platforms import Platform
from lti_tool.lms import consent
from lti_tool.lms.canvas import permissions, tokens
from lti_tool.lms.canvas.client import Client, CourseClient
from lti_tool.lms.canvas.errors import MISSING_SCOPES, WRONG_KEY
from lti_tool.lms.canvas.scopes import OPTIONAL, OPTIONAL_SETS, Api, in_use
from lti_tool.lti.addresses import tool_url

_SHARD_SIZE = 10**13
_ERRORS = {
    "access_denied": _("You did not authorise CourseLens, so nothing was connected."),
    "invalid_scope": MISSING_SCOPES,
    "unauthorized_client": WRONG_KEY,
}


def offered(platform: Platform) -> list[Api]:
    """The scopes to ask for. One that the key lacks fails the whole request, so Canvas is tried first."""
    wanted = in_use(platform)
    required = [api for api in wanted if api not in OPTIONAL]
    with LmsSession(*platform.origins, read_seconds=PAGE_SECONDS, retries=0) as session:

        def accepts(apis: Iterable[Api]) -> bool:
            # Canvas judges the scopes before it asks anyone to sign in, and answers by redirecting.
            reply = session.get(_address(platform, apis, "none"), allow_redirects=False)
            if reply.status_code >= 500:
                raise LmsUnavailable(
                    _("Canvas's sign-in is not working (HTTP {status}). Try again later.", status=reply.status_code)
                )
            return "invalid_scope" not in reply.headers.get("Location", reply.text)

        if accepts(wanted):
            return wanted
        if not accepts(required):
            raise LmsError(MISSING_SCOPES)
        return required + [api for each in OPTIONAL_SETS if each[0] in wanted and accepts(each) for api in each]


def _address(platform: Platform, apis: Iterable[Api], state: str) -> str:
    query = {
        "client_id": platform.api_client_id,
        "response_type": "code",
        "redirect_uri": tool_url(consent.CALLBACK_PATH),
        "state": state,
        # If the parameter were repeated, only the last would count.
        "scope": " ".join(api.scope for api in apis),
    }
    return f"{platform.site_url}/login/oauth2/auth?{urlencode(query)}"


class OAuth:
    def __init__(self, course: Course) -> None:
        self._course, self._platform = course, course.platform

    @property
    def ready(self) -> bool:
        return bool(self._platform.api_client_id and self._platform.api_token)

    def address(self, state: str) -> str:
        return _address(self._platform, offered(self._platform), state)

    def accept(self, person: Person, code: str | None, error: str | None) -> None:
        if error or not code:
            raise LmsError(_ERRORS.get(error or "", _("Canvas did not give its consent. Try again.")))
        # No replace_tokens: it would end this teacher's consent in their other courses.
        reply = tokens.request_token(
            self._platform, grant_type="authorization_code", code=code, redirect_uri=tool_url(consent.CALLBACK_PATH)
        )
        client = Client(self._course, reply["access_token"], PAGE_SECONDS, retries=1)
        try:
            if not _is_user(reply["user"], person.lms_id):
                raise LmsError(_("Canvas is signed in as someone else. Sign in as yourself, and connect again."))
            if not client.sees_whole_course(person.lms_id):
                raise LmsError(
                    _("Only a teacher who sees every section and manages its grades can connect the course.")
                )
        except LmsError:
            self._delete(reply["access_token"])
            raise
        consent.give(self._course, person, reply["access_token"], reply["refresh_token"])
        permissions.update_notice(self._course, client.permissions)

    def look_for(self, grant: consent.Grant) -> None:
        # After a failure the teacher still counts as absent, and this is tried again in an hour.
        with suppress(LmsError):
            CourseClient(self._course).try_grant(grant)

    def revoke(self, grant: consent.Grant) -> None:
        # Canvas wants a live access token for this.
        with suppress(LmsError):
            self._delete(tokens.renewed(self._platform, grant, grant.access_token or ""))

    def _delete(self, token: str) -> None:
        """If Canvas can't be reached, the token is forgotten all the same."""
        with suppress(LmsError), LmsSession(*self._platform.origins, read_seconds=PAGE_SECONDS, retries=0) as session:
            session.delete(self._platform.site_url + tokens.TOKEN_PATH, headers={"Authorization": f"Bearer {token}"})


def _is_user(user: dict[str, object], lms_id: str) -> bool:
    shard, __, local = lms_id.rpartition("~")
    launched = str(int(shard) * _SHARD_SIZE + int(local)) if shard else lms_id
    return launched in (str(user["id"]), str(user.get("global_id")))
