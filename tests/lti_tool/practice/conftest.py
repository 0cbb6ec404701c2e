import pytest

from lti_tool.demo.synthetic.course import sample_school
from lti_tool.demo.synthetic.quizzes import add_quizzes
from lti_tool.practice.feature import FEATURE
from support.installation import run_jobs
from support.practice import quiz_named


@pytest.fixture(autouse=True)
def only_practice_jobs(monkeypatch):
    monkeypatch.setattr("lti_tool.web.arrival.FEATURES", [FEATURE])


@pytest.fixture
def class_size():
    return 12


@pytest.fixture
def school(class_size):
    """Quizzes and nothing else, so the course has no concept map."""
    return sample_school(class_size, [add_quizzes])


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
