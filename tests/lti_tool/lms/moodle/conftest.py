import pytest

from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.lms.connect import connect


@pytest.fixture
def our_course(course, launch):
    """The tool's own record of the sample course."""
    return db.get(Course, launch(course.students[0]).course_id)


@pytest.fixture
def lms(our_course, moodle):
    moodle.traffic.calls.clear()
    return connect(our_course)


@pytest.fixture
def activity_of(our_course):
    def activity_of(workshop):
        return next(each for each in connect(our_course).peer_reviews.activities() if each.id == str(workshop.id))

    return activity_of
