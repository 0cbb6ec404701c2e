"""Puts the sample Moodle's application together."""

from importlib.resources import files

from flask import Flask, render_template, request
from werkzeug.exceptions import HTTPException, NotFound

from lti_tool.demo.lti import KeysUnreachable
from lti_tool.demo.moodle import core, grade_report, launching, lti_services, pages, registering, rest  # noqa: F401
from lti_tool.demo.moodle.api import module_of
from lti_tool.demo.moodle.modules import feedback, material, quiz, workshop
from lti_tool.demo.moodle.site import SampleMoodle
from lti_tool.demo.school.peer_work import Phase
from lti_tool.demo.traffic import Call

# Importing a module declares its web-service functions, as it does for `core` and `grade_report`.
MODULES = (launching.MODULE, workshop.MODULE, quiz.MODULE, feedback.MODULE, *material.MODULES)


def create_app(moodle: SampleMoodle) -> Flask:
    templates = files("templates") / "demo"
    app = Flask("sample_moodle", template_folder=str(templates), static_folder=str(templates / "static"))
    app.config.update(MAX_FORM_MEMORY_SIZE=None)
    app.extensions.update(moodle=moodle, modules=MODULES)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(school=moodle.school, module_of=module_of, Phase=Phase)
    own = (pages.blueprint, rest.blueprint, registering.blueprint, lti_services.blueprint)
    for blueprint in (*own, *(module.blueprint for module in MODULES if module.blueprint)):
        app.register_blueprint(blueprint)

    @app.before_request
    def announce() -> None:
        # The REST endpoint announces the function in its place.
        if request.endpoint not in (None, "static", "rest.server"):
            arguments = {
                **(request.view_args or {}),
                **request.values.to_dict(),
                **(request.get_json(silent=True) or {}),
            }
            moodle.traffic.announce(Call(str(request.endpoint).rpartition(".")[2], arguments))

    @app.errorhandler(HTTPException)
    def error_page(error: HTTPException) -> tuple[str, int]:
        return render_template("error.html", error=error), error.code or 500

    @app.errorhandler(KeysUnreachable)
    def keys_unreachable(error: KeysUnreachable) -> tuple[str, int]:
        return error_page(NotFound("Exception - fix_jwks_alg(): Argument #1 ($jwks) must be of type array, null given"))

    return app
