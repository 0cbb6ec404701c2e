import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import jwt
import pytest
from sqlalchemy import func, select

from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.platforms import Platform
from lti_tool.core.settings import settings
from lti_tool.lti import handshakes
from lti_tool.lti.claims import CLAIM
from lti_tool.web.visits import Visit
from support.lti_platform import INSTRUCTOR, LEARNER, MEMBERSHIP, follow_login, launch, log_in

INSTITUTION = "http://purl.imsglobal.org/vocab/lis/v2/institution/person"


def visits():
    return db.scalar(select(func.count()).select_from(Visit))


def assert_refused(reply, words):
    assert (reply.status_code, visits()) == (400, 0)
    assert words in reply.text


def test_a_student_lands_on_their_own_page(client, lms):
    page = client.get(launch(client, lms).location, follow_redirects=True)
    assert "essays.mine for Sample Student in Programming" in page.text
    assert db.scalars(select(Person)).one().email is None


def test_a_teacher_gets_the_rights_that_the_lms_gives(client, lms):
    page = client.get(launch(client, lms, {CLAIM + "roles": [INSTRUCTOR]}).location)
    assert "About surveys." in page.text
    teacher = db.scalars(select(Person)).one()
    assert (teacher.role, teacher.rights, teacher.email) == ("staff", ["grade"], "sample@example.edu")


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        ([LEARNER, f"{INSTITUTION}#Instructor", f"{INSTITUTION}#Administrator"], "student"),
        ([INSTRUCTOR, f"{INSTITUTION}#Student"], "staff"),
        ([f"{INSTITUTION}#Instructor", "http://purl.imsglobal.org/vocab/lis/v2/system/person#Administrator"], "other"),
        ([f"{MEMBERSHIP}/Instructor#TeachingAssistant"], "staff"),
        ([f"{MEMBERSHIP}/Learner#Instructor"], "student"),
        ([f"{MEMBERSHIP}#Mentor"], "other"),
        ([], "other"),
    ],
)
def test_only_the_course_role_counts(client, lms, roles, role):
    home = launch(client, lms, {CLAIM + "roles": roles}).location
    opens = {page: client.get(f"{home}essays/{page}").status_code == 200 for page in ("", "mine")}
    assert opens == {"": role == "staff", "mine": role == "student"}


def test_a_launch_works_once_even_with_its_cookie(app, client, lms):
    login = log_in(client, lms)
    cookie = client.get_cookie(f"courselens-{login.state}", path="/lti/")

    def post(_):
        tab = app.test_client()
        tab.set_cookie(cookie.key, cookie.value)
        return launch(tab, lms, login=login).status_code

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(post, range(4))) == [303, 400, 400, 400]
    assert (post(None), visits()) == (400, 1)


def test_a_launch_belongs_to_the_browser_that_began_it(app, client, lms):
    login = log_in(client, lms)
    assert_refused(launch(app.test_client(), lms, login=login), "did not start in this browser")
    assert launch(client, lms, login=login).status_code == 303


def test_a_login_expires(client, lms, monkeypatch):
    monkeypatch.setattr(handshakes, "LIFETIME", timedelta(seconds=-1))
    assert_refused(launch(client, lms), "has expired")


def test_a_login_for_one_client_takes_no_token_for_another(client, lms):
    lms.register("other")
    assert_refused(launch(client, lms, login=replace(log_in(client, lms), client_id="other")), "another tool")


def test_a_token_for_another_login_is_refused(client, lms):
    first, second = log_in(client, lms), log_in(client, lms)
    assert_refused(launch(client, lms, login=replace(first, nonce=second.nonce)), "nonce")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"aud": ["client", "stranger"]}, "another tool"),
        ({"aud": []}, "another tool"),
        ({"azp": "stranger"}, "another tool"),
        ({"iss": "https://other.example.edu"}, "issuer"),
        ({"exp": None}, "exp"),
        ({"iat": None}, "iat"),
        ({"exp": 1}, "clocks"),
        ({"iat": 2**33}, "clocks"),
        ({"sub": None}, "sub"),
        ({CLAIM + "deployment_id": "4"}, "deployment"),
        ({CLAIM + "version": "1.1"}, "version"),
        ({CLAIM + "roles": "Instructor"}, "roles is missing or malformed"),
        ({CLAIM + "message_type": "Other"}, "message type"),
        ({CLAIM + "context": None}, "inside a course"),
    ],
)
def test_a_faulty_token_is_refused_with_its_cause(client, lms, changes, words):
    assert_refused(launch(client, lms, changes), words)


def test_only_the_platforms_signature_will_do(client, lms):
    assert_refused(launch(client, lms, key="stranger"), "Signature verification failed")
    for algorithm, secret in (("none", None), ("HS256", "s" * 32)):
        login = log_in(client, lms)
        claims = jwt.decode(lms.id_token(login), options={"verify_signature": False})
        token = jwt.encode(claims, secret, algorithm, {"kid": lms.key_id})
        assert_refused(client.post("/lti/launch", data={"state": login.state, "id_token": token}), "alg")


