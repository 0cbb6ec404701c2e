"""The connector and the roster."""

import time

import pytest

from lti_tool.core.http import LmsSession
from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.lti import connector, nrps
from lti_tool.lti.checks import checks
from lti_tool.lti.claims import SCOPES, course_role
from lti_tool.lti.connector import Connector
from support.lti_platform import AGS, LEARNER, NRPS


@pytest.fixture
def course(lms, launched):
    return launched(lms)


def test_the_roster_is_read_across_pages_whose_cursor_has_capitals(lms, course):
    lms.services.page_size = 3
    lms.services.roster += [
        {"user_id": 1001, "name": "Sample Teacher", "roles": ["Instructor"]},
        {"user_id": "1015", "roles": ["Learner"], "status": "Inactive"},
        {"user_id": "1016", "roles": [LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"]},
    ]
    roles = {member.lms_id: course_role(member.roles) for member in nrps.members(course)}
    assert roles == {str(user): "student" for user in range(1003, 1013)} | {"1001": "staff"}
    assert lms.calls("/token") == 1


def test_every_request_names_the_tool(lms, course):
    nrps.members(course)
    agents = {path: headers["User-Agent"].partition("/")[0] for path, headers in lms.requests}
    assert agents == dict.fromkeys(["/keys", "/token", "/members"], "CourseLens")


def test_the_token_does_not_follow_a_link_or_a_redirect_to_another_host(lms, course, start_lms):
    other = start_lms()
    elsewhere = f"{other.url}/members"
    for reply in (({"members": []}, {"Link": f'<{elsewhere}>; rel="next"'}), ("", 302, {"Location": elsewhere})):
        lms.broken["/members"] = reply
        with pytest.raises(LmsError, match="not its registered address"):
            nrps.members(course)
    assert other.requests == []


def test_an_endless_list_ends(lms, course, monkeypatch):
    monkeypatch.setattr(connector, "MAX_PAGES", 5)
    lms.broken["/members"] = {"members": []}, {"Link": f'<{lms.url}/members>; rel="next"'}
    with pytest.raises(LmsError, match="after 5 pages"):
        nrps.members(course)


def test_a_token_is_renewed_before_it_expires(course, monkeypatch):
    service = Connector(course.platform)
    assert service.get_access_token(SCOPES) == service.get_access_token(SCOPES) == "token-1"
    monkeypatch.setattr(connector, "monotonic", lambda: time.monotonic() + 3000)
    assert service.get_access_token(SCOPES) == "token-2"


def test_a_revoked_token_is_renewed(lms, course):
    service = Connector(course.platform)
    service.get_access_token(SCOPES)
    lms.tokens.clear()
    assert len(service.make_service_request(SCOPES, f"{lms.url}/members")["body"]["members"]) == 10


def test_a_second_401_names_the_likely_cause(lms, course):
    lms.broken["/members"] = [], 401
    with pytest.raises(LmsError, match="drops the Authorization header"):
        nrps.members(course)
    assert (lms.calls("/token"), lms.calls("/members")) == (2, 2)


def test_a_busy_lms_is_asked_again(lms, course):
    replies = iter([("", 503), None])
    lms.broken["/members"] = lambda: next(replies)
    assert len(nrps.members(course)) == 10


@pytest.mark.parametrize("path", ["/token", "/members"])
def test_a_silent_lms_times_out(lms, course, monkeypatch, path):
    monkeypatch.setattr(connector, "LmsSession", lambda *urls, **_: LmsSession(*urls, read_seconds=0.5, retries=0))
    lms.broken[path] = lambda: time.sleep(1)
    with pytest.raises(LmsUnavailable):
        nrps.members(course)


def test_the_doctor_passes_a_sound_set_up(course):
    assert [check.passed for check in checks(course.platform, course)] == [True] * 5


def test_the_doctor_explains_a_moodle_that_cannot_fetch_our_keys(lms, course):
    lms.broken["/token"] = "<!DOCTYPE html>", 404
    (failed,) = [check for check in checks(course.platform, None) if not check.passed and not check.optional]
    assert "http://localhost/lti/jwks" in failed.advice
    assert "HTTP security" in failed.advice
    assert "certificate" in failed.advice


@pytest.mark.parametrize(("error", "words"), [("invalid_scope", "gradebook services"), ("invalid_client", "client ID")])
def test_a_refused_token_names_the_setting_at_fault(lms, course, error, words):
    lms.broken["/token"] = {"error": error}, 400
    with pytest.raises(LmsError, match=words):
        Connector(course.platform).get_access_token(SCOPES)


def test_the_doctor_names_services_that_are_switched_off(lms, launched):
    course = launched(lms, {AGS: {"scope": SCOPES[1:4], "lineitems": f"{lms.url}/lineitems"}, NRPS: None})
    roster, columns = [check.advice for check in checks(course.platform, course) if not check.passed]
    assert "Names and Role Provisioning" in roster
    assert "column management" in columns
