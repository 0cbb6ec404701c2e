"""Moodle's errors, which come with HTTP 200, as messages that say what to fix."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import requests

from lti_tool.core.documents.html import html_text
from lti_tool.core.lms_errors import LmsError, LmsNotFound, LmsUnavailable, UnreadableReply

ASK = "Ask your Moodle administrator to"
VIEW_COURSE = "moodle/course:view"
INACTIVE_USER = ("userdeleted", "usernotconfirmed", "guestsarenotallowed")
"""The codes for an account that Moodle lists, but will not report on."""
_FORBIDDEN = {"nopermissions", "requireloginerror", "errorcoursecontextnotvalid", "notingroup", "accessdenied"}
_GONE = {"invalidrecord", "invalidrecordunknown", "invalidcoursemodule", "invalidcourseid", "filenotfound"}
_TEMPORARY = {"dbconnectionfailed", "dmlreadexception", "dmlwriteexception", "locktimeout", "gradesneedregrading"}
_MAINTENANCE = "Moodle is down for maintenance."
_ACCOUNT = {
    "invalidtoken": "make a new web-service token, because Moodle does not know this one or it has expired",
    "servicerequireslogin": "make a new web-service token",
    "usernotfullysetup": "fill in the service account's required profile fields",
    "sitepolicynotagreed": "sign in once as the service account, and accept the site policy",
    "forcepasswordchangenotice": "untick “Force password change” for the service account",
    "wsaccessusersuspended": "lift the service account's suspension",
    "wsaccessusernologin": "change the service account's authentication method from “No login”",
}


@dataclass(frozen=True)
class CallFailure:
    """The error that Moodle returned for one web-service call."""

    function: str
    code: str
    """Empty after a PHP error; a few functions put a sentence here."""
    message: str

    @classmethod
    def of(cls, function: str, reply: Mapping[str, Any]) -> "CallFailure":
        message = html_text(str(reply.get("message") or reply.get("error") or ""))
        return cls(function, str(reply.get("errorcode") or ""), message[:300])

    @property
    def forbidden(self) -> bool:
        return self.code in _FORBIDDEN or self.code.startswith(("nopermission", "You cannot execute functions"))

    @property
    def withheld(self) -> bool:
        """The function is not in the service, or the account lacks a capability for it."""
        return self.forbidden or self.code == "accessexception"

    @property
    def gone(self) -> bool:
        return self.code in _GONE

    def error(self) -> LmsError:
        if self.code in ("sitemaintenance", "upgraderunning"):
            return LmsUnavailable(_MAINTENANCE)
        if self.code in _TEMPORARY:
            return LmsUnavailable(f"Moodle could not finish {self.function} ({self.code}).")
        if self.gone:
            return LmsNotFound("Moodle no longer has this. It may have been deleted.")
        if remedy := _ACCOUNT.get(self.code):
            return LmsError(f"Moodle refused CourseLens's token. {ASK} {remedy}.")
        if self.code == "accessexception":
            return LmsError(
                f"Moodle does not let CourseLens call {self.function}. {ASK} add it to the CourseLens service. If it "
                "is there, the token has expired, the service is off, or the service account is not authorised for "
                "it or lacks webservice/rest:use in the System context."
            )
        return LmsError(f"Moodle refused {self.function}: {self.message or self.code} {ASK} run “courselens doctor”.")


def missing_capabilities(capabilities: Sequence[str], place: str = "course") -> LmsError:
    if VIEW_COURSE in capabilities and len(capabilities) > 1:
        return LmsError(
            f"CourseLens's service account can't enter this course: it lacks {VIEW_COURSE} and "
            f"{len(capabilities) - 1} more. "
            f"{ASK} give the account its role in the System context, or in this course's category."
        )
    return LmsError(
        f"CourseLens's service account lacks {', '.join(capabilities)} in this {place}, so it would not get the whole "
        f"picture. {ASK} allow that in the service account's role, and to remove any override of it in the {place}."
    )


def unexpected_response(response: requests.Response) -> LmsError:
    """The error for a reply that is not web-service data, such as a redirect or a login page."""
    status = response.status_code
    if response.is_redirect:
        return LmsError(
            f"Moodle's web services redirect elsewhere, perhaps to a login page. {ASK} check that the registered "
            "address is the site's own, and that single sign-on lets /webservice/ through."
        )
    if status == 403 and not response.content.strip():
        return LmsError(f"Moodle's web services are off. {ASK} enable web services and the REST protocol.")
    # Every Moodle page names a maintenance timer among its scripts, so only the visible text counts.
    if "maintenance" in html_text(response.text).lower():
        return LmsUnavailable(_MAINTENANCE)
    if status >= 500:
        return LmsUnavailable(f"Moodle broke while answering (HTTP {status}).")
    return UnreadableReply(
        f"Moodle answered with a page (HTTP {status}) instead of data. {ASK} check that the registered address is the "
        "site's own, that no login page or firewall stands in front of /webservice/, and that PHP does not display "
        "errors."
    )
