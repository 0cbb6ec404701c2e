"""A teacher edits a grade after our last look, while Canvas's job is still waiting."""

import pytest
from sqlalchemy import select

from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.lms_errors import LmsUnavailable
from lti_tool.core.roster import store_roster
from lti_tool.lms.canvas import client
from lti_tool.lms.canvas.queued_grades import QueuedGrade
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.canvas.sheets import EXCUSED
from sample_lms.canvas.gradebook import Assignment
from support.grading import Desk, last_deliveries, our_column


@pytest.fixture(autouse=True)
def roster(lms, teacher):
    store_roster(db.get_one(Course, teacher.course_id), lms().roster(), set())
    db.commit()


@pytest.fixture
def enter(canvas, course, essay, book):
    """What the teacher does in Canvas's gradebook. They are also the one in whose name we write."""
    assignment = Assignment(essay.id, essay.title, book, canvas.terms(essay.id), essay)
    return lambda student, points=None, excuse=False: assignment.grade(student, points, course.teacher.id, excuse)


def while_waiting(canvas, edit, after=0):
    canvas.traffic.before("update_grades", lambda call: edit(), after=after, times=1)


def test_a_publication_puts_back_a_grade_and_an_excuse(teacher, canvas, essay, book, plain, enter):
    desk, terms = Desk(teacher, essay), canvas.terms(essay.id)
    terms.late_percent, canvas.most_per_page, canvas.repeats_rows = {plain[0]: 10}, 5, True
    while_waiting(canvas, lambda: enter(plain[0], 11) or enter(plain[1], excuse=True))
    desk.publish()
    assert (book.points(plain[0]), book.points(plain[1]), terms.excused) == (11, None, {plain[1]})
    assert sorted(each.outcome for each in last_deliveries().values() if each.outcome != "sent") == ["kept", "refused"]
    desk.undo()
    assert [book.points(each) for each in plain[:3]] == [11, None, None] and terms.excused == {plain[1]}
    assert db.scalars(select(QueuedGrade)).all() == []


@pytest.mark.parametrize("ours", [75, None], ids=["second publication", "undo"])
def test_an_edit_of_our_earlier_grade_is_put_back(sheet, canvas, book, plain, enter, ours):
    sheet().write({str(plain[0]): 50})
    while_waiting(canvas, lambda: enter(plain[0], 11))
    sheet().write({str(plain[0]): ours})
    assert book.points(plain[0]) == pytest.approx(11)


def test_a_second_edit_beats_the_one_that_is_being_put_back(sheet, canvas, book, plain, enter):
    while_waiting(canvas, lambda: enter(plain[0], 11))
    while_waiting(canvas, lambda: enter(plain[0], 12), after=1)
    sheet().write({str(plain[0]): 50})
    assert book.points(plain[0]) == pytest.approx(12)


def test_a_group_gets_its_grade_back_and_a_member_their_excuse(sheet, canvas, essay, book, plain, enter):
    canvas.terms(essay.id).teams = {"Team": plain[:3]}
    while_waiting(canvas, lambda: enter(plain[0], 11) or enter(plain[1], excuse=True))
    assert sheet().write(dict.fromkeys(map(str, plain[:3]), 50)) == {str(plain[1]): EXCUSED}
    assert [book.points(each) for each in plain[:3]] == [11, None, 11]


def test_a_grade_that_was_removed_before_our_look_does_not_come_back(sheet, book, plain, enter):
    enter(plain[0], 11)
    enter(plain[0], None)
    sheet().write({str(plain[0]): 50})
    assert book.points(plain[0]) == 40


def test_a_job_that_outlasts_the_worker_is_checked_at_the_next_pull(
    look, sheet, canvas, essay, book, plain, enter, monkeypatch
):
    canvas.job_wait = 10**6
    with monkeypatch.context() as impatient, pytest.raises(LmsUnavailable):
        impatient.setattr(client, "JOB_SECONDS", 0.05)
        sheet().write(dict.fromkeys(map(str, plain[:3]), 50))
    enter(plain[0], 11)
    enter(plain[1], 12)
    assert sheet().read([str(plain[2])]) == {str(plain[2]): None}
    (job,) = canvas.jobs.values()
    job.wait = canvas.job_wait = 0
    reviews, activity = look(essay)
    enter(plain[1], 13)
    reviews.work(activity, lambda *_: None)
    assert [book.points(each) for each in plain[:3]] == [11, 13, 40]


def test_an_excuse_survives_the_halving_of_a_failed_batch(sheet, canvas, essay, plain, enter):
    target, terms = sheet(), canvas.terms(essay.id)
    terms.grading_type = "pass_fail"
    while_waiting(canvas, lambda: enter(plain[1], excuse=True))
    assert target.write({str(plain[0]): 50, str(plain[1]): 100})[str(plain[1])] == EXCUSED
    assert terms.excused == {plain[1]}


def test_a_consent_without_the_history_still_publishes(sheet, canvas, book, plain):
    canvas.tokens[0].scopes -= {Api.GRADE_HISTORY.scope}
    assert sheet().write({str(plain[0]): 50}) == {}
    assert book.points(plain[0]) == 40 and db.scalars(select(QueuedGrade)).all() == []


@pytest.mark.parametrize("points", [11, None], ids=["grade", "excuse"])
def test_an_edit_just_before_a_score_reaches_our_column_is_put_back(look, canvas, course, essay, plain, points):
    reviews, activity = look(essay)
    sheet, column = reviews.column_sheet(reviews.column(activity)), our_column(course)
    ours = Assignment(column.id, column.label, column, canvas.terms(column.id))
    canvas.traffic.before("score", lambda call: ours.grade(plain[0], points, course.teacher.id, points is None))
    assert sheet.write({str(plain[0]): 50}) == ({} if points else {str(plain[0]): EXCUSED})
    assert (column.points(plain[0]), ours.terms.excused) == (points, set() if points else {plain[0]})
