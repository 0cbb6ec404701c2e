"""Our side of the plugin's set-up. With a one-time link it asks what to register, and then hands us a token."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field
from sqlalchemy import select

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.database import db
from lti_tool.core.http import origin
from lti_tool.core.platforms import Platform
from lti_tool.lms.moodle.client import Client
from lti_tool.lms.moodle.needs import PLUGIN_FUNCTIONS
from lti_tool.lti.dialects import dialect_of
from lti_tool.lti.dynamic_registration import Invitation, open_invitation, registration_request, spending
from lti_tool.lti.registry import add_platform, site_address

_CHECK_SECONDS = 30
"""The plugin waits for a minute."""


class Enquiry(BaseModel):
    code: str = Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")
    site: str = Field(max_length=500)


class Handover(Enquiry):
    token: str = Field(pattern=r"^[A-Za-z0-9]{1,128}$", repr=False)
    client_id: str = Field(pattern=r"^[!-~]{1,255}$")
    deployment_id: str = Field(pattern=r"^[0-9]{1,18}$")


def offer(enquiry: Enquiry) -> dict[str, Any]:
    """Spends nothing. It names what was set up earlier, so that the plugin keeps that tool and that account."""
    site = _invited(enquiry)[1]
    earlier = _platforms_at(site)
    return {
        "registration": registration_request(dialect_of("moodle")),
        "clients": [each.client_id for each in earlier],
        "tokens": [sha256(each.api_token.encode()).hexdigest() for each in earlier if each.api_token],
    }


def accept(handover: Handover) -> Platform:
    """The link alone is not enough: the site that it was made for must know the token as its plugin's."""
    invitation, site = _invited(handover)
    with spending(invitation):
        answer = Client(Platform(site_url=site, api_token=handover.token), _CHECK_SECONDS, retries=0).site_info()
        if not any(function["name"] in PLUGIN_FUNCTIONS for function in answer["functions"]):
            raise UserError(_("That token is not the CourseLens plugin's."))
        platform = next((each for each in _platforms_at(site) if each.client_id == handover.client_id), None)
        platform = platform or add_platform("moodle", site, handover.client_id, name=invitation.name)
        platform.api_token, platform.deployment_ids = handover.token, [handover.deployment_id]
        platform.tells_activity_rights = True
        db.commit()
    return platform


def _invited(enquiry: Enquiry) -> tuple[Invitation, str]:
    """Moodle may live in a folder that the link left out, but not in another than the link names."""
    invitation, site = open_invitation(enquiry.code), site_address(enquiry.site)
    meant = dialect_of("moodle").site_of(invitation.site_url)
    if origin(site) != origin(meant) or not f"{urlsplit(site).path}/".startswith(f"{urlsplit(meant).path}/"):
        raise UserError(
            _(
                "This link was made for {meant}, and this site is {site}. Make one for this site.",
                meant=meant,
                site=site,
            )
        )
    return invitation, site


def _platforms_at(site: str) -> Sequence[Platform]:
    return db.scalars(select(Platform).filter_by(kind="moodle", issuer=site)).all()
