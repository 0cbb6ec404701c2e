import pytest
from sqlalchemy import update

from lti_tool.core import notices
from lti_tool.core.database import db, now
from lti_tool.core.rights import Right
from sample_lms.school.records import ASSISTANT, TEACHER
from sample_lms.synthetic.course import sample_school
from support.sample_canvas import consent

HELD = "Three grades are held."


@pytest.fixture
def school(monkeypatch):
    monkeypatch.setattr("lti_tool.app.launch.FEATURES", [])
    return sample_school(12, [])


def raise_notice(visitor, text=HELD):
    notices.put(visitor.course_id, "held", Right.PUBLISH, text, "grades/")


def retry_now():
    db.execute(update(notices.Notice).where(notices.Notice.mail_at.is_not(None)).values(mail_at=now()))


def test_a_notice_is_mailed_once_to_those_with_its_right_even_if_the_server_was_down(inbox, launch, course):
    course.title = "Algebra\r\nBcc: someone@example.edu"
    launch(course.assistant)
    teacher = launch(course.teacher)
    raise_notice(teacher)
    inbox.refusing = True
    assert inbox.collect() == {}

    inbox.refusing = False
    retry_now()
    assert HELD in inbox.collect()[course.teacher.email]
    (message,) = inbox
    assert message["Bcc"] is None
    raise_notice(teacher, "Two grades are held.")
    retry_now()
    assert inbox.collect() == {}


@pytest.mark.parametrize("name", ["moodle", "canvas"])
def test_nobody_is_mailed_on_rights_that_they_have_lost(inbox, launch, school, course, request, name):
    lms = request.getfixturevalue(name)
    teacher = launch(course.teacher, lms=lms)
    if name == "canvas":
        consent(teacher)
    left, suspended, demoted = (course.enrol(school.add_user("A", "Teacher"), TEACHER) for _ in range(3))
    for each in (left, suspended, demoted):
        launch(each.user, lms=lms)
    del course.enrolments[left.user.id]
    suspended.suspended, demoted.role = True, ASSISTANT
    raise_notice(teacher)
    assert list(inbox.collect()) == [course.teacher.email]


def test_while_the_lms_is_down_the_mail_says_only_that_something_waits(inbox, launch, course, moodle):
    raise_notice(launch(course.teacher))
    moodle.traffic.before(None, lambda call: ("", 500))
    text = inbox.collect()[course.teacher.email]
    assert "Something needs you" in text
    assert HELD not in text


def test_a_moment_without_rights_only_delays_the_mail(inbox, launch, course):
    raise_notice(launch(course.teacher))
    enrolments, course.enrolments = course.enrolments, {}
    assert inbox.collect() == {}
    course.enrolments = enrolments
    retry_now()
    assert HELD in inbox.collect()[course.teacher.email]
