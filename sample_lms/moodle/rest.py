"""The REST endpoint: form fields in, JSON out, and errors as HTTP 200."""

import json
import re
from collections.abc import Mapping
from typing import Any

from flask import Blueprint, Response, request
from pydantic import BaseModel, ValidationError

from sample_lms.moodle.api import FUNCTIONS, Caller, MoodleError, Reply, function, invalid_parameter, missing_record
from sample_lms.moodle.site import SERVICE_USER, SampleMoodle, site
from sample_lms.traffic import ReceivedCall

blueprint = Blueprint("rest", __name__)

_PLUGIN = "local_courselens_"


def _access_denied() -> MoodleError:
    return MoodleError("accessexception", "Access control exception", "webservice_access_exception")


def functions_of(moodle: SampleMoodle) -> list[str]:
    present = (name for name, (_, series) in FUNCTIONS.items() if moodle.series in series)
    installed = (name for name in present if moodle.has_plugin or not name.startswith(_PLUGIN))
    return [name for name in installed if name not in moodle.missing_functions]


def authenticate(token: str, language: str | None = None) -> Caller:
    moodle = site()
    if token not in moodle.tokens:
        raise MoodleError("invalidtoken", "Invalid token - token not found")
    if token in moodle.expired_tokens:
        # An expired token is deleted at its first use, so the next error is a different one.
        del moodle.tokens[token]
        raise _access_denied()
    if moodle.tokens[token] is SERVICE_USER and "webservice/rest:use" not in moodle.capabilities:
        raise _access_denied()
    return Caller(moodle, moodle.tokens[token], language or "en")


@blueprint.route("/webservice/rest/server.php", methods=["GET", "POST"])
def server() -> Response:
    fields = request.values.to_dict()
    name, token = fields.pop("wsfunction", ""), fields.pop("wstoken", "")
    settings = {key: fields.pop(key) for key in list(fields) if key.startswith("moodlews")}
    arguments = _nested(fields)
    site().traffic.announce(ReceivedCall(name, arguments))
    if not site().web_services_on:
        return Response(status=403)
    try:
        reply = _run(authenticate(token, settings.get("moodlewssettinglang")), name, arguments)
    except MoodleError as error:
        reply = {"exception": error.exception, "errorcode": error.code, "message": str(error)}
    if settings.get("moodlewsrestformat") != "json":
        return Response('<?xml version="1.0" encoding="UTF-8" ?>\n<RESPONSE></RESPONSE>', mimetype="application/xml")
    return Response(json.dumps(reply), mimetype="application/json")


def _nested(fields: Mapping[str, str]) -> dict[str, Any]:
    """Reads `a[0][b]=c` as PHP does."""
    root: dict[str, Any] = {}
    for name, value in fields.items():
        *path, last = re.findall(r"[^\[\]]+", name) or [name]
        branch = root
        for key in path:
            branch = branch.setdefault(key, {})
        branch[last] = value
    return {name: _with_lists(value) for name, value in root.items()}


def _with_lists(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    items = {key: _with_lists(item) for key, item in value.items()}
    return list(items.values()) if all(key.isdigit() for key in items) else items


def _run(caller: Caller, name: str, arguments: Mapping[str, Any]) -> Any:
    handler, series = FUNCTIONS.get(name, (None, ()))
    if handler is None or caller.moodle.series not in series:
        raise missing_record()
    if name in caller.moodle.missing_functions or (name.startswith(_PLUGIN) and not caller.moodle.has_plugin):
        raise _access_denied()
    try:
        return handler(caller, **arguments)
    except ValidationError:
        raise invalid_parameter() from None


class _Request(BaseModel, extra="forbid"):
    function: str
    arguments: str = "{}"
    settinglang: str = ""
    settingraw: bool = False
    settingfilter: bool = False
    settingfileurl: bool = True


@function("tool_mobile_call_external_functions")
def call_external_functions(caller: Caller, /, requests: list[_Request]) -> Reply:
    """Stops at the first error, so the list of responses can be shorter than the list of requests."""
    responses: list[Reply] = []
    for each in requests:
        arguments = json.loads(each.arguments) or {}
        caller.moodle.traffic.announce(ReceivedCall(each.function, arguments, batched=True))
        if each.function not in functions_of(caller.moodle):
            # Unlike every other error, this one has no message.
            exception = {"errorcode": "accessexception", "module": "webservice"}
            responses.append({"error": True, "exception": json.dumps(exception)})
            break
        try:
            data = _run(
                Caller(caller.moodle, caller.user, each.settinglang or caller.language), each.function, arguments
            )
        except MoodleError as error:
            exception = {
                "message": str(error),
                "errorcode": error.code,
                "link": f"{caller.moodle.url}/",
                "moreinfourl": "",
            }
            responses.append({"error": True, "exception": json.dumps(exception)})
            break
        responses.append({"error": False, "data": json.dumps(data)})
    return {"responses": responses}
