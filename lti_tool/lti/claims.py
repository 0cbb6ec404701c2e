"""What we read from a launch, once its signature has been checked."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from lti_tool.core.rights import Role

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
AGS_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
NRPS_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
# Moodle wants the read-only scope spelled out, although the wider one implies it.
SCOPES = (
    *(AGS_SCOPE + name for name in ("lineitem", "lineitem.readonly", "result.readonly", "score")),
    NRPS_SCOPE,
)

_COURSE_ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_STAFF_ROLES = {"Instructor", "ContentDeveloper", "Administrator", "Manager"}
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"


def course_role(roles: Iterable[str]) -> Role:
    """Institution and system roles follow a person into every course, so they count for nothing."""
    # The three forms are Instructor, ...membership#Instructor and ...membership/Instructor#TeachingAssistant.
    names = {role.removeprefix(_COURSE_ROLE).lstrip("#/").partition("#")[0] for role in roles}
    if names & _STAFF_ROLES:
        return Role.STAFF
    return Role.STUDENT if "Learner" in names else Role.OTHER


def is_test_user(roles: Iterable[str]) -> bool:
    return _TEST_USER in roles


def _filled(custom: Any) -> Any:
    """A variable that the LMS could not fill comes as null, or as its own name."""
    if not isinstance(custom, dict):
        return {}
    texts = {name: str(value) for name, value in custom.items() if value is not None}
    return {name: text for name, text in texts.items() if text and not text.startswith("$")}


Custom = Annotated[dict[str, str], BeforeValidator(_filled)]


class Message(BaseModel):
    # Ids come as numbers from some versions of an LMS and as text from others. Errors must not quote personal data.
    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True)


class Context(Message):
    id: str = Field(min_length=1)
    title: str | None = None
    label: str | None = None


class ResourceLink(Message):
    id: str


class Presentation(Message):
    locale: str | None = None


class GradeService(Message):
    scope: list[str] = []
    lineitems: str | None = None


class RosterService(Message):
    context_memberships_url: str | None = None


class Claims(Message):
    sub: str
    name: str | None = None
    email: str | None = None
    roles: list[str] = Field(validation_alias=CLAIM + "roles")
    deployment_id: str = Field(validation_alias=CLAIM + "deployment_id")
    context: Context | None = Field(None, validation_alias=CLAIM + "context")
    link: ResourceLink | None = Field(None, validation_alias=CLAIM + "resource_link")
    presentation: Presentation | None = Field(None, validation_alias=CLAIM + "launch_presentation")
    custom: Custom = Field({}, validation_alias=CLAIM + "custom")
    ags: GradeService | None = Field(None, validation_alias="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint")
    nrps: RosterService | None = Field(
        None, validation_alias="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
    )
