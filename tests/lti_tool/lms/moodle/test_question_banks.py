from dataclasses import replace

import pytest

from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.lms_errors import LmsNotFound
from lti_tool.lms.connect import connect
from sample_lms.school.quizzes import Quiz


@pytest.fixture
def lms(with_plugin, course, launch):
    return connect(db.get(Course, launch(course.teacher).course_id))


def test_a_category_is_read_with_its_keys(lms, course):
    quiz = course.all(Quiz)[0]
    source = next(each for each in lms.question_banks.sources().sources if each.title.endswith(quiz.title))
    bank = lms.question_banks.read([source.id, source.id])
    asked = {question.text for slot in quiz.slots for question in slot if question.choices}
    assert {each.text for each in bank.questions} == asked
    assert {each.category for each in bank.questions} == {(quiz.title,)}
    assert len(bank.questions) + bank.left_out.total() == source.count
    with pytest.raises(LmsNotFound):
        lms.question_banks.read(["7"])


def test_namesakes_stay_apart_whichever_is_read_first(lms, course):
    first, second = course.all(Quiz)[:2]
    first.title = second.title = "Week 1"
    second.slots = [[replace(first.slots[0][0], text="Only in the second?")]]

    def read(quiz):
        return {each.category for each in lms.question_banks.read([str(quiz.module_id)]).questions}

    assert (read(second), read(first)) == ({("Week 1 (2)",)}, {("Week 1",)})


def test_all_that_a_locked_quiz_can_draw_is_known(lms, course):
    quiz = next(each for each in course.all(Quiz) if any(len(slot) > 1 for slot in each.slots))
    details = next(each for each in lms.quizzes.quizzes() if each.id == str(quiz.id))
    essays = {question.text for slot in quiz.slots for question in slot if not question.choices}
    previewed = {each.key for each in lms.quizzes.preview(details) if each.text not in essays}
    quiz.password = "secret"
    listed = lms.question_banks.exam_questions()
    assert listed.complete
    assert set() < previewed < set(listed.keys[details.id])


def test_without_the_capability_the_teacher_is_told_why(lms, moodle):
    moodle.capabilities.remove("local/courselens:readquestions")
    assert "local/courselens:readquestions" in lms.question_banks.sources().unavailable[0]
    assert lms.question_banks.exam_questions() is None
