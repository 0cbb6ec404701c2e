"""The sample Moodle, held to replies that were recorded from a real one."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from sample_lms import lti
from sample_lms.moodle import lti_services
from sample_lms.moodle.site import ADMINISTRATOR
from sample_lms.school.gradebook import Column
from sample_lms.school.peer_work import Phase
from sample_lms.school.quizzes import Quiz
from sample_lms.synthetic.cohort import Cohort
from sample_lms.synthetic.peer_work import WITH_NO_REVIEW, WITH_ONE_REVIEW
from sample_lms.synthetic.surveys import add_surveys


@pytest.fixture
def recorded(shared):
    return lambda name: json.loads((shared / "platforms" / "moodle-replies" / f"{name}.json").read_text())


def kinds(value, path="", found=None):
    """The types that occur at each place in a reply. A list's items all count as one place."""
    found = {} if found is None else found
    found.setdefault(path, set()).add({int: float}.get(type(value), type(value)))
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else (("*", item) for item in value):
            kinds(item, f"{path}/{key}", found)
    return found


def assert_alike(ours, real):
    """The same keys and types. Null fits any type, and an empty list any list."""
    ours, real = kinds(ours), kinds(real)

    def missing(one, other):
        empty = tuple(f"{path}/*" for path, types in other.items() if list in types and f"{path}/*" not in other)
        return sorted(path for path in one if path not in other and not path.startswith(empty))

    assert (missing(real, ours), missing(ours, real)) == ([], [])
    for path in ours.keys() & real.keys():
        assert ours[path] - {type(None)} <= real[path] or real[path] == {type(None)}, path


@pytest.fixture
def replay(recorded, call, site, course, essay, rubric):
    """Sends a recorded request, with the sample course's ids in place of the real one's."""
    rubric.phase = Phase.EVALUATION
    rubric.recalculate()
    student = course.students[0]

    def replay(name):
        request = recorded(name)["request"]
        workshop = rubric if "rubric" in name else essay
        work = workshop.submission_of(course.students[WITH_ONE_REVIEW].id if "missing-review" in name else student.id)
        review = work.reviews[1 if "missing-review" in name else 0]
        ids = {"courseid": course.id, "value": course.id, "courseids": [course.id, 99999], "userid": student.id}
        ids |= {"workshopid": workshop.id, "submissionid": work.id, "assessmentid": review.id}
        arguments = {key: value if value == 99999 else ids.get(key, value) for key, value in request["params"].items()}
        user = {"teacher": course.teacher, "s01": student}.get(request["caller"])
        return call(request["wsfunction"], user, **arguments), recorded(name)["body"]

    return replay


@pytest.mark.parametrize(
    "name",
    [
        "core_webservice_get_site_info",
        "core_course_get_courses_by_field",
        "core_enrol_get_enrolled_users",
        "core_enrol_get_enrolled_users.active-minimal",
        "mod_workshop_get_workshops_by_courses",
        "mod_workshop_get_submissions.accumulative",
        "mod_workshop_get_submissions.rubric",
        "mod_workshop_get_submissions.page-is-an-offset",
        "mod_workshop_get_submission_assessments.accumulative",
        "mod_workshop_get_submission_assessments.rubric-missing-review",
        "mod_workshop_evaluate_assessment.warning-weight",
        "mod_workshop_evaluate_submission.warning-above-maximum",
    ],
)
def test_a_reply_has_the_real_keys_and_types(replay, name):
    assert_alike(*replay(name))


@pytest.mark.parametrize(
    "name",
    [
        "mod_nope_get.error-unknown-function",
        "mod_workshop_get_workshop_access_information",
        "mod_workshop_get_submissions.error-invalidparameter",
        "mod_workshop_get_submissions.error-missing-record",
        "mod_workshop_evaluate_assessment",
        "mod_workshop_evaluate_submission",
        "mod_workshop_evaluate_submission.error-decimal",
        "mod_workshop_evaluate_submission.exponent-form",
    ],
)
def test_a_reply_is_the_real_one(replay, name):
    ours, real = replay(name)
    assert ours == real


def test_a_closed_workshop_answers_as_the_real_one(replay, course, essay):
    essay.switch_phase(course, Phase.CLOSED)
    for name in ("closed-phase-ignored", "error-closed-phase-without-publish-capability"):
        ours, real = replay(f"mod_workshop_evaluate_submission.{name}")
        assert ours == real
    assert_alike(*replay("gradereport_user_get_grade_items"))


