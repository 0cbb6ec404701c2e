"""A launch, a deep link and a token exchange against lti1p3platform, which shares no code with ours."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from flask import request
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request

from lti_tool.core.database import db
from lti_tool.core.platforms import Platform
from lti_tool.lti.claims import SCOPES
from lti_tool.lti.connector import Connector
from support.lti_platform import INSTRUCTOR, LEARNER, follow_login, page_of, pick, private_key


class Site(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self, **params):
        return self._registration


class AuthRequest(Request):
    def build_metadata(self, url):
        return {"get_data": dict(parse_qsl(urlsplit(url).query))}


class Message(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


@pytest.fixture
def site(lms):
    key = JWK.from_pyca(private_key("first"))
    registration = Registration().set_iss(lms.issuer).set_client_id("client").set_deployment_id("3")
    registration.set_launch_url("http://localhost/lti/launch").set_deeplink_launch_url("http://localhost/lti/launch")
    registration.set_platform_public_key(key.export_to_pem().decode()).set_tool_key_set(lms.tool_keys())
    registration.set_platform_private_key(key.export_to_pem(private_key=True, password=None).decode())
    site = Site(registration=registration)
    lms.broken = {"/keys": site.get_jwks, "/token": lambda: site.get_access_token(request.form.to_dict())}
    return site


def message_for(client, lms, site, role):
    message = Message(AuthRequest(follow_login(client, lms.login_fields()).location), site)
    message.set_user_data("1003", [role], "Sample Person")
    message.set_launch_context_claim("7", context_title="Programming")
    return message


def send(client, message):
    form = message.lti_launch()
    return client.post(form.pop("launch_url"), data=form, follow_redirects=True)


def test_launch(client, lms, site):
    message = message_for(client, lms, site, LEARNER)
    message.set_resource_link_claim("61")
    message.set_ags(f"{lms.url}/lineitems").set_nrps(f"{lms.url}/members")
    assert "essays.mine for Sample Person in Programming" in send(client, message).text


def test_deep_link(client, lms, site):
    picker = send(client, message_for(client, lms, site, INSTRUCTOR).set_dl(f"{lms.url}/chosen"))
    (link,) = site.validate_deeplinking_resp(dict(page_of(pick(client, picker, 1)).forms[0].fields))
    assert link["title"] == "My essays"


def test_token_exchange(site):
    token = Connector(db.get(Platform, 1)).get_access_token(SCOPES)
    assert all(site.validate_token(token, [scope]) for scope in SCOPES)
