import pytest
from sqlalchemy import select

from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.platforms import Platform
from lti_tool.lms import columns
from lti_tool.lti.claims import CLAIM, SCOPES
from lti_tool.lti.dialects import DIALECTS
from support.lti_platform import CANVAS_ROSTER, LEARNER, NRPS, Login, follow_login, launch, log_in, page_of
from support.lti_platform_services import Cell

TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"


def custom(**changes):
    return {CLAIM + "custom": {"canvas_user_id": 22} | changes}


def test_ids_are_the_apis_and_are_stored_as_text_however_they_come(client, canvas):
    assert [launch(client, canvas, changes).status_code for changes in (None, custom())] == [303, 303]
    course, person = db.scalars(select(Course)).one(), db.scalars(select(Person)).one()
    assert (course.context_id, course.lms_id, person.lms_id) == ("7", "70", "22")


def test_a_missing_custom_field_is_named(client, canvas):
    assert "canvas_user_id=$Canvas.user.id" in launch(client, canvas, custom(canvas_user_id="$Canvas.user.id")).text


def test_a_launch_from_another_address_is_refused_until_it_is_known_as_this_schools(client, canvas, start_lms):
    other = start_lms().url
    from_other = {NRPS: {"context_memberships_url": other + CANVAS_ROSTER}}
    assert f"came from {other}" in launch(client, canvas, from_other).text
    assert (db.scalar(select(Course)), db.get(Platform, 1).deployment_ids) == (None, [])
    db.get(Platform, 1).aliases = [other]
    db.commit()
    assert launch(client, canvas, from_other).status_code == 303


def test_a_links_custom_fields_cannot_name_another_course(canvas, launched):
    assert launched(canvas, custom(canvas_course_id=71)).lms_id == "70"


def test_a_links_custom_fields_cannot_name_another_person(client, canvas):
    canvas.services.roster = [{"user_id": "teacher", "api_id": 1}, {"user_id": "designer", "api_id": 2}]

    def admitted(sub, api_id, role):
        changes = custom(canvas_user_id=api_id) | {"sub": sub, CLAIM + "roles": [role]}
        return launch(client, canvas, changes).status_code == 303

    assert not admitted("designer", 1, "ContentDeveloper")
    assert [admitted("teacher", 1, "Instructor") for _ in range(2)] == [True, True]
    assert admitted("student", 3, "Learner")
    assert canvas.calls(CANVAS_ROSTER) == 2
    assert not admitted("classmate", 3, "Learner")


def test_a_students_first_launch_from_a_link_is_checked_too(client, canvas):
    canvas.services.roster = [{"user_id": "ann", "api_id": 22}, {"user_id": "bob", "api_id": 23}]

    def admitted(sub, api_id, *roles):
        link = {"sub": sub, CLAIM + "resource_link": {"id": "link"}, CLAIM + "roles": [LEARNER, *roles]}
        return launch(client, canvas, custom(canvas_user_id=api_id) | link).status_code == 303

    assert [admitted("bob", 22), admitted("preview", 23, TEST_USER)] == [False, False]
    assert [admitted("preview", 99, TEST_USER), admitted("ann", 22), admitted("bob", 23)] == [True] * 3
    assert canvas.calls(CANVAS_ROSTER) == 3


def test_deployments_are_learned_as_they_launch(client, canvas):
    for deployment in ("1:a", "2:b", "1:a"):
        assert launch(client, canvas, {CLAIM + "deployment_id": deployment}).status_code == 303
    assert db.get(Platform, 1).deployment_ids == ["1:a", "2:b"]


def test_two_schools_under_one_issuer_share_neither_data_nor_tokens(client, canvas, launched):
    canvas.register("second")
    ids = [launched(canvas, login=log_in(client, canvas, each)).id for each in ("client", "second")]
    assert len(set(ids)) == 2
    for course_id in ids:
        columns.find_column(db.get(Course, course_id), "adjusted", "assignment-1")
    assert canvas.services.callers == ["client", "second"]


def test_student_view_sees_students_pages_and_is_not_in_the_class(client, canvas):
    home = launch(client, canvas, {CLAIM + "roles": [LEARNER, TEST_USER]}).location
    assert client.get(f"{home}essays/mine").status_code == 200
    assert db.scalars(select(Person)).one().role == "other"


def test_a_stored_proof_counts_only_from_our_own_page(app, canvas):
    client = app.test_client(use_cookies=False)
    page = page_of(follow_login(client, canvas.login_fields() | {"lti_storage_target": "_parent"}))
    (data,) = page.xpath("//*[@data-proof]")
    asked = dict(part.split("=") for part in data.get("data-onward").partition("?")[2].split("&"))
    form = {"state": asked["state"], "id_token": canvas.id_token(Login(asked["state"], asked["nonce"], "client"))}
    proof = data.get("data-proof")
    assert proof not in client.post("/lti/launch", data=form).text

    def post(proof, sender):
        return client.post("/lti/launch", data=form | {"proof": proof}, headers={"Origin": sender})

    assert [post(proof, canvas.url).status_code, post("", "http://localhost").status_code] == [400, 400]
    (entry,) = page_of(post(proof, "http://localhost")).xpath("//*[@data-token]")
    bearer = {"Authorization": f"Bearer {entry.get('data-token')}"}
    assert client.get("/courses/1/essays/mine", headers=bearer).status_code == 200


def test_a_score_goes_to_the_lti_id_and_adds_no_attempt_or_comment(canvas, launched):
    canvas.services.roster = [{"user_id": "sub-a", "api_id": 22, "roles": [LEARNER]}]
    canvas.services.cells["sub-a"] = Cell(1, "Well done")
    course = launched(canvas)
    sheet = columns.ColumnSheet(course, columns.ensure_column(course, "adjusted", "assignment-1", "Essay", 10))
    assert list(sheet.write({"22": 75, "23": 50})) == ["23"]
    assert sheet.read(["22", "23"]) == {"22": 75}
    (score,) = canvas.services.scores
    assert score["https://canvas.instructure.com/lti/submission"] == {"new_submission": False}
    assert "comment" not in score


def test_the_json_configuration_holds_all_that_a_launch_needs(client):
    key = client.get("/lti/canvas.json").json
    assert (key["oidc_initiation_url"], key["scopes"]) == ("http://localhost/lti/login", list(SCOPES))
    assert key["custom_fields"]["canvas_user_id"] == "$Canvas.user.id"
    navigation = key["extensions"][0]["settings"]["placements"][0]
    assert (navigation["placement"], navigation["visibility"]) == ("course_navigation", "members")


@pytest.mark.parametrize(
    ("site", "issuer", "sign_in"),
    [
        ("https://school.instructure.com", "https://canvas.instructure.com", "https://sso.canvaslms.com"),
        (
            "https://school.beta.instructure.com",
            "https://canvas.beta.instructure.com",
            "https://sso.beta.canvaslms.com",
        ),
        ("https://canvas.example.edu", "https://canvas.instructure.com", "https://canvas.example.edu"),
    ],
)
def test_the_usual_endpoints(site, issuer, sign_in):
    endpoints = DIALECTS["canvas"].endpoints(site)
    assert (endpoints.issuer, endpoints.auth_url) == (issuer, f"{sign_in}/api/lti/authorize_redirect")
