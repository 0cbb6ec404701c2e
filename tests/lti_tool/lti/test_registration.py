from datetime import timedelta

import pytest
from sqlalchemy import select

from engines.errors import UserError
from lti_tool.core.database import db
from lti_tool.core.platforms import Platform
from lti_tool.lti import dynamic_registration
from lti_tool.lti.checks import checks
from lti_tool.lti.claims import SCOPES
from lti_tool.lti.dynamic_registration import registration_link
from lti_tool.lti.registry import add_platform
from support.lti_platform import TOOL, launch


def open_link(client, link, lms, token="registration-token"):
    query = {"openid_configuration": f"{lms.url}/configuration", "registration_token": token}
    return client.get(link, query_string=query)


def platforms():
    return db.scalars(select(Platform)).all()


def test_a_link_registers_once_and_the_site_can_then_launch(client, start_lms):
    lms = start_lms()
    link = registration_link(lms.url + "/", "Example University")
    assert "Add LTI Advantage" in client.get(link).text
    reply = open_link(client, link, lms)
    assert "Press Activate" in reply.text
    assert reply.headers["Content-Security-Policy"].endswith(f"frame-ancestors {lms.url}")
    assert "has been used" in open_link(client, link, lms).text

    ((asked,), (platform,)) = lms.registrations, platforms()
    assert (platform.name, platform.site_url, platform.deployment_ids) == ("Example University", lms.url, ["3"])
    assert (asked["scope"].split(), asked[TOOL]["domain"]) == (list(SCOPES), "localhost")
    assert launch(client, lms).status_code == 303


def test_canvas_gets_its_placements_and_is_asked_for_tokens_at_its_token_address(client, start_lms):
    lms = start_lms()
    lms.become_canvas()
    assert open_link(client, registration_link(f"{lms.url}/login/canvas"), lms).status_code == 200
    assert lms.requests[0][1]["Authorization"] == "Bearer registration-token"
    tool, (platform,) = lms.registrations[0][TOOL], platforms()
    assert [list(message["placements"]) for message in tool["messages"]] == [["course_navigation"], ["link_selection"]]
    assert tool["custom_parameters"]["canvas_user_id"] == "$Canvas.user.id"
    assert (platform.kind, platform.site_url, platform.deployment_ids) == ("canvas", lms.url, [])
    assert all(check.passed or check.optional for check in checks(platform, None))
    assert lms.assertions[0]["aud"] == f"{lms.url}/token"


def test_an_expired_or_invented_link_sends_nothing(client, start_lms, monkeypatch):
    lms = start_lms()
    monkeypatch.setattr(dynamic_registration, "LIFETIME", timedelta(seconds=-1))
    for link in (registration_link(lms.url), "/lti/register/invented"):
        assert "has expired" in open_link(client, link, lms).text
    assert lms.requests == []


def test_a_link_is_for_one_site(client, start_lms):
    meant, other = start_lms(), start_lms()
    assert "was made for" in open_link(client, registration_link(meant.url), other).text
    assert other.requests == []


def test_a_site_cannot_take_anothers_issuer(client, start_lms):
    lms = start_lms()
    lms.issuer = "https://other.example.edu"
    assert "claims to be" in open_link(client, registration_link(lms.url), lms).text
    assert (lms.registrations, platforms()) == ([], [])


def test_a_failure_leaves_the_link_usable(client, start_lms):
    lms = start_lms()
    link = registration_link(lms.url)
    assert "did not add the tool (HTTP 401)" in open_link(client, link, lms, token="spent").text
    lms.kind = "sakai"
    assert "not with sakai" in open_link(client, link, lms).text
    lms.kind = "moodle"
    assert open_link(client, link, lms).status_code == 200


def test_a_clash_never_overwrites_a_registration(client, canvas, start_lms):
    second = start_lms()
    second.become_canvas()
    assert "already registered" in open_link(client, registration_link(second.url), second).text
    assert [platform.keys_url for platform in platforms()] == [f"{canvas.url}/keys"]


@pytest.mark.parametrize("site", ["http://lms.example.edu", "http://localhost.example.edu", "lms.example.edu"])
def test_a_site_needs_https_off_loopback(installation, site):
    with pytest.raises(UserError, match="https://"):
        add_platform("moodle", site, "client")
