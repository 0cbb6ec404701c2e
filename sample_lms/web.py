"""What the web applications of the sample Moodle and the sample Canvas have in common."""

from collections.abc import Callable, Collection
from importlib.resources import files
from typing import Any

from flask import Flask, Response, abort, render_template, request
from werkzeug.exceptions import HTTPException

from sample_lms.lti import Launch, LtiPlatform, Post, ProtocolError
from sample_lms.school.records import School
from sample_lms.traffic import ReceivedCall, Traffic


def sample_app(product: str, school: School, traffic: Traffic, unannounced: Collection[str] = ()) -> Flask:
    templates = files("sample_lms") / "templates"
    app = Flask(f"sample_{product.lower()}", template_folder=str(templates), static_folder=str(templates / "static"))
    app.config.update(MAX_FORM_MEMORY_SIZE=None)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(school=school, product=product)
    app.register_error_handler(HTTPException, error_page)

    @app.before_request
    def announce() -> None:
        if request.endpoint not in (None, "static", *unannounced):
            arguments = {
                **(request.view_args or {}),
                **request.values.to_dict(),
                **(request.get_json(silent=True) or {}),
            }
            traffic.announce(ReceivedCall(str(request.endpoint).rpartition(".")[2], arguments))

    @app.after_request
    def lose_reply(response: Response) -> Response:
        substitute = traffic.lost_replies.pop(str(request.endpoint).rpartition(".")[2], None)
        return response if substitute is None else app.make_response(substitute)

    return app


def error_page(error: HTTPException) -> tuple[str, int]:
    return render_template("error.html", error=error), error.code or 500


def id_token_post(platform: LtiPlatform, claims_of: Callable[[Launch], dict[str, Any]], seconds: int) -> Post:
    """The answer to this request, a tool's request for authentication."""
    asked = request.values
    try:
        launch = platform.authorise(asked)
    except ProtocolError as error:
        abort(400, f"The tool's authentication request was refused: {error}.")
    token = platform.sign({"nonce": asked["nonce"], **claims_of(launch)}, seconds)
    return Post(asked["redirect_uri"], {"id_token": token, "state": asked.get("state", "")})


def typed_points(maximum: float) -> float | None:
    """The form's `points`, or None if it was left empty."""
    if not request.form["points"]:
        return None
    points = request.form.get("points", type=float)
    if points is None or not 0 <= points <= maximum:
        abort(400, f"The grade must be a number from 0 to {maximum:g}.")
    return points
