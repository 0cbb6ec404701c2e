"""The two addresses that Moodle's plugin calls, server to server, while its administrator connects it."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from engines.errors import UserError
from engines.messages import _
from lti_tool.lms.presets import plugin_handover
from lti_tool.web.access import public

blueprint = Blueprint("plugin", __name__, url_prefix="/lti/plugin")

_MAX_BYTES = 10_000


@blueprint.before_request
def limit_size() -> None:
    request.max_content_length = _MAX_BYTES


@blueprint.errorhandler(UserError)
def refusal(error: UserError) -> ResponseReturnValue:
    return {"refusal": str(error)}, 400


@blueprint.errorhandler(ValidationError)
def malformed(error: ValidationError) -> ResponseReturnValue:
    advice = _("It did not understand the plugin. Install the one from “courselens platform moodle-plugin”.")
    return refusal(UserError(advice))


@blueprint.post("/offer")
@public
def offer() -> ResponseReturnValue:
    return plugin_handover.offer(plugin_handover.Enquiry.model_validate_json(request.get_data()))


@blueprint.post("/connect")
@public
def connect() -> ResponseReturnValue:
    return {"platform": plugin_handover.accept(plugin_handover.Handover.model_validate_json(request.get_data())).id}
