"""The fixtures that other tests rely on, with the real tool behind them."""

import pytest
from flask import request

from engines.progress import silent
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.lms import columns
from lti_tool.lms.connect import connect
from lti_tool.lti import nrps
from lti_tool.web.access import for_members


def test_a_launch_ends_inside_the_course(course, launch):
    teacher = launch(course.teacher)
    assert course.title in teacher.get().text


def test_the_tool_reaches_the_services_with_its_own_key(course, launch):
    known = db.get(Course, launch(course.teacher).course_id)
    student = course.students[0]
    column = columns.ensure_column(known, "adjusted", "essay", "Adjusted", 80)
    assert columns.ColumnSheet(known, column).write({str(student.id): 50}) == {}
    assert course.columns[-1].points(student.id) == 40
    assert len(nrps.members(known)) == len(course.students) + 2


def test_a_visitor_posts_past_the_form_guard_and_nobody_else_does(app, course, launch):
    app.add_url_rule(
        "/courses/<int:course_id>/echo", "echo", for_members(lambda: request.form["word"]), methods=["POST"]
    )
    teacher = launch(course.teacher)
    assert [teacher.post("echo", word=word).text for word in ("one", "two")] == ["one", "two"]
    assert teacher.post("echo", word="three", csrf_token="").status_code == 400


def test_the_tool_pulls_what_the_school_holds(course, essay, launch):
    reviews = connect(db.get(Course, launch(course.teacher).course_id)).peer_reviews
    activity = next(each for each in reviews.activities() if each.title == essay.title)
    pulled = {review.id: review.percent for review in reviews.work(activity, silent).reviews}
    written = [review for work in essay.submissions for review in work.reviews if review.scores]
    assert pulled == pytest.approx({str(review.id): essay.percent(review) for review in written})
