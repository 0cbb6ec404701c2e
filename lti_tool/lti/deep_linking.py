"""The links that a teacher can put into a course."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from itsdangerous import BadData, URLSafeTimedSerializer
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource

from engines.messages import _, worded
from lti_tool.core import vault
from lti_tool.core.database import db
from lti_tool.core.platforms import Platform
from lti_tool.lti.addresses import launch_url, secure_address
from lti_tool.lti.dialects.dialect import NAME
from lti_tool.lti.errors import LaunchRefused
from lti_tool.lti.registry import registration_of

PARAMETER = "feature"
CHOOSING_SECONDS = 3600
BACKDATED_SECONDS = 30
"""Canvas refuses a reply that is dated 30 seconds ahead of its clock, or five minutes behind."""


@dataclass(frozen=True)
class Link:
    title: str
    purpose: str
    feature: str


@dataclass(frozen=True)
class Choice:
    title: str
    purpose: str
    ticket: str
    """All that the reply needs, signed for our own use, so that the picker needs no cookie."""


@dataclass(frozen=True)
class Reply:
    platform: Platform
    return_url: str
    token: str


def choices(platform: Platform, deployment_id: str, settings: Any, features: Iterable[Link]) -> list[Choice]:
    """`settings` is the launch's deep-linking claim."""
    _return_url(settings)
    home = Link(NAME, _("Everything in one link. Staff get the home page, and students their own pages."), "home")
    request = [platform.id, deployment_id, settings]
    return [
        Choice(link.title, link.purpose, _signer().dumps([*request, worded(link.title), link.feature]))
        for link in (home, *features)
    ]


def reply_to(ticket: str) -> Reply:
    """Signed at the click, however long the picker has been open."""
    try:
        platform_id, deployment_id, settings, title, feature = _signer().loads(ticket, max_age=CHOOSING_SECONDS)
    except BadData:
        raise _out_of_date() from None
    if (platform := db.get(Platform, platform_id)) is None:
        raise _out_of_date()
    deep_link = DeepLink(registration_of(platform), deployment_id, settings)
    item = DeepLinkResource().set_title(title).set_url(launch_url()).set_custom_params({PARAMETER: feature})
    claims = {claim: value for claim, value in deep_link.get_message_jwt([item]).items() if value is not None}
    token = deep_link.encode_jwt({**claims, "iat": int(time.time()) - BACKDATED_SECONDS})
    return Reply(platform, _return_url(settings), token)


def _return_url(settings: Any) -> str:
    return secure_address(settings.get("deep_link_return_url", ""), _("The LMS's return address"))


def _signer() -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(vault.derived_key("deep linking"))


def _out_of_date() -> LaunchRefused:
    return LaunchRefused(
        _("This list of links is out of date"), _("Close it, and choose CourseLens in your course again.")
    )
