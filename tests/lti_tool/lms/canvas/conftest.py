import pytest

from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.lms.canvas import client
from lti_tool.lms.connect import connect
from support.sample_canvas import consent


@pytest.fixture
def class_size():
    return 12


@pytest.fixture
def moodle(canvas):
    """What `launch` opens by default."""
    return canvas


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(client, "THROTTLE_PAUSES", (0, 0, 0))


@pytest.fixture
def teacher(launch, course):
    return consent(launch(course.teacher))


@pytest.fixture
def lms(teacher):
    """Makes a new connection, as each job does."""
    return lambda: connect(db.get_one(Course, teacher.course_id))


@pytest.fixture
def look(lms):
    """The peer reviews of a new connection, and an assignment as they describe it."""

    def look(assignment):
        reviews = lms().peer_reviews
        return reviews, next(each for each in reviews.activities() if each.id == str(assignment.id))

    return look


@pytest.fixture
def sheet(look, essay):
    def sheet():
        reviews, activity = look(essay)
        return reviews.activity_sheet(activity)

    return sheet


@pytest.fixture
def book(course, essay):
    return course.columns_of(essay)[0]


@pytest.fixture
def plain(essay):
    """Students with ungraded, well-reviewed work."""
    ordinary = (each for each in essay.submissions if each.override is None)
    return [each.author_id for each in ordinary if sum(bool(r.scores and r.weight) for r in each.reviews) >= 3]
