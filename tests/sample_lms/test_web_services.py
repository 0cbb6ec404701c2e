"""The behaviour that loses or corrupts a grade in a client that does not expect it."""

import json

import pytest

from sample_lms.school.peer_work import Phase
from sample_lms.school.records import GroupMode
from sample_lms.synthetic.peer_work import PENALISED

SUBMISSIONS, REVIEWS = "mod_workshop_get_submissions", "mod_workshop_get_submission_assessments"
EVALUATE = "mod_workshop_evaluate_submission"
SITE_INFO, USERS = "core_webservice_get_site_info", "core_enrol_get_enrolled_users"
REST = "/webservice/rest/server.php"


@pytest.fixture
def penalised(course, essay):
    return essay.submission_of(course.students[PENALISED].id)


def test_only_form_fields_are_read_and_the_default_is_xml(site, client):
    fields = {"wstoken": site.token, "wsfunction": SITE_INFO}
    assert client.post(REST, data=fields).mimetype == "application/xml"
    assert client.post(f"{REST}?moodlewsrestformat=json", json=fields).json["errorcode"] == "invalidtoken"
    site.web_services_on = False
    assert (client.post(REST, data=fields).status_code, client.post(REST, data=fields).text) == (403, "")


def test_an_expired_token_gives_two_different_errors(site, call):
    site.expired_tokens.add(site.token)
    assert [call(SITE_INFO)["errorcode"] for _ in range(2)] == ["accessexception", "invalidtoken"]


def test_a_function_outside_the_service_is_unlisted_and_refused(site, call, essay):
    site.missing_functions.add(SUBMISSIONS)
    assert SUBMISSIONS not in [each["name"] for each in call(SITE_INFO)["functions"]]
    assert call(SUBMISSIONS, workshopid=essay.id)["errorcode"] == "accessexception"
    (inner,) = call("tool_mobile_call_external_functions", requests=[{"function": SUBMISSIONS}] * 2)["responses"]
    assert json.loads(inner["exception"]) == {"errorcode": "accessexception", "module": "webservice"}


def test_the_older_series_names_a_missing_row_differently(site, call):
    site.series = "4.5"
    assert call(SUBMISSIONS, workshopid=1)["errorcode"] == "invalidrecord"


def test_early_phases_withhold_grades(call, essay):
    essay.phase = Phase.ASSESSMENT
    assert "gradeover" not in call(SUBMISSIONS, workshopid=essay.id)["submissions"][0]


def test_a_page_of_submissions_is_an_offset_into_an_unstable_order(call, essay):
    first, second = (call(SUBMISSIONS, workshopid=essay.id)["submissions"] for _ in range(2))
    assert first != second
    assert len(call(SUBMISSIONS, workshopid=essay.id, page=1, perpage=100)["submissions"]) == len(first) - 1


def test_missing_capabilities_give_wrong_data_without_a_word(site, call, course, essay, rubric):
    site.capabilities -= {"mod/workshop:viewauthornames", "mod/workshop:viewreviewernames", "moodle/user:viewdetails"}
    assert {each["authorid"] for each in call(SUBMISSIONS, workshopid=essay.id)["submissions"]} == {0}
    assert {each["reviewerid"] for each in call(REVIEWS, submissionid=essay.submissions[0].id)["assessments"]} == {0}
    assert call(USERS, courseid=course.id) == []
    site.capabilities -= {"mod/workshop:viewallsubmissions", "moodle/course:viewhiddenactivities"}
    assert call(SUBMISSIONS, workshopid=essay.id)["submissions"] == []
    rubric.visible = False
    listed = call("mod_workshop_get_workshops_by_courses", courseids=[course.id])
    assert (len(listed["workshops"]), listed["warnings"]) == (2, [])
    assert call("mod_workshop_get_workshops_by_courses")["workshops"] == []


