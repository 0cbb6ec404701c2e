"""The sample LMS refuses what a real one would, or it would hide a tool's faults."""

import json

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from sample_lms import lti
from sample_lms.moodle import lti_services
from sample_lms.school.records import ToolLink


@pytest.mark.parametrize(
    "change",
    [
        {"redirect_uri": "https://tool.example.org/other"},
        {"client_id": "x"},
        {"login_hint": "1"},
        {"nonce": ""},
        {"scope": "x"},
    ],
)
def test_a_wrong_authentication_request_gets_no_token(tool, course, change):
    reply = tool.authenticate(tool.login(tool.launch_path(course, course.teacher)), **change)
    assert (reply.status_code, "id_token" in reply.text) == (400, False)


def test_a_login_is_answered_once(tool, course):
    login = tool.login(tool.launch_path(course, course.teacher))
    assert [tool.authenticate(login).status_code for _ in range(2)] == [200, 400]


def test_a_suspended_student_cannot_launch_and_an_assistant_cannot_select_content(tool, client, course):
    assert client.get(tool.launch_path(course, course.users("student", suspended=True)[0])).status_code == 403
    assert client.get(f"/mod/lti/contentitem.php?course={course.id}&user={course.assistant.id}").status_code == 403


def test_a_token_needs_the_tools_own_current_assertion(tool):
    wrong = [{"key": rsa.generate_private_key(65537, 2048)}, {"aud": "elsewhere"}, {"exp": 1}, {"sub": "x"}]
    assert [json.loads(tool.ask_for_token(**each).text) for each in wrong] == [{"error": "invalid_client"}] * 4


def test_a_blocked_key_fetch_gives_an_html_page(tool, site):
    def blocked(url):
        raise OSError

    site.lti.fetch_keys = blocked
    reply = tool.ask_for_token()
    assert (reply.status_code, "fix_jwks_alg" in reply.text) == (404, True)


def test_a_service_needs_its_scope_and_its_exact_media_type(tool, course):
    url = f"{lti_services.PREFIX}/{course.id}/lineitems"
    narrow = json.loads(tool.ask_for_token(scopes=[lti.SCORES]).text)["access_token"]
    assert tool.send("GET", url, lti_services.LINE_ITEMS, token=narrow).status_code == 401
    assert tool.send("GET", url, "*/*").status_code == 400


def test_the_roster_calls_an_assistant_a_learner_and_omits_the_suspended(tool, course):
    url = tool.claims(tool.launch_path(course, course.teacher))[lti.NRPS_CLAIM]["context_memberships_url"]
    roles = {
        int(each["user_id"]): each["roles"] for each in tool.send("GET", url, lti_services.MEMBERS).json["members"]
    }
    learners = {user.id: ["Learner"] for user in (course.assistant, *course.students)}
    assert roles == {course.teacher.id: ["Instructor"], **learners}


def test_a_new_maximum_rescales_the_grades(tool, course):
    item = {"label": "Adjusted", "scoreMaximum": 80}
    url = tool.send("POST", f"{lti_services.PREFIX}/{course.id}/lineitems", lti_services.LINE_ITEM, item).json["id"]
    course.columns[-1].edit(course.students[0].id, 60)
    tool.send("PUT", url, lti_services.LINE_ITEM, item | {"scoreMaximum": 40})
    assert course.columns[-1].points(course.students[0].id) == 30


def test_a_deep_link_becomes_a_graded_activity(tool, site, client, course):
    asked = tool.claims(f"/mod/lti/contentitem.php?course={course.id}")[lti.DEEP_LINKING + "deep_linking_settings"]
    item = {"type": "ltiResourceLink", "title": "Practice", "custom": {"view": "mine"}, "lineItem": {"scoreMaximum": 5}}
    answer = {lti.CLAIM + "message_type": "LtiDeepLinkingResponse", lti.DEEP_LINKING + "content_items": [item]}
    client.post(asked["deep_link_return_url"], data={"JWT": tool.sign({"aud": site.url, **answer})})
    claims = tool.claims(tool.launch_path(course, course.students[0], course.all(ToolLink)[-1]))
    assert claims[lti.CLAIM + "custom"]["view"] == "mine"
    assert tool.send("GET", claims[lti.AGS_CLAIM]["lineitem"], lti_services.LINE_ITEM).json["label"] == "Practice"
