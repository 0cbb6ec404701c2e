from contextlib import ExitStack
from functools import cache
from types import SimpleNamespace

import pytest
from flask import Blueprint, render_template_string
from jwcrypto.jwk import JWK
from sqlalchemy import select

from lti_tool.app.features import FEATURES
from lti_tool.app.web import create_app
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.core.roster import Access
from lti_tool.lti import platform_keys, tool_keys
from lti_tool.web.access import for_staff, for_students
from lti_tool.web.feature import Card, Feature
from support.browser import serving
from support.lti_platform import ScriptedPlatform, launch
from support.lti_platform_services import Services

PAGE = """{% extends "base.html" %}
{% block head %}<script type="module" src="/static/lti-frame.js"></script>{% endblock %}{% block content %}
<h1>{{ request.endpoint }} for {{ me.name }} in {{ course.title }}</h1>{% endblock %}"""


def feature(name, student_title):
    blueprint = Blueprint(name, __name__)
    blueprint.add_url_rule("/", "index", for_staff(Right.GRADE)(lambda: render_template_string(PAGE)))
    blueprint.add_url_rule("/mine", "mine", for_students(lambda: render_template_string(PAGE)))
    return Feature(
        name.title(),
        f"About {name}.",
        blueprint,
        (Right.GRADE,),
        card=lambda course, person: Card("Ready"),
        on_launch=lambda course, person: None,
        schedule=lambda: None,
        student_title=student_title,
    )


@cache
def nth_key(number):
    return JWK.generate(kty="RSA", size=2048)


@pytest.fixture
def app(installation, monkeypatch):
    """The tool with three plain features, and an LMS that lets all staff grade."""
    real = FEATURES[:]
    FEATURES[:] = feature("essays", "My essays"), feature("drills", "My drills"), feature("surveys", None)
    lms = SimpleNamespace(access=lambda user: Access(frozenset({Right.GRADE}), frozenset()))
    monkeypatch.setattr("lti_tool.lms.staff.connect", lambda course: lms)
    monkeypatch.setattr(platform_keys, "_entries", {})
    # Making an RSA key for each test would take most of the time.
    keys = map(nth_key, range(10))
    monkeypatch.setattr(tool_keys, "JWK", SimpleNamespace(generate=lambda **options: next(keys)))
    app = create_app()
    app.testing = True
    yield app
    FEATURES[:] = real


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture
def start_lms(app):
    def start():
        lms = ScriptedPlatform(lambda: app.test_client().get("/lti/jwks").json)
        lms.services = Services(lms)
        lms.url = lms.issuer = f"http://127.0.0.1:{servers.enter_context(serving(lms.app))}"
        return lms

    with ExitStack() as servers:
        yield start


@pytest.fixture
def lms(start_lms):
    lms = start_lms()
    lms.register()
    return lms


@pytest.fixture
def canvas(start_lms):
    lms = start_lms()
    lms.become_canvas()
    lms.register(deployments=())
    return lms


@pytest.fixture
def launched(client):
    """Launch from an LMS, and return the course as a job would load it."""

    def launched(lms, changes=None, login=None):
        assert launch(client, lms, changes, login).status_code == 303
        return db.scalars(select(Course).order_by(Course.id.desc())).first()

    return launched
