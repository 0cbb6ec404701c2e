"""The sample LMS as the tests' stand-in, and a person inside the tool.

    def test_something(course, essay, moodle, launch):
        teacher = launch(course.teacher)
        run_jobs()
        assert essay.title in teacher.get("grades/").text

Edit `course` and its activities at any time. `moodle.traffic` counts calls and injects faults.
"""

from contextlib import ExitStack
from functools import cache
from urllib.parse import urljoin

import lxml.html
import pytest
import requests


@pytest.fixture
def class_size():
    """Override or parametrize this for a larger class."""
    return 16


@pytest.fixture
def school(class_size):
    from sample_lms.synthetic.course import sample_school

    return sample_school(class_size)


@pytest.fixture
def course(school):
    return school.courses[0]


def peer_assignment(course, form):
    from sample_lms.school.peer_work import PeerAssignment

    return next(each for each in course.all(PeerAssignment) if each.form == form)


@pytest.fixture
def essay(course):
    """Accumulative, in the evaluation phase, with self-assessments and the teacher's work."""
    return peer_assignment(course, "accumulative")


@pytest.fixture
def rubric(course):
    """In the assessment phase, with separate groups."""
    return peer_assignment(course, "rubric")


@pytest.fixture
def start_moodle():
    """Starts a sample Moodle for a school. It is not connected to the tool."""
    from sample_lms.moodle.running import running_moodle

    with ExitStack() as stack:
        yield lambda school: stack.enter_context(running_moodle(school))


@cache
def _tool_key():
    from jwcrypto.jwk import JWK

    return JWK.generate(kty="RSA", size=2048)


@pytest.fixture
def connect_lms(app):
    """Registers a sample Moodle or Canvas in the installation, and returns its Platform."""
    from lti_tool.core.database import db, now
    from lti_tool.lti.tool_keys import ToolKey
    from sample_lms.moodle.site import SampleMoodle
    from sample_lms.tool_setup import connect_canvas, connect_moodle

    # Making a key takes longer than most tests do.
    private, public = _tool_key().export_to_pem(private_key=True, password=None), _tool_key().export_to_pem()
    db.merge(ToolKey(number=1, private_pem=private.decode(), public_pem=public.decode(), signs_from=now()))
    db.commit()

    def connect(lms):
        lms.lti.fetch_keys = lambda url: app.test_client().get(url).json
        return connect_moodle(lms) if isinstance(lms, SampleMoodle) else connect_canvas(lms)

    return connect


@pytest.fixture
def moodle(school, start_moodle, connect_lms):
    """A sample Moodle on loopback, registered in the installation."""
    moodle = start_moodle(school)
    connect_lms(moodle)
    return moodle


@pytest.fixture
def with_plugin(moodle):
    """The same Moodle with the optional plugin, and with no confirmation about surveys. Ask for it first."""
    from sqlalchemy import update

    from lti_tool.core.database import db
    from lti_tool.core.platforms import Platform

    moodle.install_plugin()
    db.execute(update(Platform).values(surveys_confirmed_at=None))
    db.commit()
    return moodle


@pytest.fixture
def launch(app, moodle):
    """Opens the tool from a course (by default the user's first) through the real OIDC flow."""

    def launch(user, course=None, link=None, lms=moodle):
        course = course or next(each for each in lms.school.courses if user.id in each.enrolments)
        visitor = Visitor(app, lms)
        visitor.arrive(lms.launch_address(course, user, link))
        assert visitor.home, f"The launch failed: {visitor.landing.text}"
        return visitor

    return launch


def text_of(response):
    """What the page says, without the masthead."""
    return " ".join(document(response).get_element_by_id("main").text_content().split())


def document(response):
    """A response's page, to search with `xpath`, `forms` or `text_content`."""
    return lxml.html.fromstring(response.text)


class Visitor:
    """One browser, between a sample LMS and the tool's test client."""

    def __init__(self, app, lms):
        self.app, self.lms, self.client = app, lms, app.test_client()
        self.home = self.landing = None

    def arrive(self, url, fields=None):
        """Open an address on either side, then follow redirects and the forms that send themselves."""
        for _ in range(12):
            response = self._send(url, fields)
            if "Location" in response.headers:
                url, fields = urljoin(url, response.headers["Location"]), None
            elif 'id="onward"' in response.text:
                form = document(response).forms[0]
                url, fields = form.action, dict(form.fields)
            else:
                break
        root, inside, rest = url.partition("/courses/")
        self.home = f"{root}{inside}{rest.partition('/')[0]}/" if inside else None
        self.landing = response
        return response

    def _send(self, url, fields):
        method = "GET" if fields is None else "POST"
        if url.startswith(f"{self.lms.url}/"):
            return requests.request(method, url, data=fields, allow_redirects=False, timeout=30)
        return self.client.open(url, method=method, data=fields)

    @property
    def course_id(self):
        """The course's id in the tool's database."""
        return int(self.home.split("/")[-2])

    def get(self, path="", /, **query):
        """`path` is relative to the course's home, unless it starts with a slash."""
        return self.client.get(urljoin(self.home, path), query_string=query or None, follow_redirects=True)

    def post(self, path, /, **fields):
        """A list makes a repeated field, and `(BytesIO, name)` an upload."""
        fields.setdefault("csrf_token", self._csrf_token())
        return self.client.post(urljoin(self.home, path), data=fields, follow_redirects=True)

    def _csrf_token(self):
        from flask import session
        from flask_wtf.csrf import generate_csrf

        cookie = self.client.get_cookie("courselens", path=f"/courses/{self.course_id}/")
        with self.app.test_request_context(self.home, headers={"Cookie": f"{cookie.key}={cookie.value}"}):
            token = generate_csrf()
            self.app.session_interface.save_session(self.app, session._get_current_object(), self.app.response_class())
        return token