def test_what_is_no_token_is_refused(client, lms):
    for token in ("", "a.b.c", "e30.W10.", "é"):
        reply = client.post("/lti/launch", data={"state": log_in(client, lms).state, "id_token": token})
        assert_refused(reply, "could not be verified")


def test_a_clock_that_is_a_little_ahead_is_allowed_for(client, lms):
    changes = {"iat": int(time.time()) + 30, "aud": ["client"], "azp": "client"}
    assert launch(client, lms, changes).status_code == 303


def test_an_error_in_place_of_a_token_is_explained(client, lms):
    assert_refused(client.post("/lti/launch", data={"error": "login_required"}), "Sign in to it again")
    assert_refused(client.post("/lti/launch", data={"error": "access_denied"}), "answered access_denied")
    assert "phone" not in client.post("/lti/launch", data={"error": "phone this number"}).text
    assert_refused(client.get("/lti/launch"), "opens from your course")


def test_an_unknown_site_gets_a_page_that_its_frame_can_show(client, lms):
    reply = follow_login(client, lms.login_fields("stranger"))
    assert_refused(reply, "not connected")
    assert reply.headers["Content-Security-Policy"].endswith("frame-ancestors *")
    assert_refused(follow_login(client, {"iss": lms.issuer}), "login hint")


def test_the_client_id_is_needed_only_when_an_issuer_has_two(client, lms):
    fields = {"iss": lms.issuer, "login_hint": "1003"}
    assert follow_login(client, fields).location.startswith(f"{lms.url}/auth?")
    lms.register("other")
    assert_refused(follow_login(client, fields), "not connected")


def test_the_login_keeps_the_endpoints_query_and_ignores_the_target(client, lms):
    lms.register("tenant", auth_query="?tenant=A")
    reply = follow_login(client, lms.login_fields("tenant") | {"target_link_uri": "https://other.example.org"})
    query = parse_qs(urlsplit(reply.location).query)
    assert query["tenant"] == ["A"]
    assert query["scope"] == ["openid"]
    assert query["redirect_uri"] == ["http://localhost/lti/launch"]
    assert query["lti_message_hint"] == ['{"id":"x"}']


def test_cookies_are_partitioned_and_secure_behind_an_undeclared_proxy(client, lms):
    replies = [client.post("/lti/login", data=lms.login_fields()) for _ in range(2)] + [launch(client, lms)]
    cookies = [cookie for reply in replies for cookie in reply.headers.getlist("Set-Cookie")]
    assert len(cookies) == 5
    for cookie in cookies:
        assert {"Secure", "HttpOnly", "SameSite=None", "Partitioned"} <= set(cookie.split("; "))
        assert len(cookie) < 300


def test_a_window_of_its_own_without_cookies_says_so(app, lms):
    client = app.test_client(use_cookies=False)
    window = {"Sec-Fetch-Dest": "document"}
    reply = client.get("/lti/login", query_string=lms.login_fields(), headers=window, follow_redirects=True)
    assert_refused(reply, "blocking cookies")


def test_two_launches_at_once_do_not_mix(client, lms):
    first, second = log_in(client, lms), log_in(client, lms)
    teaching = {CLAIM + "context": {"id": "8", "title": "Algebra"}, CLAIM + "roles": [INSTRUCTOR]}
    algebra, programming = launch(client, lms, teaching, second).location, launch(client, lms, login=first).location
    assert "essays.index for Sample Student in Algebra" in client.get(f"{algebra}essays/").text
    assert "in Programming" in client.get(f"{programming}essays/mine").text
    assert client.get(f"{programming}essays/").status_code == 403


def test_the_first_deployment_is_kept_if_none_was_registered(client, lms):
    platform_id = lms.register("new", deployments=()).id
    assert launch(client, lms, login=log_in(client, lms, "new")).status_code == 303
    assert db.get(Platform, platform_id).deployment_ids == ["3"]
    assert launch(client, lms, {CLAIM + "deployment_id": "4"}, log_in(client, lms, "new")).status_code == 400


def test_a_copied_course_remembers_its_originals(client, lms):
    launch(client, lms, {CLAIM + "custom": {"context_history": "5,2"}})
    launch(client, lms, {CLAIM + "custom": {"context_history": "$Context.id.history", "link": None}})
    assert db.scalars(select(Course)).one().copied_from == ["5", "2"]


def test_the_tool_needs_https_off_loopback(client, lms, monkeypatch):
    monkeypatch.setattr(settings(), "url", "http://tool.example.org")
    assert_refused(client.post("/lti/login", data=lms.login_fields()), "COURSELENS_URL must start with https")
