"""Puts the sample Moodle's application together."""

from flask import Flask
from werkzeug.exceptions import NotFound

from sample_lms.lti import KeysUnreachable
from sample_lms.moodle import core, grade_report, launches, lti_services, pages, plugin, registration, rest  # noqa: F401
from sample_lms.moodle.api import module_of
from sample_lms.moodle.modules import feedback, forum, material, quiz, workshop
from sample_lms.moodle.site import SampleMoodle
from sample_lms.school.peer_work import Phase
from sample_lms.web import error_page, sample_app

# Importing a module declares its web-service functions, as it does for `core` and `grade_report`.
MODULES = (launches.MODULE, workshop.MODULE, quiz.MODULE, feedback.MODULE, forum.MODULE, *material.MODULES)


def create_app(moodle: SampleMoodle) -> Flask:
    # The REST endpoint announces the function in its place.
    app = sample_app("Moodle", moodle.school, moodle.traffic, unannounced=["rest.server"])
    app.extensions.update(moodle=moodle, modules=MODULES)
    app.jinja_env.globals.update(module_of=module_of, Phase=Phase)
    own = (pages.blueprint, rest.blueprint, registration.blueprint, lti_services.blueprint)
    for blueprint in (*own, *(module.blueprint for module in MODULES if module.blueprint)):
        app.register_blueprint(blueprint)

    @app.errorhandler(KeysUnreachable)
    def keys_unreachable(error: KeysUnreachable) -> tuple[str, int]:
        return error_page(NotFound("Exception - fix_jwks_alg(): Argument #1 ($jwks) must be of type array, null given"))

    return app
