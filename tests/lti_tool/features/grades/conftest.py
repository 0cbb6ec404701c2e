import pytest

from support.grading import Desk, our_column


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
