"""A teacher edits a grade after our last look, while Canvas's job is still waiting."""

import pytest
from sqlalchemy import select, update

from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.core.roster import store_roster
from lti_tool.lms.canvas import client
from lti_tool.lms.canvas.queued_grades import QueuedGrade
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.canvas.sheets import EXCUSED, REMOVED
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


@pytest.mark.parametrize("older_canvas", [False, True])
def test_a_grade_that_was_removed_before_our_look_does_not_come_back(
    sheet, canvas, essay, book, plain, enter, older_canvas
):
    canvas.terms(essay.id).reuses_emptied_versions = older_canvas
    enter(plain[0], 11)
    enter(plain[0], None)
    sheet().write({str(plain[0]): 50})
    assert book.points(plain[0]) == 40


def test_a_grade_that_is_removed_while_ours_waits_is_removed_again(sheet, canvas, book, plain, enter):
    sheet().write({str(plain[0]): 50})
    while_waiting(canvas, lambda: enter(plain[0], None))
    assert sheet().write({str(plain[0]): 75}) == {str(plain[0]): REMOVED}
    assert book.points(plain[0]) is None


def test_an_edit_that_the_teacher_removes_during_an_undo_stays_removed(sheet, canvas, book, plain, enter):
    sheet().write({str(plain[0]): 50})
    while_waiting(canvas, lambda: enter(plain[0], 11) or enter(plain[0], None))
    sheet().write({str(plain[0]): None})
    assert book.points(plain[0]) is None


@pytest.mark.parametrize("again", [None, 50, 75], ids=["not sent again", "sent again", "another grade sent"])
def test_an_edit_is_put_back_when_canvas_never_acknowledged_our_request(sheet, canvas, book, plain, enter, again):
    students = [str(each) for each in plain[:2]]
    canvas.job_wait, canvas.traffic.lost_replies["update_grades"] = 10**6, ("", 504)
    with pytest.raises(LmsUnavailable):
        sheet().write(dict.fromkeys(students, 50))
    assert sheet().read(students) == dict.fromkeys(students)

    def edit_and_run_the_queue():
        enter(plain[0], 11)
        (job,) = canvas.jobs.values()
        job.wait = canvas.job_wait = 0

    if again:
        while_waiting(canvas, edit_and_run_the_queue)
        sheet().write(dict.fromkeys(students, again))
    else:
        edit_and_run_the_queue()
        sheet().read(students)
    assert [book.points(each) for each in plain[:2]] == [11, 0.8 * (again or 50)]
    assert db.scalars(select(QueuedGrade)).all() == []


def test_an_undo_that_never_arrived_brings_nothing_back_and_is_forgotten(sheet, canvas, book, plain, enter):
    students = [str(each) for each in plain[:2]]
    sheet().write(dict.fromkeys(students, 50))
    canvas.traffic.before("update_grades", lambda call: ("", 504), times=1)
    with pytest.raises(LmsUnavailable):
        sheet().write(dict.fromkeys(students))
    enter(plain[0], 11), enter(plain[0], None)
    assert list(sheet().read(students).values()) == [None, 50]
    db.execute(update(QueuedGrade).values(sent_at=QueuedGrade.sent_at - 25 * 3600))
    db.commit()
    assert list(sheet().read(students).values()) == [None, 50]
    assert db.scalars(select(QueuedGrade)).all() == []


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


def test_an_edit_in_our_column_is_put_back_when_the_reply_to_our_score_is_lost(look, canvas, course, essay, plain):
    reviews, activity = look(essay)
    sheet, column = reviews.column_sheet(reviews.column(activity)), our_column(course)
    ours = Assignment(column.id, column.label, column, canvas.terms(column.id))
    canvas.traffic.before("score", lambda call: ours.grade(plain[0], 11, course.teacher.id))
    canvas.traffic.lost_replies["score"] = "", 504
    with pytest.raises(LmsError):
        sheet.write({str(plain[0]): 50})
    sheet.read([str(plain[0])])
    assert column.points(plain[0]) == 11
