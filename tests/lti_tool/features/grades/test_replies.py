import pytest

from sample_lms.school.peer_work import Phase
from support.installation import run_jobs
from support.sample_lms import text_of


@pytest.fixture
def ask(desk, launch, course):
    def ask(message="Part two\nwas missed."):
        visitor = launch(course.students[0])
        run_jobs()
        return visitor.post(f"grades/mine/{desk.path.split('/')[1]}/recheck", message=message)

    return ask


@pytest.fixture
def closed(desk, course, essay):
    desk.publish()
    essay.switch_phase(course, Phase.CLOSED)
    desk.refresh()


def test_one_action_replies_marks_and_sends_that_grade_alone(desk, column, ask, launch, course):
    student = course.students[0]
    desk.publish("column")
    before = {each.id: column.points(each.id) for each in course.students}
    ask()
    desk.submit(student, "answer", points=71.5, reply="You are right.\r\nSorry.")

    assert {each.id: column.points(each.id) for each in course.students} == before | {student.id: 71.5}
    visitor = launch(student)
    run_jobs()
    assert "You are right.\nSorry." in visitor.get("grades/mine").text
    assert "have 2 left" in text_of(visitor.get("grades/mine"))


def test_a_grade_that_cannot_be_sent_is_said_and_stays_on_the_home_page(desk, closed, ask, course):
    ask()
    assert "not sent yet" in text_of(desk.submit(course.students[0], "answer", points=71.5, reply="Raised."))
    assert "still holds the earlier grade" in desk.text(desk.work(course.students[0]))
    home = text_of(desk.visitor.get(""))
    assert "for you to look at" in home and "1 new or changed grade" in home


def test_nothing_closes_a_request_but_a_reply_to_it(desk, closed, ask, course):
    student = course.students[0]
    ask()
    first = desk.form(student, "answer").fields["recheck"]
    desk.mark(student, 60)
    assert "Write a reply" in text_of(desk.submit(student, "answer", points=70, reply=" \n"))
    assert "must be a number" in text_of(desk.submit(student, "answer", points=700, reply="Raised."))
    assert float(desk.grades()[student.id]["grade"]) == 60

    desk.submit(student, "answer", reply="It stays.")
    ask("And part three?")
    assert "answered in the meantime" in text_of(desk.submit(student, "answer", reply="Late.", recheck=first))
    assert "Read the request" in desk.text(show="waiting")


def test_the_student_is_told_of_the_limit(desk, closed, ask, course):
    for _ in range(3):
        ask()
        desk.submit(course.students[0], "answer", reply="It stays.")
    assert "You have asked 3 times" in ask().text


def test_a_student_sees_the_interval_only_if_the_teacher_says_so(desk, closed, launch, course):
    student = launch(course.students[0])
    run_jobs()
    assert "You can ask 3 times" in text_of(student.get("grades/mine"))
    assert "would probably be" not in student.get("grades/mine").text
    desk.visitor.post("grades/settings/students", shows_intervals="on")
    assert "would probably be" in student.get("grades/mine").text


def test_after_a_reply_the_screen_leads_to_the_next_request(desk, closed, ask, launch, course):
    ask()
    other = launch(course.students[1])
    run_jobs()
    other.post(f"grades/mine/{desk.path.split('/')[1]}/recheck", message="Mine too.")
    desk.submit(course.students[0], "answer", reply="It stays.")
    assert "Next request" in desk.text(desk.work(course.students[0]))
