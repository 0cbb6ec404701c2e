import pytest

from lti_tool.features.grades.feature import FEATURE
from support.grading import Desk, our_column


@pytest.fixture(autouse=True)
def only_grades_at_a_launch(monkeypatch):
    """The other features' jobs would take a quarter of each test's time."""
    monkeypatch.setattr("lti_tool.app.launch.FEATURES", [FEATURE])


@pytest.fixture
def desk(launch, course, essay):
    return Desk(launch(course.teacher), essay)


@pytest.fixture
def column(desk, course, essay):
    """Our gradebook column, with the course total set to count it in place of the activity's."""
    course.columns_of(essay)[0].weight = 0
    desk.post("/column")
    desk.post("/column", counts_once="yes")
    return our_column(course)
