"""The LTI part of `courselens doctor`."""

from collections.abc import Callable, Iterator

from engines.errors import UserError
from lti_tool.core.checks import Check
from lti_tool.core.courses import Course
from lti_tool.core.platforms import Platform
from lti_tool.lti import ags, nrps
from lti_tool.lti.addresses import launch_url
from lti_tool.lti.claims import NRPS_SCOPE, SCOPES
from lti_tool.lti.connector import Connector
from lti_tool.lti.dialects import dialect_of
from lti_tool.lti.platform_keys import fetch_keys


def checks(platform: Platform, course: Course | None) -> Iterator[Check]:
    """Only reads. The services' addresses come with a launch, so they need a course that has had one."""
    yield _check("The tool's address is secure", launch_url)
    yield _check("The LMS's public keys can be read", lambda: fetch_keys(platform.keys_url))
    scopes = SCOPES if platform.uses("grades") else [NRPS_SCOPE]
    yield _check("The LMS accepts the tool's signature", lambda: Connector(platform).get_access_token(scopes))
    if course:
        yield _check("Roster service (NRPS)", lambda: nrps.members(course), optional=True)
        if platform.uses("grades"):
            yield _check(
                "Gradebook columns (AGS)", lambda: ags.LineItems(course).find("doctor", "doctor"), optional=True
            )
    else:
        # An LMS gives out tokens for a tool that nobody can open yet, so only a launch proves the registration.
        unseen = dialect_of(platform.kind).unseen_advice
        advice = f"There has been none, so the roster and gradebook were not checked. {unseen}"
        yield Check("A launch from the course", False, advice, optional=True)


def _check(subject: str, attempt: Callable[[], object], optional: bool = False) -> Check:
    try:
        attempt()
    except UserError as error:
        return Check(subject, False, str(error), optional)
    return Check(subject, True, optional=optional)
