import pytest

from sample_lms.school.quizzes import Quiz
from support.installation import run_jobs
from support.player import Player
from support.question_bank import gift, set_categories, upload


@pytest.fixture
def takers():
    return 0


@pytest.fixture
def class_size():
    return 12


@pytest.fixture
def bank():
    return {
        "Stacks": {f"stack {n}": f"Stack question {n}? {{=yes#Well done ~no#Think of plates}}" for n in range(3)},
        "Queues": {f"queue {n}": f"Queue question {n}?" for n in range(3)},
    }


@pytest.fixture
def editor(course, launch, bank):
    """The teacher of a course with no quiz, who has opened the bank but for the category Exam."""
    course.activities = [each for each in course.activities if not isinstance(each, Quiz)]
    teacher = launch(course.teacher)
    upload(teacher, gift(**bank, Exam={"secret": "Is this on the exam?"}))
    set_categories(teacher, "open", *bank)
    run_jobs()
    return teacher


@pytest.fixture
def player(editor, launch, student):
    visitor = launch(student)
    run_jobs()
    return Player(visitor)
