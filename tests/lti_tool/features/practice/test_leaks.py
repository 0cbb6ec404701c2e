"""Nothing reaches a student that the LMS would not show them. The rules themselves are tested with the adapter."""

import time

from sqlalchemy import select, text, update

from lti_tool.core.courses import Person
from lti_tool.core.database import db, now
from lti_tool.core.notices import Notice
from lti_tool.features.practice.models import StudentState
from lti_tool.jobs.freshness import FRESH
from sample_lms.school.quizzes import KeptAttempt
from support.installation import run_jobs
from support.practice import DAY, mark_for_practice, offered_quizzes, offers, progress, quiz_named, sit
from support.sample_lms import text_of


def test_unreleased_results_leave_no_trace_until_they_are_released(teacher, school, student, loops, exam, widget):
    mark_for_practice(teacher, loops, exam)
    pages = []
    for right in (True, False):
        exam.attempts.clear()
        sit(school, exam, student, right)
        pages.append(text_of(widget(student)))
    assert pages[0] == pages[1]
    assert exam.title not in pages[0]

    exam.closes = int(time.time()) - 1
    assert any(line.startswith(exam.title) and "0 of 3 solved" in line for line in progress(widget(student)))


def test_hiding_a_quiz_withdraws_it_from_every_student_before_they_are_read_again(teacher, launch, course, loops):
    mark_for_practice(teacher, loops)
    other = launch(course.students[0])
    run_jobs()
    assert offered_quizzes(other.get("practice/mine")) == [loops.title]
    loops.visible = False
    launch(course.students[1])
    run_jobs()
    assert progress(other.get("practice/mine"))
    assert loops.title not in other.get("practice/mine").text


def test_a_stored_list_stops_at_the_closing_time(teacher, launch, student, loops, monkeypatch):
    loops.closes, loops.marks_after_close = int(time.time()) + 600, False
    mark_for_practice(teacher, loops)
    visitor = launch(student)
    run_jobs()
    assert offered_quizzes(visitor.get("practice/mine")) == [loops.title]
    monkeypatch.setattr(time, "time", lambda: loops.closes + 1)
    assert loops.title not in visitor.get("practice/mine").text


def test_an_old_list_is_withheld_until_it_has_been_read_again(teacher, launch, course, student, loops):
    def age():
        db.execute(update(StudentState).values(read_at=now() - FRESH))
        db.commit()

    mark_for_practice(teacher, loops)
    visitor = launch(student)
    run_jobs()
    age()
    assert "Choosing problems for you" in text_of(visitor.get("practice/mine"))
    run_jobs()
    assert offers(visitor.get("practice/mine"))

    age()
    del course.enrolments[student.id]
    visitor.get("practice/mine")
    run_jobs()
    assert "Your list is not ready" in text_of(visitor.get("practice/mine")), "it is not asked for again and again"


def test_a_quiz_in_which_practice_could_lower_a_grade_is_left_out_and_the_teacher_told(teacher, student, loops, widget):
    mark_for_practice(teacher, loops)
    assert offers(widget(student))
    loops.kept_attempt = KeptAttempt.LAST
    assert offers(widget(student)) == []
    assert "Its grade is the last attempt's" in text_of(teacher.get("practice/quizzes"))
    assert "could cost students marks" in text_of(teacher.get())
    loops.graded = False
    assert offers(widget(student))
    assert "could cost students marks" not in text_of(teacher.get())


def test_a_quiz_that_was_stored_without_its_grading_method_is_not_suggested(teacher, launch, student, loops):
    mark_for_practice(teacher, loops)
    visitor = launch(student)
    run_jobs()
    db.execute(text("UPDATE practice_sources SET details = json_remove(details, '$.grade_risk', '$.grade_note')"))
    db.commit()
    assert offers(visitor.get("practice/mine")) == []


def test_no_notice_counts_the_whole_class(teacher, exam):
    mark_for_practice(teacher, exam)
    texts = db.scalars(select(Notice.text)).all()
    assert "Some students have no problem to try." in texts
    assert not any(map(str.isdigit, "".join(texts)))


def test_the_last_attempt_takes_a_quiz_off_the_list(teacher, school, student, loops, widget):
    loops.max_attempts, loops.graded = 2, False
    mark_for_practice(teacher, loops)
    assert offered_quizzes(widget(student)) == [loops.title]
    sit(school, loops, student, right=False)
    page = widget(student)
    assert offered_quizzes(page) == []
    assert "No practice quiz is open to you" in text_of(page)


def test_a_question_shared_with_another_groups_quiz_does_not_name_that_quiz(teacher, course, student, widget):
    values, test = quiz_named(course, "values"), quiz_named(course, "Mid-term")
    values.restriction = {"op": "&", "c": [{"type": "group", "id": course.groups[1].id}]}
    test.slots = values.slots
    mark_for_practice(teacher, values)
    page = widget(student)
    assert values.title not in page.text
    assert any(line.startswith("Other questions") for line in progress(page))
    assert offered_quizzes(widget(course.students[1])) == [values.title]
    db.execute(update(Person).values(language="zh"))
    db.commit()
    page = teacher.get("practice/")
    assert ("其他题目" in page.text, "Other questions" in text_of(page)) == (True, False)


def test_a_restriction_that_cannot_be_read_needs_the_teachers_confirmation(teacher, course, student, loops, widget):
    mark_for_practice(teacher, loops)
    course.restricted_sections.add(loops.section)
    assert loops.title not in widget(student).text
    assert "Its section is restricted" in text_of(teacher.get("practice/quizzes"))

    mark_for_practice(teacher, loops, vouched=True)
    assert offered_quizzes(widget(student)) == [loops.title]
    loops.restriction = {"op": "&", "c": [{"type": "date", "d": ">=", "t": int(time.time()) + DAY}]}
    assert loops.title not in widget(student).text


def test_the_confirmation_lapses_when_the_restriction_changes(teacher, student, loops, widget):
    loops.restriction = {"op": "&", "c": [{"type": "grouping", "id": 1}]}
    widget(student)
    mark_for_practice(teacher, loops, vouched=True)
    assert offered_quizzes(widget(student)) == [loops.title]
    loops.restriction = {"op": "&", "c": [{"type": "grouping", "id": 2}]}
    assert loops.title not in widget(student).text


def test_a_student_cannot_open_the_teachers_pages(launch, student):
    visitor = launch(student)
    for path in ("", "students", "students/1", "questions", "quizzes", "settings", "mastery.csv"):
        assert visitor.get(f"practice/{path}").status_code == 403
    for path in ("pull", "quizzes", "settings", "uploads", "uploads/1/delete"):
        assert visitor.post(f"practice/{path}").status_code == 403
