"""Rights and enrolments that change during a visit, and an LMS that can't be asked about them."""

from datetime import timedelta

import pytest
from flask import Response
from sqlalchemy import update

from lti_tool.core.courses import Person
from lti_tool.core.database import db, now
from lti_tool.core.rights import Right
from lti_tool.web.access import current_person, for_staff
from sample_lms.school.records import ASSISTANT, STUDENT, TEACHER
from sample_lms.synthetic.course import sample_school
from support.sample_canvas import consent
from support.sample_lms import text_of

CHANGES = {
    "unenrolled": lambda course, user: course.enrolments.pop(user.id),
    "suspended": lambda course, user: setattr(course.enrolments[user.id], "suspended", True),
    "demoted": lambda course, user: course.enrol(user, STUDENT),
}
SETTINGS = {"method": "auto", "target": "61"}


@pytest.fixture
def school():
    return sample_school(12, [])


@pytest.fixture
def app(app):
    """With a route whose author gave no thought to any of this."""
    view = for_staff(Right.GRADE)(lambda: Response(" ".join(current_person().rights), mimetype="text/plain"))
    app.add_url_rule("/courses/<int:course_id>/new.txt", "new", view)
    return app


@pytest.fixture(params=["moodle", "canvas"])
def lms(request, launch, course):
    lms = request.getfixturevalue(request.param)
    if request.param == "canvas":
        consent(launch(course.teacher, lms=lms))
    return lms


@pytest.fixture
def colleague(school, course):
    return course.enrol(school.add_user("Second", "Teacher"), TEACHER).user


def last_checked(minutes):
    moment = now() - timedelta(minutes=minutes)
    db.execute(update(Person).values(rights_checked_at=moment, enrolment_checked_at=moment))
    db.commit()


def take_down(lms):
    lms.traffic.before(None, lambda call: ("", 500))


def test_a_teacher_who_has_lost_their_rights_can_neither_write_nor_export_nor_soon_read(lms, launch, course, colleague):
    teacher = launch(colleague, lms=lms)
    actions = (
        lambda: teacher.post("practice/settings", **SETTINGS),
        lambda: teacher.get("practice/mastery.csv"),
        lambda: teacher.get("new.txt"),
        lambda: last_checked(4) or teacher.get("practice/settings"),
    )
    for name, change in CHANGES.items():
        for place, action in enumerate(actions):
            course.enrol(colleague, TEACHER)
            assert teacher.get("practice/settings").status_code == 200
            change(course, colleague)
            assert action().status_code == 403, (name, place)


def test_an_export_is_made_again_with_the_rights_that_are_left(lms, launch, course, colleague):
    teacher = launch(colleague, lms=lms)
    assert "publish" in teacher.get("new.txt").text
    course.enrol(colleague, ASSISTANT)
    exported = teacher.get("new.txt").text
    assert "grade" in exported
    assert "publish" not in exported


def test_while_the_lms_is_down_nothing_is_written_or_exported_and_reading_has_a_grace(lms, launch, colleague):
    teacher = launch(colleague, lms=lms)
    take_down(lms)
    for refused in (teacher.post("practice/settings", **SETTINGS), teacher.get("practice/mastery.csv")):
        assert refused.status_code == 503
        assert "Your access could not be checked" in text_of(refused)
        assert "Content-Disposition" not in refused.headers
    last_checked(29)
    calls = len(lms.traffic.calls)
    assert 'value="70"' in teacher.get("practice/settings").text
    assert len(lms.traffic.calls) == calls
    last_checked(31)
    assert teacher.get("practice/settings").status_code == 503

    lms.traffic.hooks.clear()
    teacher.post("practice/settings", **SETTINGS)
    assert 'value="61"' in teacher.get("practice/settings").text


@pytest.mark.parametrize("change", ["unenrolled", "demoted"])
def test_the_teacher_who_connected_canvas_loses_their_rights_with_their_consent(canvas, launch, course, change):
    user = course.teacher
    teacher = consent(launch(user, lms=canvas))
    CHANGES[change](course, user)
    assert teacher.get("practice/mastery.csv").status_code == 403


def test_a_class_shares_one_check_which_ends_the_visits_of_those_who_left(lms, launch, course):
    users = course.students[:4]
    unenrolled, suspended, *staying = [launch(user, lms=lms) for user in users]
    CHANGES["unenrolled"](course, users[0])
    CHANGES["suspended"](course, users[1])
    last_checked(4)
    assert unenrolled.get("practice/mine").status_code == 401
    calls = len(lms.traffic.calls)
    assert suspended.get("practice/mine").status_code == 401
    for student in staying:
        assert student.post("practice/mine/reset").status_code == 200
    assert len(lms.traffic.calls) == calls


def test_neither_an_empty_class_list_nor_an_outage_ends_a_students_visit(moodle, launch, course):
    student = launch(course.students[0])
    enrolments, course.enrolments = course.enrolments, {}
    last_checked(4)
    assert student.get("practice/mine").status_code == 200
    course.enrolments = enrolments
    take_down(moodle)
    assert student.post("practice/mine/reset").status_code == 503
    last_checked(31)
    assert student.get("practice/mine").status_code == 503
    moodle.traffic.hooks.clear()
    assert student.get("practice/mine").status_code == 200
