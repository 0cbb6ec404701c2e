"""Puts the sample Canvas's application together, and serves it on loopback."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Flask, request

# Importing a module declares its REST endpoints.
from sample_lms.canvas import (  # noqa: F401
    api,
    assignments,
    discussions,
    files,
    launches,
    lti_services,
    new_quizzes,
    oauth,
    pages,
    people,
    question_banks,
    registration,
    reports,
    student_forms,
)
from sample_lms.canvas.site import SampleCanvas
from sample_lms.lti import KeysUnreachable
from sample_lms.school.records import School
from sample_lms.server import address, listen, serving
from sample_lms.web import sample_app


def create_app(canvas: SampleCanvas) -> Flask:
    app = sample_app("Canvas", canvas.school, canvas.traffic)
    app.extensions.update(canvas=canvas)
    app.jinja_env.globals.update(canvas=canvas)
    for module in (api, files, launches, lti_services, oauth, pages, registration):
        app.register_blueprint(module.blueprint)
    app.register_blueprint(student_forms.quizzes)
    app.register_blueprint(student_forms.surveys)
    app.register_blueprint(student_forms.forums)

    @app.before_request
    def receive() -> None:
        if not request.user_agent.string:
            api.fail(403, "A User-Agent header is required.")
        with canvas.lock:
            canvas.adopt_courses()

    @app.errorhandler(KeysUnreachable)
    def keys_unreachable(error: KeysUnreachable) -> tuple[dict[str, str], int]:
        return {"error": "invalid_request", "error_description": "JWS signature invalid."}, 400

    return app


@contextmanager
def running_canvas(school: School) -> Iterator[SampleCanvas]:
    with listen() as listener:
        canvas = SampleCanvas(school, address(listener))
        with serving(create_app(canvas), listener):
            yield canvas
