import pytest

from sample_lms.school.quizzes import Quiz
from support.question_bank import gift, set_categories, upload


@pytest.fixture
def takers():
    return 0


@pytest.fixture
def no_quizzes(course):
    course.activities = [each for each in course.activities if not isinstance(each, Quiz)]


@pytest.fixture
def questions():
    return {"one": "Is a stack last in, first out?", "two": "Is a queue first in, first out?", "three": "Is pop quick?"}


@pytest.fixture
def editor(no_quizzes, teacher, questions):
    """The teacher of a course with no quiz, who has opened the category Stacks and not the category Exam."""
    upload(teacher, gift(Stacks=questions, Exam={"secret": "Is this on the exam?"}))
    set_categories(teacher, "open", "Stacks")
    return teacher