def test_a_refusal_has_the_real_code(replay, site, course):
    site.closed_courses.add(course.id)
    ours, real = replay("core_course_get_contents.error-not-enrolled")
    assert (ours["exception"], ours["errorcode"]) == (real["exception"], real["errorcode"])


def test_workshops_stand_in_the_contents_as_real_ones_do(replay):
    def workshops_only(sections):
        return [{**each, "modules": [m for m in each["modules"] if m["modname"] == "workshop"]} for each in sections]

    assert_alike(*map(workshops_only, replay("core_course_get_contents")))


@pytest.mark.parametrize("form", ["accumulative", "accumulative-missing-review", "rubric", "rubric-missing-review"])
def test_a_form_has_the_real_field_names(replay, form):
    ours, real = replay(f"mod_workshop_get_assessment_form_definition.{form}")
    assert_alike(ours, real)
    for part in ("options", "fields", "current"):
        ours_named, real_named = (
            {("".join(c for c in pair["name"] if not c.isdigit()), type(pair["value"])) for pair in reply[part]}
            for reply in (ours, real)
        )
        assert ours_named == real_named


def test_a_batch_stops_at_its_first_error(recorded, call, course, essay):
    real = recorded("tool_mobile_call_external_functions.with-failure-in-the-middle")["body"]
    ids = [essay.submission_of(course.students[WITH_NO_REVIEW].id).id, 99999, essay.submissions[0].id]
    function = "mod_workshop_get_submission_assessments"
    batch = [{"function": function, "arguments": json.dumps({"submissionid": each})} for each in ids]
    ours = call("tool_mobile_call_external_functions", requests=batch)
    assert_alike(ours, real)
    for mine, theirs in zip(ours["responses"], real["responses"], strict=True):
        assert_alike(*(json.loads(each.get("data") or each["exception"]) for each in (mine, theirs)))


@pytest.fixture
def registered_as_recorded(recorded, tool):
    tool.record.custom = recorded("lti.registration")["request"][lti.TOOL_CONFIGURATION]["custom_parameters"]
    return tool


@pytest.mark.parametrize("who", ["instructor", "non-editing-teacher", "student", "site-admin", "deep-linking"])
def test_a_launch_has_the_real_claims(recorded, registered_as_recorded, course, who):
    tool, real = registered_as_recorded, recorded(f"lti.id_token.{who}")["claims"]
    users = {"non-editing-teacher": course.assistant, "student": course.students[0], "site-admin": ADMINISTRATOR}
    path = tool.launch_path(course, users.get(who, course.teacher))
    ours = tool.claims(f"/mod/lti/contentitem.php?course={course.id}" if who == "deep-linking" else path)
    assert_alike(ours, real)
    assert_alike(tool.login(path), recorded("lti.login-initiation")["params"])
    assert sorted(ours[lti.CLAIM + "roles"]) == sorted(real[lti.CLAIM + "roles"])
    assert ours["exp"] - ours["iat"] == real["exp"] - real["iat"]
    for key in ("canvas_course", "mixedcase", "MixedCase", "tz", "role"):
        assert ours[lti.CLAIM + "custom"][key] == real[lti.CLAIM + "custom"][key]


def test_registration_answers_as_the_real_site(recorded, client):
    real = recorded("lti.registration")
    onward = client.get("/mod/lti/startltiadvregistration.php?url=https://tool.example.org/register").location
    query = {name: value for name, (value,) in parse_qs(urlsplit(onward).query).items()}
    configuration = client.get(query["openid_configuration"]).json
    assert_alike(configuration, recorded("lti.openid-configuration"))
    asked = {"json": real["request"], "headers": {"Authorization": f"Bearer {query['registration_token']}"}}
    assert_alike(client.post(configuration["registration_endpoint"], **asked).json, real["body"])
    assert client.post(configuration["registration_endpoint"], **asked).status_code == 401


def test_the_token_and_the_roster_are_as_recorded(recorded, tool, course):
    token, real = tool.ask_for_token(), recorded("lti.token")
    assert token.content_type == real["content_type"]
    assert_alike(json.loads(token.text), real["body"])
    url = tool.claims(tool.launch_path(course, course.teacher))[lti.NRPS_CLAIM]["context_memberships_url"]
    ours, real = tool.send("GET", f"{url}?limit=5", lti_services.MEMBERS), recorded("lti.nrps")["limit 5"]
    assert_alike(ours.json, real["body"])
    assert ours.headers["Link"].partition("?")[2] == real["headers"]["Link"].partition("?")[2]


