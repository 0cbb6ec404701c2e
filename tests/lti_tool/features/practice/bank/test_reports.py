import pytest

from lti_tool.core.database import db
from lti_tool.features.practice.bank.records import Complaint
from lti_tool.features.practice.bank.reports import COUNTED_REPORTS, report_question
from lti_tool.features.practice.course_data import CourseData
from support.installation import on_both_databases, run_jobs
from support.question_bank import answer, decide, gift, hosted, offered, person_id, upload
from support.sample_lms import text_of
from support.undo import undo_of


@pytest.fixture
def questions():
    return {f"q{number}": f"Is {number} on the stack?" for number in range(COUNTED_REPORTS + 2)}


@pytest.fixture
def report(editor):
    def report(user, name, complaint=Complaint.WRONG_KEY, answers=True):
        if answers:
            answer(editor, user, name)
        question = hosted(name)
        report_question(person_id(editor, user), question.id, complaint, "It is <b>no</b>.")
        db.commit()

    return report


@on_both_databases
def test_one_report_tells_the_teacher_and_two_withhold_until_they_decide(editor, report, course):
    first, second, third, *_ = course.students
    report(first, "q0")
    report(first, "q0")
    report(second, "q0", answers=False)
    report(third, "q0", Complaint.UNCLEAR)
    assert "q0" in offered(editor)
    assert "1 question is reported or in doubt" in text_of(editor.get())
    assert "It is <b>no</b>." in text_of(editor.get(f"practice/bank/questions/{hosted('q0').id}"))
    report(second, "q0")
    assert "q0" not in offered(editor)

    undo = undo_of(editor, decide(editor, "keep", "q0"))
    assert "reported" not in text_of(editor.get())
    undo()
    assert "3 reports" in text_of(editor.get("practice/bank/questions", show="check"))
    assert "q0" not in offered(editor)
    decide(editor, "keep", "q0")
    report(first, "q0")
    report(second, "q0")
    assert "q0" in offered(editor)


def test_two_friends_cannot_withhold_a_bank(editor, report, course, questions):
    for name in questions:
        for friend in course.students[:2]:
            report(friend, name)
    assert len(offered(editor)) == len(questions) - COUNTED_REPORTS


def test_a_key_that_the_class_misses_is_withheld_and_its_marks_stop_counting_once_corrected(editor, course, questions):
    for user in course.students:
        for name in questions:
            answer(editor, user, name, *(("no", 0) if name == "q0" else ("yes", 1)))
    run_jobs()
    assert "q0" not in offered(editor)
    assert "The results suggest" in text_of(editor.get("practice/bank/questions", show="check"))

    upload(editor, gift(Stacks=questions | {"q0": questions["q0"] + " {~yes =no}"}))
    decide(editor, "confirm", "q0")
    run_jobs()
    assert "q0" in offered(editor)
    assert set(CourseData(editor.course_id).course().tries.score) == {1}
