from datetime import timedelta

import pytest
from sqlalchemy import update

from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.features.grades import jobs
from lti_tool.features.grades.models import Grading
from lti_tool.jobs.models import Job
from sample_lms.school.gradebook import course_total
from sample_lms.school.peer_work import Phase
from support.grading import Desk, notices
from support.installation import run_jobs
from support.sample_lms import text_of


def delete_and_restore(desk, school, course, essay):
    own = course.columns_of(essay)
    course.remove(essay)
    desk.refresh()
    assert "has lost its activity" in notices()
    for record in (essay, *own, *essay.submissions, *(each for work in essay.submissions for each in work.reviews)):
        record.id = school.new_id()
    for column in own:
        column.activity_id = essay.id
    course.activities.append(essay)
    course.columns += own


def test_a_restored_activity_keeps_its_column_and_marks(desk, column, school, course, essay):
    student = course.students[0]
    desk.mark(student, 72.5)
    desk.publish("column")
    before = desk.grades()
    delete_and_restore(desk, school, course, essay)
    desk.refresh()
    restored = Desk(desk.visitor, essay)
    restored.post("/column")
    restored.publish("column")
    assert restored.grades() == before
    assert course_total(course.columns, student.id) == pytest.approx((72.5, 80))
    assert "lost its activity" not in notices()


def test_a_replacement_takes_no_grades_while_the_old_column_counts(desk, column, school, course, essay):
    desk.publish("column")
    delete_and_restore(desk, school, course, essay)
    for review in (each for work in essay.submissions for each in work.reviews if each.scores):
        review.scores = [1 for _ in essay.criteria]
    desk.refresh()
    replacement = Desk(desk.visitor, essay)
    replacement.post("/column")
    assert "An earlier column" in replacement.text("/publish/column")
    assert column.label in text_of(desk.visitor.get("grades/"))
    column.weight = 0
    desk.refresh()
    assert "An earlier column" not in replacement.text("/publish/column")
    assert "lost its activity" not in notices()


@pytest.mark.parametrize("how", ["undone", "deleted"])
def test_work_that_no_longer_counts_is_reported_with_the_steps(desk, column, course, essay, how):
    desk.publish("column")
    assert "course total" not in notices()
    if how == "undone":
        desk.undo()
    else:
        course.columns.remove(column)
        desk.refresh()
    assert "not count this work" in notices()
    assert "untick the box under Weights" in desk.text()
    course.columns_of(essay)[0].weight = 1
    desk.refresh()
    assert "course total" not in notices()


@pytest.mark.parametrize(("unopened_days", "noticed_days"), [(2, 2), (300, 8)])
def test_counting_twice_is_noticed_with_nobody_looking_and_can_be_accepted(
    desk, column, course, essay, unopened_days, noticed_days
):
    desk.publish("column")
    essay.switch_phase(course, Phase.CLOSED)
    course.columns_of(essay)[0].weight = 1
    earlier = now() - timedelta(days=noticed_days)
    db.execute(update(Course).values(last_launch_at=now() - timedelta(days=unopened_days)))
    db.execute(update(Job).values(created_at=earlier))
    db.execute(update(Grading).values(pulled_at=earlier))
    jobs.schedule()
    run_jobs()
    assert "counts this work twice" in notices()
    desk.post("/counting", miscount="twice")
    desk.refresh()
    assert "course total" not in notices()
