import pytest

from support.encoders import vector_cache  # noqa: F401
from support.grading import Desk
from support.sample_canvas import consent


@pytest.fixture(autouse=True)
def model(request):
    request.getfixturevalue("vector_cache")


@pytest.fixture
def class_size():
    return 12


@pytest.fixture
def open_desk(request, launch, course):
    """Opens an activity as the teacher, in Moodle unless Canvas is asked for."""

    def open_desk(activity, lms="moodle"):
        teacher = launch(course.teacher, lms=request.getfixturevalue(lms))
        return Desk(consent(teacher) if lms == "canvas" else teacher, activity)

    return open_desk
