"""The sample Canvas as the tests' stand-in.

    def test_something(course, canvas, launch):
        teacher = consent(launch(course.teacher, lms=canvas))
        run_jobs()

`sample_lms.canvas.site` and `.records` list what a test can set.
"""

from contextlib import ExitStack
from itertools import count

import pytest
import requests

from support.sample_lms import document


def school_with_large_ids(students, **parts):
    """Its ids are past the range that a float holds exactly."""
    from sample_lms.school.records import School
    from sample_lms.synthetic.course import add_course

    school = School(_ids=count(1234 * 10**13 + 101))
    add_course(school, students, **parts)
    return school


@pytest.fixture
def start_canvas():
    """Starts a sample Canvas for a school. It is not connected to the tool."""
    from sample_lms.canvas.app import running_canvas

    with ExitStack() as stack:
        yield lambda school: stack.enter_context(running_canvas(school))


@pytest.fixture
def canvas(school, start_canvas, connect_lms):
    """A sample Canvas on loopback, registered in the installation with both its keys."""
    canvas = start_canvas(school)
    connect_lms(canvas)
    return canvas


def press_connect(visitor):
    """The tool's answer to its button: a redirect to Canvas, or a page that says why not."""
    (address,) = document(visitor.get()).xpath("//a[@id='consent']/@href")
    return visitor.app.test_client().get(address)


def answer_consent(visitor, answer="authorize"):
    """Press the tool's button, then Canvas's ("authorize" or "deny"). Returns the tool's page in that tab."""
    reply = requests.post(press_connect(visitor).location, {answer: "1"}, allow_redirects=False, timeout=30)
    assert reply.is_redirect, reply.text
    return visitor.app.test_client().get(reply.headers["Location"])


def consent(visitor):
    """Whoever opened the tool last lets it use their Canvas account."""
    page = answer_consent(visitor)
    assert page.status_code == 200, page.text
    return visitor
