"""A roster that is empty or short, for a moment or for good."""

from datetime import timedelta

import pytest
from sqlalchemy import select, update

from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.lms.consent import Grant
from sample_lms.synthetic.course import sample_school
from support.installation import run_jobs
from support.sample_canvas import consent
from support.sample_lms import text_of


@pytest.fixture
def school():
    return sample_school(12, [])


@pytest.fixture(autouse=True)
def only_practice(monkeypatch):
    from lti_tool.features.practice.feature import FEATURE

    monkeypatch.setattr("lti_tool.app.launch.FEATURES", [FEATURE])


@pytest.fixture(params=["moodle", "canvas"])
def teacher(request, launch, course):
    visitor = launch(course.teacher, lms=request.getfixturevalue(request.param))
    if request.param == "canvas":
        consent(visitor)
    run_jobs()
    return visitor


def pull(teacher):
    from lti_tool.features.practice import jobs

    jobs.pull.enqueue(teacher.course_id)
    run_jobs(allow_failure=True)


def people():
    return db.execute(select(Person.active, Person.role, Person.rights, Person.email).order_by(Person.id)).all()


def test_a_passing_short_or_empty_roster_changes_nobody(teacher, course):
    before, consents, everyone = people(), db.scalars(select(Grant.refresh_token)).all(), course.enrolments
    course.enrolments = {user.id: everyone[user.id] for user in (course.teacher, *course.students[:3])}
    pull(teacher)
    assert people() == before
    if consents:
        teacher.lms.traffic.before(None, lambda call: [] if "enrollments" in call.name else None)
    else:
        course.enrolments = {}
    pull(teacher)
    assert people() == before
    course.enrolments = everyone
    teacher.lms.traffic.hooks.clear()
    assert teacher.get("practice/").status_code == 200
    assert db.scalars(select(Grant.refresh_token)).all() == consents


def test_one_leaver_is_believed_at_once_and_many_after_an_hour_with_a_notice(teacher, course):
    def active():
        return sum(each.active for each in people())

    before, everyone = active(), dict(course.enrolments)
    del course.enrolments[course.students[0].id]
    pull(teacher)
    assert active() == before - 1
    for student in course.students[:6]:
        del course.enrolments[student.id]
    pull(teacher)
    assert active() == before - 1

    db.execute(update(Course).values(roster_short_since=now() - timedelta(minutes=61)))
    for _ in range(2):
        pull(teacher)
    assert active() == before - 7
    assert "many students have been missing" in text_of(teacher.get())
    course.enrolments = everyone
    pull(teacher)
    assert active() == before
    assert "many students have been missing" not in text_of(teacher.get())
