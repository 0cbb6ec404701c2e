import pytest

from lti_tool.features.practice.feature import FEATURE
from sample_lms.school.quizzes import Quiz
from sample_lms.synthetic.course import sample_school
from sample_lms.synthetic.quizzes import add_quizzes
from support.installation import run_jobs
from support.practice import quiz_named


@pytest.fixture(autouse=True)
def only_practice(monkeypatch):
    for module in ("web", "launch", "home"):
        monkeypatch.setattr(f"lti_tool.app.{module}.FEATURES", [FEATURE])


@pytest.fixture
def class_size():
    return 12


@pytest.fixture
def takers():
    """How many students keep their attempts. Reading them is most of a test's time."""
    return 2


@pytest.fixture
def school(class_size, takers):
    """Quizzes and nothing else, so the course has no concept map."""
    school = sample_school(class_size, [add_quizzes])
    (course,) = school.courses
    kept = {student.id for student in course.students[:takers]}
    for quiz in course.all(Quiz):
        quiz.attempts = [attempt for attempt in quiz.attempts if attempt.user_id in kept]
    return school


@pytest.fixture
def student(course):
    return course.students[0]


@pytest.fixture
def loops(course):
    return quiz_named(course, "loops")


@pytest.fixture
def exam(course):
    return quiz_named(course, "Final exam")


@pytest.fixture
def teacher(launch, course):
    visitor = launch(course.teacher)
    run_jobs()
    return visitor


@pytest.fixture
def widget(launch):
    """Launches as a student, lets the jobs run, and returns their widget."""

    def widget(student):
        visitor = launch(student)
        run_jobs()
        return visitor.get("practice/mine")

    return widget
