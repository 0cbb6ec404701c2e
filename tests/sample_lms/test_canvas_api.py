"""The sample Canvas, read by a client that was written for the real one."""

import csv
import io
import math

import pytest
import requests
from canvasapi import Canvas, exceptions

from sample_lms.school.material import File, FileResource, Page
from sample_lms.school.quizzes import Quiz
from sample_lms.school.surveys import Survey
from sample_lms.synthetic.course import PARTS
from sample_lms.synthetic.surveys import add_surveys
from support.sample_canvas import school_with_large_ids

pytestmark = pytest.mark.filterwarnings("ignore:Canvas may respond unexpectedly")


@pytest.fixture
def school():
    return school_with_large_ids(16, parts=[*PARTS, add_surveys])


@pytest.fixture
def site(school, start_canvas):
    site = start_canvas(school)
    site.most_per_page = 7
    return site


def client(site, user):
    return Canvas(site.url, site.token_for(user).access)


@pytest.fixture
def remote(site, course):
    return client(site, course.teacher).get_course(course.id)


def titled(course, title):
    return next(each for each in course.activities if each.title.startswith(title))


def grade(remote, activity, grades):
    assignment = remote.get_assignment(activity.id)
    job = assignment.submissions_bulk_update(grade_data={key: {"posted_grade": each} for key, each in grades.items()})
    assert job.workflow_state == "queued"
    return job.query(), {each.user_id: each for each in assignment.get_submissions()}


def students_in(remote):
    return {each.user_id for each in remote.get_enrollments(type=["StudentEnrollment"])}


def test_pages_of_enrolments_add_up_to_the_active_class_without_test_student(remote, course, site):
    assert students_in(remote) == {each.id for each in course.students}
    assert site.traffic.count("enrollments") == 3
    states = {(each.type, each.enrollment_state) for each in remote.get_enrollments(state=["active", "inactive"])}
    assert {("StudentViewEnrollment", "active"), ("StudentEnrollment", "inactive")} <= states


def test_a_section_limited_assistant_sees_one_section(site, course):
    seen = client(site, course.assistant).get_course(course.id)
    assert students_in(seen) == {each.id for each in course.students[::2]}


def test_a_student_can_read_neither_submissions_nor_rubrics(site, course, essay):
    remote = client(site, course.students[0]).get_course(course.id)
    assignment = remote.get_assignment(essay.id)
    with pytest.raises(exceptions.Forbidden):
        list(assignment.get_submissions())
    site.denial_status = 401
    with pytest.raises(exceptions.Unauthorized):
        remote.get_rubric(assignment.rubric_settings["id"])


def assessments(remote, activity):
    rubric_id = remote.get_assignment(activity.id).rubric_settings["id"]
    return remote.get_rubric(rubric_id, include=["assessments", "assignment_associations"], style="full")


def test_assessments_point_at_submissions_and_some_at_none_that_is_listed(remote, course, essay):
    listed = {each.id: each.user_id for each in remote.get_assignment(essay.id).get_submissions()}
    found = assessments(remote, essay).assessments
    work = essay.submission_of(course.students[0].id)
    scores = {each["assessor_id"]: each["score"] for each in found if listed.get(each["artifact_id"]) == work.author_id}
    assert scores == {each.reviewer_id: sum(each.scores) for each in work.reviews if each.scores}
    assert {each["assessment_type"] for each in found} == {"peer_review", "grading", "self_assessment"}
    assert {each["artifact_id"] for each in found} - listed.keys() == {essay.submissions[-1].id}


def test_a_shared_rubric_mixes_assignments_and_sums_a_partial_review(remote, essay, rubric):
    rubric.criteria = essay.criteria
    essay.submissions[0].reviews[0].scores = [7, math.nan]
    shared = assessments(remote, essay)
    assert [each["association_id"] for each in shared.associations] == [essay.id, rubric.id]
    assert len({each["rubric_association_id"] for each in shared.assessments}) == 2
    assert [shared.assessments[0]["score"], *("points" in each for each in shared.assessments[0]["data"])] == [7, 1, 0]


def test_a_team_shares_reviews_and_its_grade(site, remote, course, essay):
    first, second = site.terms(essay.id).teams["Pair"] = [each.id for each in course.students[:2]]
    _, cells = grade(remote, essay, {second: "50%"})
    assert cells[first].score == cells[second].score == 40
    found = assessments(remote, essay).assessments
    copies = [[each["score"] for each in found if each["artifact_id"] == cells[key].id] for key in (first, second)]
    assert copies[0] == copies[1] != []


