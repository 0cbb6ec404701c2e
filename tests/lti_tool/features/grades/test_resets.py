"""A reset, and the passing absences that look like one."""

import pytest
from sqlalchemy import select

from lti_tool.core.database import db
from lti_tool.features.grades.models import Grading, StoredReview
from support.grading import Desk, believe_short_rosters, notices, switch_on


def test_after_a_reset_publishing_erases_nothing_and_the_next_cohort_takes_over_the_column(desk, column, school, essay):
    desk.publish("column")
    before, work = {key: mark.points for key, mark in column.marks.items()}, essay.submissions
    essay.submissions = []
    desk.refresh()
    desk.publish("column")
    assert {key: mark.points for key, mark in column.marks.items()} == before

    for each in work:
        each.id, each.override = school.new_id(), None
    essay.submissions = work
    desk.refresh()
    assert "Override" not in {row["status"] for row in Desk(desk.visitor, essay).grades().values()}
    assert "lost its activity" not in notices()


@pytest.mark.parametrize("listed", [[slice(0)], [slice(1, 4), slice(9, 14)]], ids=["empty", "shrunken"])
def test_a_faulty_roster_is_no_reset(desk, course, listed):
    desk.mark(course.students[0], 10)
    switch_on(desk)
    before, everyone, students = desk.grades(), course.enrolments, course.students
    for part in listed:
        course.enrolments = {each.id: everyone[each.id] for each in [everyone[min(everyone)].user, *students[part]]}
        believe_short_rosters()
        desk.refresh()
    course.enrolments = everyone
    desk.refresh()
    assert db.scalar(select(Grading.automatic))
    assert "reset" not in notices()
    assert desk.grades()[students[0].id] == before[students[0].id]


@pytest.mark.parametrize("missing", ["student", "submission", "review"])
def test_an_exclusion_and_a_mark_outlive_a_passing_absence(desk, course, essay, missing):
    student = course.students[0]
    work = essay.submission_of(student.id)
    review_id = db.scalar(select(StoredReview.id).filter_by(lms_id=str(work.reviews[0].id)))
    desk.post(f"{desk.work(student)}/reviews/{review_id}", excluded="yes")
    desk.mark(student, 50)
    before = desk.grades()
    whole = dict(course.enrolments), list(essay.submissions), list(work.reviews)
    {
        "student": lambda: course.enrolments.pop(student.id),
        "submission": lambda: essay.submissions.remove(work),
        "review": lambda: work.reviews.pop(0),
    }[missing]()
    desk.refresh()
    assert missing != "review" or "Left out" not in desk.text(desk.work(student))
    course.enrolments, essay.submissions, work.reviews = whole
    desk.refresh()
    assert desk.grades() == before
    assert "Left out" in desk.text(desk.work(student))
