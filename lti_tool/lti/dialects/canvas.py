"""Canvas's LTI. Every school shares one issuer, and LTI's ids are not the REST API's."""

import re
from collections.abc import Collection, Mapping
from typing import Any, ClassVar
from urllib.parse import urlsplit

from engines.messages import _
from lti_tool.core.http import origin
from lti_tool.lti.addresses import keys_url, launch_url, login_url
from lti_tool.lti.claims import SCOPES, Claims, Context
from lti_tool.lti.dialects.dialect import DESCRIPTION, NAME, Dialect, Endpoints
from lti_tool.lti.errors import unverified

EXTENSION = "https://canvas.instructure.com/lti/"
# E-mail addresses are for notices to staff.
PRIVACY_LEVEL = "public"
LINK_PLACEMENTS = ("link_selection",)
STAGES = ("beta.", "test.", "")
USER_ID = "canvas_user_id"
_ROSTER = re.compile(r"(?P<site>.+)/api/lti/courses/(?P<course>[\d~]+)/names_and_roles")


class Canvas(Dialect):
    custom_parameters: ClassVar[Mapping[str, str]] = {
        USER_ID: "$Canvas.user.id",
        "context_history": "$Context.id.history",
    }
    shared_origins = frozenset(
        f"https://{host}"
        for stage in STAGES
        for host in (f"canvas.{stage}instructure.com", f"sso.{stage}canvaslms.com")
    )
    many_deployments = True
    # Only newer versions accept the bare host that their configuration names.
    tokens_addressed_to_endpoint = True
    user_id_parameter = USER_ID
    outdated_score_status = 400
    # Otherwise each score is recorded as a new attempt.
    score_extras: ClassVar[Mapping[str, Any]] = {EXTENSION + "submission": {"new_submission": False}}
    score_refusals: ClassVar[Mapping[int, str]] = {
        412: _("Canvas says that the column belongs to another tool."),
        422: _(
            "Canvas did not take the grade: the course has ended, the column is unpublished, or this is no student."
        ),
    }
    next_steps = (
        _("Review the settings that Canvas shows next, and turn the new developer key on."),
        _(
            "Under Admin › Apps, make CourseLens available: Canvas has installed it, as not available. If it is "
            "not listed there, install it in the account or in a course, by its client ID."
        ),
        _("Store an API developer key with “courselens platform api-key”, then run “courselens doctor”."),
    )
    unseen_advice = (
        "Teachers see CourseLens once its key is on, the app is installed and available, and they enable it in "
        "Navigation."
    )

    def endpoints(self, site_url: str) -> Endpoints:
        host = urlsplit(site_url).hostname or ""
        stage = next((stage for stage in STAGES if host.endswith(f".{stage}instructure.com")), None)
        base = site_url if stage is None else f"https://sso.{stage}canvaslms.com"
        return Endpoints(
            issuer=f"https://canvas.{stage or ''}instructure.com",
            auth_url=f"{base}/api/lti/authorize_redirect",
            token_url=f"{site_url}/login/oauth2/token",
            keys_url=f"{base}/api/lti/security/jwks",
        )

    def tool_configuration(self) -> dict[str, Any]:
        navigation = {
            "type": "LtiResourceLinkRequest",
            "placements": ["course_navigation"],
            EXTENSION + "visibility": "members",
            EXTENSION + "course_navigation/default_enabled": False,
        }
        links = {"type": "LtiDeepLinkingRequest", "placements": LINK_PLACEMENTS}
        common = {"label": NAME, "target_link_uri": launch_url()}
        return {"messages": [navigation | common, links | common], EXTENSION + "privacy_level": PRIVACY_LEVEL}

    def comment_to_repeat(self, comment: str) -> None:
        """Canvas keeps its comments, and would show this one twice."""

    def ids(self, claims: Claims, context: Context, origins: Collection[str]) -> tuple[str, str]:
        # A link can override custom fields, but not the roster's address, which names the school and the course.
        roster = _ROSTER.fullmatch((claims.nrps and claims.nrps.context_memberships_url) or "")
        if roster is None:
            raise unverified(_("it must come from a course, and the developer key must allow reading the roster"))
        # One key can be shared by several schools, whose course and user ids overlap.
        if (school := origin(roster["site"])) not in origins:
            raise unverified(
                _(
                    "it came from {school}. If that is this school, add it with “courselens platform alias”",
                    school=school,
                )
            )
        if USER_ID not in claims.custom:
            raise unverified(
                _(
                    "the developer key needs the custom field {field}={value}",
                    field=USER_ID,
                    value=self.custom_parameters[USER_ID],
                )
            )
        return roster["course"], claims.custom[USER_ID]


def developer_key() -> dict[str, Any]:
    """The JSON from which Canvas's administrator makes an LTI key by hand."""
    navigation = {
        "placement": "course_navigation",
        "message_type": "LtiResourceLinkRequest",
        "visibility": "members",
        "default": "disabled",
    }
    links = [{"placement": placement, "message_type": "LtiDeepLinkingRequest"} for placement in LINK_PLACEMENTS]
    return {
        "title": NAME,
        "description": DESCRIPTION,
        "oidc_initiation_url": login_url(),
        "target_link_uri": launch_url(),
        "public_jwk_url": keys_url(),
        "scopes": SCOPES,
        "custom_fields": Canvas.custom_parameters,
        "extensions": [
            {
                "platform": "canvas.instructure.com",
                "domain": urlsplit(launch_url()).netloc,
                "privacy_level": PRIVACY_LEVEL,
                "settings": {"text": NAME, "placements": [navigation, *links]},
            }
        ],
    }
