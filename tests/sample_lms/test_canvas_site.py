"""The sample Canvas's OAuth, LTI services and pages, over plain HTTP."""

import time
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests

from sample_lms import lti
from sample_lms.school.quizzes import Quiz
from sample_lms.school.surveys import Survey
from sample_lms.synthetic.course import DEMO_PARTS, sample_school
from support.sample_lms import document

BACK, SCOPE = "https://tool.example/back", "url:GET|/api/v1/courses/:id"


@pytest.fixture
def site(school, course, start_canvas):
    site = start_canvas(school)
    site.api_key.scopes, site.api_key.redirect_urls, site.signed_in = {SCOPE}, [BACK], course.teacher
    return site


def send(site, method, path, token=None, **options):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return requests.request(method, site.url + path, headers=headers, allow_redirects=False, timeout=30, **options)


def answer(site, button, scope=SCOPE):
    query = {"client_id": site.api_key.client_id, "redirect_uri": BACK, "response_type": "code", "state": "s"}
    reply = send(site, "POST", "/login/oauth2/auth", params=query | {"scope": scope}, data={button: 1})
    return dict(parse_qsl(urlsplit(reply.headers["Location"]).query))


def grant(site, **fields):
    key = {"client_id": site.api_key.client_id, "client_secret": site.api_key.secret}
    return send(site, "POST", "/login/oauth2/token", data=key | fields).json()


def test_consent_can_be_denied_and_needs_known_scopes_in_the_last_parameter(site):
    assert answer(site, "deny") == {"error": "access_denied", "state": "s"}
    for scope in ("", "url:GET|/elsewhere", [SCOPE, ""]):
        assert answer(site, "authorize", scope)["error"] == "invalid_scope"


def test_a_code_works_once_and_a_refresh_ends_the_old_token(site, course):
    def status(token):
        return send(site, "GET", f"/api/v1/courses/{course.id}", token["access_token"]).status_code

    code = answer(site, "authorize")["code"]
    first, again = (grant(site, grant_type="authorization_code", code=code) for _ in range(2))
    assert (first["user"]["id"], status(first), again["error"]) == (course.teacher.id, 200, "invalid_grant")
    second = grant(site, grant_type="refresh_token", refresh_token=first["refresh_token"])
    assert (status(first), status(second), "refresh_token" in second) == (401, 200, False)
    send(site, "DELETE", "/login/oauth2/token", second["access_token"])
    refused = grant(site, grant_type="refresh_token", refresh_token=first["refresh_token"])
    assert refused["error_description"] == "refresh_token not found"


@pytest.fixture
def service(site, course):
    tool = lti.Tool(
        name="T", login_url="", launch_url="", keys_url="", redirect_urls=[], custom={"id": "$Canvas.user.id"}
    )
    site.install(tool)
    site.lti.grants["t"] = lti.ServiceToken(tool, lti.SCOPES, time.time() + 60)
    return lambda method, path, **options: send(site, method, f"/api/lti/courses/{course.id}/{path}", "t", **options)


@pytest.mark.parametrize("class_size", [60])
def test_the_roster_comes_by_fifty_and_gives_rest_ids_only_for_a_link(site, course, service):
    assert "message" not in service("GET", "names_and_roles").json()["members"][0]
    reply = service("GET", "names_and_roles", params={"rlid": site.opaque_id(course), "limit": 500})
    members = reply.json()["members"]
    assert (len(members), "next" in reply.links) == (50, True)
    assert members[0]["message"][0][lti.CLAIM + "custom"]["id"] == str(course.teacher.id) != members[0]["user_id"]


def test_a_score_adds_an_attempt_and_a_comment_and_replaces_a_teachers_edit(site, course, service):
    service("POST", "line_items", json={"label": "Ours", "scoreMaximum": 20})
    column, student = course.columns[-1], course.students[0]
    score = {"userId": site.sub(student), "scoreGiven": 5, "scoreMaximum": 10, "comment": "Good"}
    score |= {"activityProgress": "Completed", "gradingProgress": "FullyGraded", "timestamp": "2026-03-02T10:15:00Z"}

    def post(**changes):
        return service("POST", f"line_items/{column.id}/scores", json=score | changes).status_code

    post()
    column.edit(student.id, 3)
    assert (post(), column.points(student.id)) == (200, 10)
    terms = site.terms(column.id)
    assert (terms.tool_attempts[student.id], terms.comments[student.id]) == (2, ["Good", "Good"])
    assert (post(timestamp="2026-03-01T00:00:00Z"), post(userId=course.users("test student")[0].id)) == (400, 422)
    assert (post(gradingProgress="Pending"), column.points(student.id)) == (200, None)


def test_every_link_on_the_course_page_and_gradebook_opens(start_canvas):
    site = start_canvas(sample_school(12, DEMO_PARTS))
    course = site.school.courses[0]
    links = document(send(site, "GET", "/")).xpath("//a/@href")
    links += document(send(site, "GET", f"/courses/{course.id}/gradebook")).xpath("//td/a/@href")[:3]
    assert len(links) > 35
    assert {send(site, "GET", link.removeprefix(site.url)).status_code for link in links} == {200}
    open_survey = next(each for each in course.all(Survey) if not each.closes)
    for activity, answers in ((course.all(Quiz)[0], "attempts"), (open_survey, "responses")):
        form = document(send(site, "GET", f"/courses/{course.id}/quizzes/{activity.id}")).forms[-1]
        before = len(getattr(activity, answers))
        assert send(site, "POST", form.action, data={"user": course.students[1].id}).is_redirect
        assert len(getattr(activity, answers)) == before + 1


def test_a_teacher_grades_excuses_and_posts(site, course, essay):
    path, (graded, excused) = f"/courses/{course.id}/assignments/{essay.id}", course.students[:2]
    column = course.columns_of(essay)[0]
    send(site, "POST", path, data={"change": "policy"})
    send(site, "POST", f"{path}/submissions/{graded.id}", data={"points": "61.5"})
    send(site, "POST", f"{path}/submissions/{excused.id}", data={"points": "", "excuse": "1"})
    assert (column.points(graded.id), column.is_hidden(graded.id)) == (61.5, True)
    send(site, "POST", path, data={"change": "post"})
    assert (column.is_hidden(graded.id), site.terms(essay.id).excused) == (False, {excused.id})
