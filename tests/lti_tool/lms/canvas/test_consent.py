import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
import requests
from sqlalchemy import select, text

from lti_tool.app.absences import look_for_absent_teachers
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.lms_errors import LmsError
from lti_tool.core.notices import Notice
from lti_tool.core.platforms import Platform
from lti_tool.core.rights import Right
from lti_tool.features.grades import jobs
from lti_tool.jobs.models import Job
from lti_tool.lms.canvas.scopes import OPTIONAL, Api
from lti_tool.lms.connect import checks, connect
from sample_lms.synthetic.course import sample_school
from support.installation import run_jobs
from support.sample_canvas import answer_consent, consent, press_connect
from support.sample_lms import text_of


def rights_of(user):
    db.remove()
    return set(db.scalars(select(Person).filter_by(lms_id=str(user.id))).one().rights)


def test_nothing_is_pulled_before_consent_and_everything_after(launch, course):
    teacher = launch(course.teacher)
    assert "consent" not in launch(course.students[0]).get().text
    assert db.scalars(select(Job)).all() == []
    assert rights_of(course.teacher) == set(Right) - {Right.ALL_GROUPS}

    consent(teacher := launch(course.teacher))
    assert rights_of(course.teacher) == set(Right)
    assert {"grades.pull", "practice.pull", "comments.pull", "concepts.pull"} <= set(db.scalars(select(Job.kind)))
    assert teacher.get("connection").json == {"connected": True}


def test_tokens_are_encrypted_and_disconnecting_revokes_them(teacher, canvas, lms):
    stored = repr(db.execute(text("SELECT * FROM grants")).all())
    assert canvas.tokens[0].refresh not in stored and canvas.tokens[0].access not in stored
    assert "Connect to Canvas" in teacher.post("disconnect").text
    assert canvas.tokens == []
    with pytest.raises(LmsError, match="not connected"):
        lms().roster()


def test_a_consent_link_is_good_once_and_only_as_it_was_made(app, launch, course):
    address = press_connect(launch(course.teacher)).location
    first, second = (requests.post(address, allow_redirects=False, timeout=30).headers["Location"] for _ in "12")
    assert app.test_client().get(first.replace("state=", "state=x")).status_code == 400
    assert app.test_client().get(first).status_code == 200
    assert "used up" in app.test_client().get(second).text


def test_each_refused_consent_is_explained_and_leaves_no_token(launch, course, canvas):
    assert "Only a teacher" in answer_consent(launch(course.assistant)).text
    teacher = launch(course.teacher)
    assert "did not authorise" in answer_consent(teacher, "deny").text
    canvas.section_limited.add(course.teacher.id)
    assert "every section" in answer_consent(teacher).text
    canvas.signed_in = course.students[0]
    assert "someone else" in answer_consent(teacher).text
    canvas.api_key.scopes.remove(Api.RUBRIC.scope)
    assert "doctor --needs canvas" in press_connect(teacher).text
    assert canvas.tokens == []


def test_workers_that_meet_an_expired_token_together_renew_it_once(teacher, canvas):
    canvas.tokens[0].expires_at, together = 0, Barrier(3)
    canvas.traffic.before("token", lambda call: time.sleep(0.3))
    before = canvas.traffic.count("token")

    def work(_):
        try:
            together.wait()
            return len(connect(db.get_one(Course, teacher.course_id)).roster())
        finally:
            db.remove()

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(work, range(3)))) == 1
    assert canvas.traffic.count("token") == before + 1


@pytest.mark.parametrize("cause", ["revoked", "scope removed", "limited to a section"])
def test_a_lapse_pauses_automatic_work_and_tells_the_teacher(teacher, canvas, course, lms, cause):
    {
        "revoked": canvas.tokens.clear,
        "scope removed": canvas.api_key.scopes.pop,
        "limited to a section": lambda: canvas.section_limited.add(course.teacher.id),
    }[cause]()
    with pytest.raises(LmsError, match="not connected"):
        lms().roster()
    jobs.watch.enqueue_where_due([teacher.course_id], timedelta())
    assert "grades.watch" not in db.scalars(select(Job.kind)).all()
    page = teacher.get().text
    assert "Automatic work is paused" in page and "Connect to Canvas" in page


@pytest.mark.parametrize(("days", "resumes"), [(1, True), (8, False)])
def test_a_consent_outlives_its_teachers_passing_absence(teacher, canvas, course, lms, clock, days, resumes):
    def is_paused_after_a_look():
        look_for_absent_teachers()
        run_jobs(allow_failure=True)
        return db.get_one(Course, teacher.course_id).paused

    canvas.section_limited.add(course.teacher.id)
    with pytest.raises(LmsError, match="not connected"):
        lms().roster()
    assert is_paused_after_a_look()
    canvas.section_limited.clear()
    clock.move(days=days)
    assert is_paused_after_a_look() != resumes
    assert bool(canvas.tokens) == resumes
    assert ("consent" in db.scalars(select(Notice.key)).all()) != resumes


