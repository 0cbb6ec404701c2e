"""Moodle's errors, which come with HTTP 200, as messages that say what to fix."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import requests

from engines.messages import _, sentences
from lti_tool.core.documents.html import html_text
from lti_tool.core.lms_errors import LmsError, LmsNotFound, LmsUnavailable, UnreadableReply

VIEW_COURSE = "moodle/course:view"
INACTIVE_USER = ("userdeleted", "usernotconfirmed", "guestsarenotallowed")
"""The codes for an account that Moodle lists, but will not report on."""
_FORBIDDEN = {"nopermissions", "requireloginerror", "errorcoursecontextnotvalid", "notingroup", "accessdenied"}
_GONE = {"invalidrecord", "invalidrecordunknown", "invalidcoursemodule", "invalidcourseid", "filenotfound"}
_TEMPORARY = {"dbconnectionfailed", "dmlreadexception", "dmlwriteexception", "locktimeout", "gradesneedregrading"}
_MAINTENANCE = _("Moodle is down for maintenance.")
_ACCOUNT = {
    "invalidtoken": _(
        "Ask your Moodle administrator to make a new web-service token, because Moodle does not know this one "
        "or it has expired."
    ),
    "servicerequireslogin": _("Ask your Moodle administrator to make a new web-service token."),
    "usernotfullysetup": _("Ask your Moodle administrator to fill in the service account's required profile fields."),
    "sitepolicynotagreed": _(
        "Ask your Moodle administrator to sign in once as the service account, and accept the site policy."
    ),
    "forcepasswordchangenotice": _(
        "Ask your Moodle administrator to untick “Force password change” for the service account."
    ),
    "wsaccessusersuspended": _("Ask your Moodle administrator to lift the service account's suspension."),
    "wsaccessusernologin": _(
        "Ask your Moodle administrator to change the service account's authentication method from “No login”."
    ),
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
            return LmsUnavailable(
                _("Moodle could not finish {function} ({code}).", function=self.function, code=self.code)
            )
        if self.gone:
            return LmsNotFound(_("Moodle no longer has this. It may have been deleted."))
        if remedy := _ACCOUNT.get(self.code):
            return LmsError(sentences(_("Moodle refused CourseLens's token."), remedy))
        if self.code == "accessexception":
            return LmsError(
                _(
                    "Moodle does not let CourseLens call {function}. Ask your Moodle administrator to add it to "
                    "the CourseLens service. If it is there, the token has expired, the service is off, or the "
                    "service account is not authorised for it or lacks webservice/rest:use in the System "
                    "context.",
                    function=self.function,
                )
            )
        return LmsError(
            _(
                "Moodle refused {function}: {message} Ask your Moodle administrator to run “courselens doctor”.",
                function=self.function,
                message=self.message or self.code,
            )
        )


def missing_capabilities(capabilities: Sequence[str], place: str = "course") -> LmsError:
    if VIEW_COURSE in capabilities and len(capabilities) > 1:
        return LmsError(
            _(
                "CourseLens's service account can't enter this course: it lacks {capability} and {more} more. "
                "Ask your Moodle administrator to give the account its role in the System context, or in this "
                "course's category.",
                capability=VIEW_COURSE,
                more=len(capabilities) - 1,
            )
        )
    names = ", ".join(capabilities)
    messages = {
        "course": _(
            "CourseLens's service account lacks {names} in this course, so it would not get the whole picture. "
            "Ask your Moodle administrator to allow that in the service account's role, and to remove any "
            "override of it in the course.",
            names=names,
        ),
        "Workshop": _(
            "CourseLens's service account lacks {names} in this Workshop, so it would not get the whole "
            "picture. Ask your Moodle administrator to allow that in the service account's role, and to remove "
            "any override of it in the Workshop.",
            names=names,
        ),
        "quiz": _(
            "CourseLens's service account lacks {names} in this quiz, so it would not get the whole picture. "
            "Ask your Moodle administrator to allow that in the service account's role, and to remove any "
            "override of it in the quiz.",
            names=names,
        ),
    }
    return LmsError(messages[place])


def unexpected_response(response: requests.Response) -> LmsError:
    """The error for a reply that is not web-service data, such as a redirect or a login page."""
    status = response.status_code
    if response.is_redirect:
        return LmsError(
            _(
                "Moodle's web services redirect elsewhere, perhaps to a login page. Ask your Moodle "
                "administrator to check that the registered address is the site's own, and that single sign-on "
                "lets /webservice/ through."
            )
        )
    if status == 403 and not response.content.strip():
        return LmsError(
            _(
                "Moodle's web services are off. Ask your Moodle administrator to enable web services and the REST "
                "protocol."
            )
        )
    # Every Moodle page names a maintenance timer among its scripts, so only the visible text counts.
    if "maintenance" in html_text(response.text).lower():
        return LmsUnavailable(_MAINTENANCE)
    if status >= 500:
        return LmsUnavailable(_("Moodle broke while answering (HTTP {status}).", status=status))
    return UnreadableReply(
        _(
            "Moodle answered with a page (HTTP {status}) instead of data. Ask your Moodle administrator to "
            "check that the registered address is the site's own, that no login page or firewall stands in "
            "front of /webservice/, and that PHP does not display errors.",
            status=status,
        )
    )
