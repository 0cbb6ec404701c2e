import pytest

from lti_tool.core.courses import Course, people_of
from lti_tool.core.database import db
from lti_tool.features.grades.corrections import send_correction
from lti_tool.features.grades.rows import activities_of, rows_of
from sample_lms.school.peer_work import Phase
from support.grading import last_deliveries
from support.installation import run_jobs


def correct(desk, student, actor):
    db.remove()
    people = people_of(db.get_one(Course, desk.visitor.course_id))
    activities = [each for each in activities_of(desk.visitor.course_id) if each.lms_id == str(desk.assignment.id)]
    (row,) = rows_of(activities, student_id=people[str(student.id)].id)
    left_to_do = send_correction(row, people[str(actor.id)])
    db.commit()
    return left_to_do


def test_a_correction_sends_that_grade_alone(desk, column, launch, course):
    first, second = course.students[:2]
    desk.publish("column")
    launch(course.assistant)
    desk.mark(first, 50)
    desk.mark(second, 51)
    assert "a teacher who may edit the gradebook" in correct(desk, first, course.assistant)
    assert correct(desk, first, course.teacher) is None
    assert "being sent just now" in correct(desk, second, course.teacher)
    run_jobs()
    assert set(last_deliveries()) == {first.id}
    assert column.points(first.id) == pytest.approx(50)


def test_in_a_closed_workshop_it_says_what_to_do(desk, course, essay):
    desk.publish()
    essay.switch_phase(course, Phase.CLOSED)
    desk.refresh()
    desk.mark(course.students[0], 50)
    assert "Switch to the evaluation phase" in correct(desk, course.students[0], course.teacher)