def test_consenting_again_resumes_what_had_failed(teacher, canvas, launch, course, essay):
    canvas.tokens.clear()
    run_jobs(allow_failure=True)
    teacher = consent(launch(course.teacher))
    run_jobs()
    assert essay.title in teacher.get("grades/").text
    assert not db.get_one(Course, teacher.course_id).paused
    assert "consent" not in db.scalars(select(Notice.key)).all()


def test_a_wrong_secret_does_not_cost_the_teacher_their_consent(canvas, lms):
    canvas.tokens[0].expires_at, right, canvas.api_key.secret = 0, canvas.api_key.secret, "changed"
    with pytest.raises(LmsError, match="platform api-key"):
        lms().roster()
    canvas.api_key.secret = right
    assert lms().roster()


def test_a_second_school_with_the_same_ids_has_no_share_in_the_consent(teacher, start_canvas, connect_lms, launch):
    other = start_canvas(sample_school(12))
    other.school.new_id()
    connect_lms(other)
    stranger = launch(other.school.courses[0].teacher, lms=other)
    assert stranger.course_id != teacher.course_id
    assert stranger.get("connection").json == {"connected": False}


def test_rights_follow_the_enrolment(teacher, launch, course, canvas):
    launch(course.assistant)
    assert rights_of(course.assistant) == {Right.GRADE, Right.SURVEYS, Right.QUIZZES, Right.HIDDEN}
    canvas.section_limited.clear()
    launch(course.assistant)
    assert Right.ALL_GROUPS in rights_of(course.assistant)
    db.scalars(select(Platform)).one().role_rights = {"TaEnrollment": ["quizzes"]}
    db.commit()
    launch(course.assistant)
    assert rights_of(course.assistant) == {Right.QUIZZES, Right.ALL_GROUPS}


def test_doctor_names_each_fault_of_the_key(teacher, canvas, course):
    def faults():
        found = checks(db.scalars(select(Platform)).one(), str(course.id))
        return [check.subject for check in found if not check.passed]

    assert faults() == []
    canvas.api_key.allow_includes = False
    assert faults() == ["Allow Include Parameters"]
    canvas.api_key.secret = "changed"
    assert faults() == ["API developer key"]


def test_a_designer_sees_no_student_data_and_an_observer_nothing(teacher, launch, school, course):
    for role, rights in (("designer", {Right.EDIT, Right.HIDDEN, Right.ALL_GROUPS}), ("observer", set())):
        course.enrol(user := school.add_user("Sample", role), role)
        assert launch(user).get("grades/").status_code == 403
        assert rights_of(user) == rights


def test_a_custom_role_has_no_rights_until_it_is_named(lms, canvas, course):
    def enrolment(user, role):
        common = {"type": "TeacherEnrollment", "enrollment_state": "active", "course_section_id": 1}
        return {"id": user.id, "user_id": user.id, "role": role, **common}

    staff = [enrolment(course.teacher, "Convenor"), enrolment(course.assistant, "Guest")]
    canvas.traffic.before("enrollments", lambda call: staff)
    assert lms().access(str(course.teacher.id)).rights == set(Right)
    assert lms().access(str(course.assistant.id)).rights == set()


def doctor_faults(course):
    found = checks(db.scalars(select(Platform)).one(), str(course.id))
    return {check.subject: check.optional for check in found if not check.passed}


@pytest.mark.parametrize(
    "lacking",
    [
        {Api.NEW_QUIZZES, Api.NEW_QUIZ_ITEMS, Api.ORDER_NEW_QUIZ_REPORT},
        {Api.GRADE_HISTORY, Api.ASSIGNMENT_GROUPS},
        OPTIONAL,
    ],
    ids=["self-hosted", "a key from 0.1.0", "old and self-hosted"],
)
def test_a_key_without_optional_scopes_connects_and_doctor_names_them(launch, course, canvas, lacking):
    canvas.api_key.scopes -= {api.scope for api in lacking}
    lms = connect(db.get_one(Course, consent(launch(course.teacher)).course_id))
    assert canvas.tokens[0].scopes == canvas.api_key.scopes
    assert lms.quizzes.quizzes() and lms.peer_reviews.activities()
    assert doctor_faults(course) == {api.scope: True for api in lacking}


def test_an_older_consent_outlives_a_call_that_needs_a_newer_scope(teacher, lms, canvas, course):
    canvas.tokens[0].scopes -= {Api.GRADE_HISTORY.scope}
    assert doctor_faults(course) == {Api.GRADE_HISTORY.scope: True}
    assert lms().roster()


def test_missing_permissions_are_named_on_connecting_and_stop_only_what_needs_them(launch, course, canvas):
    allowed, taken = canvas.permissions[course.enrolments[course.teacher.id].role], {"manage_rubrics", "manage_content"}
    allowed -= taken
    teacher = consent(launch(course.teacher))
    labels = ["Rubrics - add / edit / delete", "Manage Course Content - edit"]
    assert all(label in text_of(teacher.get()) for label in labels)
    assert list(doctor_faults(course)) == labels
    lms = connect(db.get_one(Course, teacher.course_id))
    assert {bool(quiz.unchecked_restriction) for quiz in lms.quizzes.quizzes()} == {True}

    allowed |= taken
    connect(db.get_one(Course, teacher.course_id)).roster()
    assert labels[0] not in text_of(teacher.get())
