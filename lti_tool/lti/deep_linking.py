"""The links that a teacher can put into a course, and the page that each one opens."""

import time
from dataclasses import dataclass

from flask import url_for
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource

from lti_tool.app.features import FEATURES
from lti_tool.core.courses import Person
from lti_tool.core.rights import Role
from lti_tool.lti.addresses import launch_url
from lti_tool.lti.claims import Claims
from lti_tool.lti.dialects.dialect import NAME

PARAMETER = "feature"
CHOOSING_SECONDS = 3600


@dataclass(frozen=True)
class Choice:
    title: str
    purpose: str
    response: str
    """Signed in advance, so that the picker posts straight to the LMS and needs no cookie."""


def choices(deep_link: DeepLink) -> list[Choice]:
    def choice(title: str, purpose: str, feature: str) -> Choice:
        link = DeepLinkResource().set_title(title).set_url(launch_url()).set_custom_params({PARAMETER: feature})
        message = {claim: value for claim, value in deep_link.get_message_jwt([link]).items() if value is not None}
        return Choice(title, purpose, deep_link.encode_jwt({**message, "exp": int(time.time()) + CHOOSING_SECONDS}))

    home = choice(NAME, "Everything in one link. Staff get the home page, and students their own pages.", "home")
    return [home, *(choice(each.student_title, each.purpose, each.name) for each in FEATURES if each.student_title)]


def landing_page(claims: Claims, person: Person, role: Role) -> str:
    """The linked feature's page for this person, or else the course's home page."""
    endpoint = "home.index"
    if feature := next((each for each in FEATURES if each.name == claims.custom.get(PARAMETER)), None):
        if role == Role.STUDENT and feature.student_title:
            endpoint = f"{feature.name}.mine"
        elif feature.is_open_to(person):
            endpoint = f"{feature.name}.index"
    return url_for(endpoint, course_id=person.course_id)
