"""The links that a teacher can put into a course."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource

from lti_tool.lti.addresses import launch_url
from lti_tool.lti.dialects.dialect import NAME

PARAMETER = "feature"
CHOOSING_SECONDS = 3600


@dataclass(frozen=True)
class Link:
    title: str
    purpose: str
    feature: str


@dataclass(frozen=True)
class Choice:
    title: str
    purpose: str
    response: str
    """Signed in advance, so that the picker posts straight to the LMS and needs no cookie."""


def choices(deep_link: DeepLink, features: Iterable[Link]) -> list[Choice]:
    def choice(link: Link) -> Choice:
        item = DeepLinkResource().set_title(link.title).set_url(launch_url())
        claims = deep_link.get_message_jwt([item.set_custom_params({PARAMETER: link.feature})])
        message = {claim: value for claim, value in claims.items() if value is not None}
        response = deep_link.encode_jwt({**message, "exp": int(time.time()) + CHOOSING_SECONDS})
        return Choice(link.title, link.purpose, response)

    home = Link(NAME, "Everything in one link. Staff get the home page, and students their own pages.", "home")
    return [choice(link) for link in (home, *features)]
