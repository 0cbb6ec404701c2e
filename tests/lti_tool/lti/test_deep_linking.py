import time

import pytest

from lti_tool.lti.claims import CLAIM
from support.lti_platform import DEEP_LINKING, INSTRUCTOR, LEARNER, launch, page_of, pick


def test_the_picker_offers_signed_links_to_home_and_to_students_pages(client, lms):
    reply = launch(client, lms, lms.deep_linking(data="opaque"))
    pages = [pick(client, reply, place) for place in range(len(page_of(reply).forms))]
    forms = [page_of(page).forms[0] for page in pages]
    answers = [lms.from_tool(form.fields["JWT"], audience=lms.issuer, issuer="client") for form in forms]
    links = [link for answer in answers for link in answer[DEEP_LINKING + "content_items"]]
    assert [(link["title"], link["custom"]["feature"]) for link in links] == [
        ("CourseLens", "home"),
        ("My essays", "essays"),
        ("My drills", "drills"),
    ]
    assert {(answer[DEEP_LINKING + "data"], answer[CLAIM + "deployment_id"]) for answer in answers} == {("opaque", "3")}
    assert {form.action for form in forms} == {f"{lms.url}/chosen"}
    assert f"form-action 'self' {lms.url};" in pages[0].headers["Content-Security-Policy"]


def test_a_changed_or_old_choice_is_not_signed(client, lms, monkeypatch):
    picker = launch(client, lms, lms.deep_linking())
    ticket = page_of(picker).forms[0].fields["ticket"]
    assert [client.post("/lti/link", data={"ticket": each}).status_code for each in ("", f"x{ticket}")] == [400, 400]
    later = time.time() + 3700
    monkeypatch.setattr(time, "time", lambda: later)
    assert "out of date" in pick(client, picker, 0).text


def test_a_student_gets_no_picker(client, lms):
    assert "Only a course" in launch(client, lms, lms.deep_linking() | {CLAIM + "roles": [LEARNER]}).text


@pytest.mark.parametrize("url", ["javascript:alert(1)", "https://lms.example.edu;script-src/", "http://example.edu/"])
def test_the_return_address_must_be_a_secure_one(client, lms, url):
    assert launch(client, lms, lms.deep_linking(deep_link_return_url=url)).status_code == 400


@pytest.mark.parametrize(
    ("feature", "role", "page"),
    [
        ("drills", LEARNER, "drills/mine"),
        ("drills", INSTRUCTOR, "drills/"),
        ("drills", "Mentor", ""),
        ("surveys", LEARNER, ""),
        ("home", INSTRUCTOR, ""),
    ],
)
def test_a_link_opens_its_feature_for_those_who_may_see_it(client, lms, feature, role, page):
    reply = launch(client, lms, {CLAIM + "custom": {"feature": feature}, CLAIM + "roles": [role]})
    assert reply.location == f"/courses/1/{page}"
