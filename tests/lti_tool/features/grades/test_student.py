import pytest

from lti_tool.core.wording import number
from sample_lms.school.peer_work import Phase
from sample_lms.school.records import STUDENT
from sample_lms.synthetic import peer_work as cases
from support.installation import run_jobs
from support.sample_lms import text_of


@pytest.fixture
def student(launch, course, desk):
    visitor = launch(course.students[0])
    run_jobs()
    return visitor


def page(visitor):
    return text_of(visitor.get("grades/mine"))


def release(desk, course):
    desk.publish()
    desk.assignment.switch_phase(course, Phase.CLOSED)
    desk.refresh()


def test_a_staged_grade_is_unseen_until_the_lms_releases_it(desk, student, course):
    desk.publish()
    assert "out of" not in page(student)
    assert student.post(f"grades/mine/{desk.path.split('/')[1]}/recheck", message="Why?").status_code == 404

    release(desk, course)
    text = page(student)
    assert f"{number(desk.overrides()[course.students[0].id], 2)} out of 80" in text
    assert "Weighted average" in text
    assert not any(other.name in text for other in course.students[1:])


def test_the_explanation_is_that_of_the_grade_that_was_sent(desk, student, course):
    release(desk, course)
    before = page(student)
    desk.mark(course.students[1], 3)
    desk.mark(course.students[0], 3)
    assert page(student) == before


@pytest.mark.parametrize("hide", ["grade", "activity"])
def test_what_the_lms_hides_is_hidden(desk, student, course, essay, hide):
    release(desk, course)
    course.columns_of(essay)[0].hidden = hide == "grade"
    essay.visible = hide != "activity"
    desk.refresh()
    assert "out of" not in page(student)
    assert (essay.title in page(student)) == (hide != "activity")


def test_a_column_shows_the_grade_but_not_reviews_that_the_lms_still_withholds(desk, column, student, course):
    desk.publish("column")
    assert f"{number(column.points(course.students[0].id), 2)} out of 80" in page(student)
    assert "Correction" not in page(student)
    column.hidden = True
    desk.refresh()
    assert "out of" not in page(student)


def test_a_grade_that_we_did_not_send_is_not_claimed(desk, launch, course):
    release(desk, course)
    penalised, unadjusted = (launch(course.students[case]) for case in (cases.PENALISED, cases.WITH_ONE_REVIEW))
    run_jobs()
    assert "Your teacher set this grade" in page(penalised)
    assert "It has not been adjusted" in page(unadjusted)


def test_a_recheck_lands_in_the_teachers_queue_and_is_answered(desk, student, course):
    release(desk, course)
    path = f"grades/mine/{desk.path.split('/')[1]}/recheck"
    assert student.post(path, message="x" * 2001).status_code == 400
    student.post(path, message="<i>Part two</i> was missed.")
    student.post(path, message="Again")

    assert "a request for a re-check is waiting" in text_of(desk.visitor.get(""))
    assert f"{course.students[0].name} Asked for a re-check" in desk.text()
    assert "<i>Part two</i> was missed." in desk.text(desk.work(course.students[0]))

    desk.post(f"{desk.work(course.students[0])}/answer", reply="It was counted.")
    assert "It was counted." in page(student)
    assert "request for a re-check" not in text_of(desk.visitor.get(""))


def test_a_student_reaches_no_teachers_page(desk, student, course):
    for path in ("grades/", "grades/reviewers", desk.path, f"{desk.path}/grades.csv", f"{desk.path}/history"):
        assert student.get(path).status_code == 403
    assert student.post(f"{desk.path}{desk.work(course.students[0])}/mark", points=80).status_code == 403


def test_a_grade_hidden_since_the_last_pull_is_not_shown_for_a_moment(desk, column, launch, course):
    desk.publish("column")
    column.hidden = True
    student = launch(course.students[0])
    assert "out of" not in page(student)
    run_jobs()
    assert "No grade has been released" in page(student)

    column.hidden = False
    student = launch(course.students[0])
    run_jobs()
    assert "out of 80" in page(student)


def test_a_student_arrives_at_their_grades_or_else_at_practice(student, launch, school, course):
    assert student.get().request.path.endswith("/grades/mine")
    newcomer = launch(course.enrol(school.add_user("New", "Comer"), STUDENT).user)
    assert newcomer.get().request.path.endswith("/practice/mine")