def test_grading_goes_on_past_an_unknown_user_and_follows_the_policies(site, remote, course, essay):
    late, excused, cleared = (course.students[place].id for place in (0, 1, 3))
    terms = site.terms(essay.id)
    terms.post_manually, terms.late_percent, terms.excused = True, {late: 10}, {excused}
    job, cells = grade(remote, essay, {5: 1, late: 60, excused: 70, cleared: ""})
    assert (job.workflow_state, job.message) == ("failed", "Couldn't find User(s) with API ids '5'")
    assert (cells[late].entered_score, cells[late].score, cells[late].posted_at) == (60, 52, None)
    assert (cells[excused].excused, cells[excused].score, cells[cleared].score) == (False, 70, None)


def test_bank_questions_come_only_with_an_attempt(remote, course):
    quiz = remote.get_quiz(titled(course, "Mid-term test").id)
    assert list(quiz.get_questions()) == []
    submission = remote.get_assignment(quiz.assignment_id).get_submissions(include=["submission_history"])[0]
    (version,) = submission.submission_history
    drawn = quiz.get_questions(quiz_submission_id=version["id"], quiz_submission_attempt=version["attempt"])
    assert [each.id for each in drawn] == [each["question_id"] for each in version["submission_data"]]


def test_an_anonymous_report_has_no_names_but_has_sections_and_times(site, remote, course):
    survey = course.all(Survey)[0]
    quiz, site.job_wait = remote.get_quiz(survey.id), 1
    report = quiz.create_report("student_analysis")
    with pytest.raises(exceptions.Conflict):
        quiz.create_report("student_analysis")
    address = quiz.get_quiz_report(report.id).file["url"]
    assert quiz.create_report("student_analysis").id == report.id
    assert requests.get(address, timeout=30).headers["Content-Type"].startswith("text/html")
    text = requests.get(address, headers={"Authorization": f"Bearer {site.tokens[0].access}"}, timeout=30).content
    header, *rows = csv.reader(io.StringIO(text.decode()))
    assert header[:4] == ["section", "section_id", "section_sis_id", "submitted"]
    assert sorted(row[4] for row in rows) == sorted(each.answers[survey.questions[0].id] for each in survey.responses)


def test_a_new_quiz_is_an_assignment_and_no_classic_quiz(site, remote, course):
    quiz = course.all(Quiz)[0]
    site.terms(quiz.id).quiz_type = "new"
    (new,) = remote.get_new_quizzes()
    assert remote.get_assignment(int(new.id)).is_quiz_lti_assignment
    assert new.title == quiz.title not in [each.title for each in remote.get_quizzes()]


def test_pages_modules_and_files_say_what_is_unpublished(site, remote, course):
    course.activities += [
        Page(id=1, module_id=2, title="Model answers", html="<p>42</p>", visible=False),
        FileResource(id=3, module_id=4, title="Notes", files=[File("notes.txt", b"Loops")]),
    ]
    assert list(remote.get_pages(published=True)) == []
    assert remote.get_page("model-answers").body == "<p>42</p>"
    site.most_module_items = 1
    module = remote.get_modules(include=["items"])[0]
    assert not hasattr(module, "items")
    assert [(each.type, each.published) for each in module.get_module_items()] == [("Page", False), ("File", True)]
    assert remote.get_files()[0].get_contents() == "Loops"


def test_a_scoped_key_limits_calls_and_can_drop_includes(site, course):
    site.api_key.scopes = {"url:GET|/api/v1/courses/:id", "url:GET|/api/v1/courses/:course_id/modules"}
    remote = client(site, course.teacher).get_course(course.id)
    with pytest.raises(exceptions.Unauthorized, match="Insufficient scopes"):
        list(remote.get_pages())
    site.api_key.allow_includes = False
    assert not hasattr(remote.get_modules(include=["items"])[1], "items")
    site.api_key.scopes.pop()
    with pytest.raises(exceptions.InvalidAccessToken):
        list(remote.get_modules())


@pytest.mark.parametrize(("status", "error"), [(403, exceptions.Forbidden), (429, exceptions.RateLimitExceeded)])
def test_throttling_passes(site, remote, essay, status, error):
    site.throttled.append(status)
    with pytest.raises(error, match="Rate Limit Exceeded"):
        remote.get_assignment(essay.id)
    assert remote.get_assignment(essay.id).name == essay.title


def test_ids_are_text_on_request(site, course):
    token = site.token_for(course.teacher).access
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json+canvas-string-ids"}
    row = requests.get(f"{site.url}/api/v1/courses/{course.id}/enrollments", headers=headers, timeout=30).json()[0]
    assert row["user_id"] == row["user"]["id"] == str(course.teacher.id)
