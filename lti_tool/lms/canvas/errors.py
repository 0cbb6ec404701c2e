"""Canvas's API errors, with messages that say what to do."""

from collections.abc import Mapping
from typing import Any

from engines.messages import _
from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.lms.canvas.scopes import Api

NOT_CONNECTED = _("CourseLens is not connected to this course in Canvas. A teacher can connect it on the home page.")
NO_KEY = _("CourseLens has no API developer key for Canvas. Store it with “courselens platform api-key”.")
WRONG_KEY = _(
    "Canvas does not accept the API developer key. Ask your administrator to check that it is on, and to "
    "store its ID and secret again with “courselens platform api-key”."
)
MISSING_SCOPES = _(
    "The API developer key lacks a scope. Ask your administrator to allow each one that “courselens doctor "
    "--needs canvas” prints, unless it is optional, then connect again."
)


class ConsentExpired(LmsError):
    """Canvas no longer accepts this teacher's tokens."""


class ApiError(LmsError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class ScopeMissing(ApiError):
    """An optional scope is not part of this consent, which is still good for all else."""

    def __init__(self, api: Api) -> None:
        super().__init__(
            _(
                "To {purpose}, CourseLens needs the scope {scope}. Ask your administrator to add it to the API "
                "developer key, then disconnect and connect again on the home page.",
                purpose=api.purpose,
                scope=api.scope,
            ),
            401,
        )


class JobTooSlow(LmsUnavailable):
    def __init__(self) -> None:
        super().__init__(_("Canvas is taking too long over a job that CourseLens gave it."))


class IncludesNotAllowed(LmsError):
    def __init__(self) -> None:
        super().__init__(
            _(
                "Canvas left out data that CourseLens asked for. Ask your administrator to tick “Allow Include "
                "Parameters” on the API developer key."
            )
        )


def included(record: Mapping[str, Any], key: str) -> Any:
    """Canvas drops `include[]` without an error when the key does not allow it."""
    if key not in record:
        raise IncludesNotAllowed
    return record[key]