@pytest.fixture
def resend(tool, course, essay):
    """Sends a recorded AGS request, and checks the reply's status, media type and shape."""
    users = {"1001": course.teacher, "1015": course.users("student", suspended=True)[0]}
    users |= {str(1003 + place): user for place, user in enumerate(course.students[:12])}
    columns = {"402": course.columns_of(essay)[0]}

    def resend(case, token=None):
        asked = case["request"]
        path, _, query = asked["url"].partition("/services.php/7/")[2].partition("?")
        path = "/".join(str(columns[word].id) if word in columns else word for word in path.split("/"))
        for real_id, user in users.items():
            query = query.replace(f"user_id={real_id}", f"user_id={user.id}")
        body = asked.get("body") and dict(asked["body"])
        if body and body.get("userId") in users:
            body["userId"] = str(users[body["userId"]].id)
        media_type = asked.get("accept") or asked.get("content_type")
        reply = tool.send(asked["method"], f"{lti_services.PREFIX}/{course.id}/{path}?{query}", media_type, body, token)
        assert reply.status_code == case["http_status"]
        if isinstance(case["body"], dict | list):
            assert reply.content_type == case["headers"]["Content-Type"]
            assert_alike(reply.json, case["body"])
        if reply.status_code == 201:
            columns[case["body"]["id"].split("/")[-2]] = course.columns[-1]
        return reply

    resend.users, resend.columns = users, columns
    return resend


def test_line_items_behave_as_recorded(recorded, resend):
    cases = recorded("lti.ags.lineitems")
    for name in ("list before", "create", "create the same again", "list limit 1", "delete", "get deleted", "filter"):
        reply = resend(cases[name])
        assert not isinstance(cases[name]["body"], list) or len(reply.json) == len(cases[name]["body"])
    resend(cases["create with link and dates"])
    assert resend(cases["update maximum"]).json["scoreMaximum"] == 40
    resend(cases["bad token"], token="wrong")


def test_every_recorded_score_leaves_the_recorded_grade(recorded, resend, tool, site, course):
    resend(recorded("lti.ags.lineitems")["create"])
    linked = Column(site.school.new_id(), "Graded link", 80, site.link(course).id, client_id=tool.record.client_id)
    course.columns.append(linked)
    resend.columns["413"] = linked

    for name, case in recorded("lti.ags.scores").items():
        column, user = (
            resend.columns[case["request"]["url"].split("/")[-3]],
            resend.users.get(case["request"]["body"]["userId"]),
        )
        if name in ("after teacher edit, older timestamp", "activity column: after teacher override"):
            earlier = column.mark(user.id).changed_at
            column.edit(user.id, 77)
            column.mark(user.id).changed_at = earlier + 600
        if name.endswith("locked grade"):
            column.mark(user.id).locked = True
        resend(case)
        if user and column.client_id:
            expected = case["gradebook_value_afterwards"]
            assert column.points(user.id) == (expected and float(expected)), name

    for name, case in recorded("lti.ags.results").items():
        reply = resend(case)
        if reply.status_code == 200 and "activity" not in name:
            assert [each.get("resultScore") for each in reply.json] == [
                each.get("resultScore") for each in case["body"]
            ]


@pytest.mark.parametrize(
    "name", ["feedbacks_by_courses", "items.anon", "responses_analysis.anon", "responses_analysis.named"]
)
def test_feedback_replies_have_the_recorded_shape(name, recorded, call, school, course):
    add_surveys(Cohort(school, course, {}, seed=0))
    anonymous, named = course.activities[-2:]
    ids = {"courseids": [course.id], "feedbackid": (named if "named" in name else anonymous).id}
    real = recorded(f"mod_feedback_get_{name}")
    arguments = {key: ids[key] for key in real["request"]["params"]}
    assert_alike(call(real["request"]["wsfunction"], course.teacher, **arguments), real["body"])


def test_quiz_replies_have_the_real_keys_and_types(recorded, call, course):
    quiz = course.all(Quiz)[0]
    attempt = quiz.attempts[0]
    for function, case, arguments in (
        ("mod_quiz_get_quizzes_by_courses", "", {"courseids": [course.id]}),
        ("mod_quiz_get_user_quiz_attempts", "", {"quizid": quiz.id, "userid": attempt.user_id}),
        ("mod_quiz_get_attempt_review", ".interactive", {"attemptid": attempt.id}),
    ):
        assert_alike(call(function, course.teacher, **arguments), recorded(function + case)["body"])