@pytest.mark.parametrize("mode", [GroupMode.SEPARATE, GroupMode.VISIBLE])
def test_a_non_editing_teacher_gets_one_group_in_either_mode(call, course, essay, mode):
    essay.group_mode = mode
    rows = call(SUBMISSIONS, course.assistant, workshopid=essay.id)["submissions"]
    in_group = {work.author_id for work in essay.submissions if course.groups[0] in course.groups_of(work.author_id)}
    assert {row["authorid"] for row in rows} == in_group != {work.author_id for work in essay.submissions}


def test_a_write_resets_whatever_it_leaves_out(call, course, penalised):
    penalised.published = True
    assert call(EVALUATE, submissionid=penalised.id, gradeover="615e-1")["status"]
    assert (penalised.override, penalised.feedback, penalised.published) == (76.875, "", True)
    call(EVALUATE, course.teacher, submissionid=penalised.id)
    assert (penalised.override, penalised.overridden_by, penalised.published) == (None, course.teacher.id, False)
    call(EVALUATE, submissionid=penalised.id, gradeover="-5")
    assert penalised.override == 0
    assert call(EVALUATE, submissionid=penalised.id, published="True")["errorcode"] == "invalidparameter"


def test_a_teachers_write_outside_evaluation_claims_success(call, course, essay, penalised):
    essay.phase = Phase.ASSESSMENT
    assert call(EVALUATE, course.teacher, submissionid=penalised.id, gradeover="70")["status"]
    assert penalised.override == 40


def test_a_reviewing_grade_counts_only_after_a_recalculation(call, course, essay):
    review = essay.submissions[0].reviews[0]
    review.weight, before = 3, essay.reviewing_grades[review.reviewer_id]
    call("mod_workshop_evaluate_assessment", assessmentid=review.id, gradinggradeover="0")
    assert (review.override, review.weight, essay.reviewing_grades[review.reviewer_id]) == (0, 3, before)
    call("mod_workshop_evaluate_assessment", course.teacher, assessmentid=review.id, gradinggradeover="0")
    essay.recalculate()
    assert review.weight == 1 and essay.reviewing_grades[review.reviewer_id] < before


def test_the_gradebook_fills_on_closing_and_shows_weights_only_beside_grades(call, course, essay, penalised):
    def items():
        reply = call("gradereport_user_get_grade_items", courseid=course.id, userid=penalised.author_id)
        return reply["usergrades"][0]["gradeitems"]

    work, reviewing = course.columns_of(essay)
    reviewing.weight = 0
    assert (items()[0]["graderaw"], "weightraw" in items()[0]) == (None, False)
    assert items()[-1]["grademax"] == sum(column.maximum for column in course.columns) - 20
    essay.switch_phase(course, Phase.CLOSED)
    assert [(each["graderaw"], each["weightraw"]) for each in items()[:1]] == [(32, 1)]
    assert (items()[1]["weightraw"], items()[2]["status"], items()[-1]["graderaw"]) == (0, "novalue", 32)
    work.edit(penalised.author_id, 50)
    essay.switch_phase(course, Phase.CLOSED)
    assert (items()[0]["graderaw"], items()[0]["gradeisoverridden"]) == (50, True)


def test_work_that_a_test_removes_is_gone(call, course, essay, penalised):
    assert "assessments" in call(REVIEWS, submissionid=penalised.id)
    course.remove(essay)
    assert call(REVIEWS, submissionid=penalised.id)["errorcode"] == "invalidrecordunknown"


def test_a_hook_steps_in_half_way_through_a_batch(site, client, essay):
    site.traffic.before(EVALUATE, lambda call: ("Busy", 503), after=1, times=1)
    fields = {"wstoken": site.token, "wsfunction": "tool_mobile_call_external_functions", "moodlewsrestformat": "json"}
    for place, work in enumerate(essay.submissions[:2]):
        fields[f"requests[{place}][function]"] = EVALUATE
        fields[f"requests[{place}][arguments]"] = json.dumps({"submissionid": work.id, "gradeover": 8})
    assert client.post(REST, data=fields).status_code == 503
    assert [work.override for work in essay.submissions[:2]] == [10, None]
    assert client.post(REST, data=fields).status_code == 200
    assert (len(site.traffic.requests), site.traffic.count(EVALUATE)) == (2, 4)
