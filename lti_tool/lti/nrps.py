"""The roster that LTI gives. It lacks groups and suspended students, and Moodle lists some teachers as learners."""

from dataclasses import dataclass

from pydantic import Field
from pylti1p3.names_roles import NamesRolesProvisioningService

from engines.messages import _
from lti_tool.core.courses import Course
from lti_tool.core.lms_errors import LmsError
from lti_tool.lti.claims import CLAIM, Custom, Message, is_test_user
from lti_tool.lti.connector import Connector
from lti_tool.lti.dialects import dialect_of


@dataclass(frozen=True)
class LtiMember:
    lti_id: str
    lms_id: str
    roles: tuple[str, ...]
    """As LTI names them."""


class _Launch(Message):
    custom: Custom = Field({}, validation_alias=CLAIM + "custom")


class _Member(Message):
    user_id: str
    status: str = "Active"
    roles: tuple[str, ...] = ()
    message: tuple[_Launch, ...] = ()


def members(course: Course) -> list[LtiMember]:
    """The active members, without the LMS's test student."""
    url = course.services.get("nrps", {}).get("context_memberships_url")
    if not url:
        raise LmsError(
            _(
                "The LMS does not share this course's roster with CourseLens. Ask your administrator to allow "
                "“Names and Role Provisioning” in the tool's settings, then open CourseLens again."
            )
        )
    parameter = dialect_of(course.platform.kind).user_id_parameter
    service = NamesRolesProvisioningService(Connector(course.platform), {"context_memberships_url": url})
    # Asked about a link, the LMS fills in each member's custom parameters. The course's own id stands for a link.
    listed = map(_Member.model_validate, service.get_members(course.context_id if parameter else None))
    return [
        LtiMember(member.user_id, _lms_id(member, parameter), member.roles)
        for member in listed
        if member.status == "Active" and not is_test_user(member.roles)
    ]


def _lms_id(member: _Member, parameter: str | None) -> str:
    if parameter is None:
        return member.user_id
    if not member.message or parameter not in member.message[0].custom:
        raise LmsError(
            _(
                "The LMS's roster lacks the custom field {parameter}. Add it to the tool's settings there.",
                parameter=parameter,
            )
        )
    return member.message[0].custom[parameter]
