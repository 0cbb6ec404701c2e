"""Choosing the core concepts, one at a time or all in one pass, and releasing the map to students."""

from flask import abort, request, url_for
from flask.typing import ResponseReturnValue

from engines.concepts.records import MAX_CONCEPTS
from engines.errors import UserError
from engines.messages import _, ngettext
from lti_tool.features.concepts.course_map import subscribers
from lti_tool.features.concepts.map_view import MapView
from lti_tool.features.concepts.models import map_of
from lti_tool.features.concepts.views.common import Edit, blueprint, for_editors, name_field, page
from lti_tool.web.access import current_course
from lti_tool.web.forms import back
from lti_tool.web.undo import undo_by

_CHOICES = ("core", "detail", "remove", "merge")


@blueprint.get("/review")
@for_editors
def review() -> str:
    return page("review", view=MapView(current_course().id))


@blueprint.post("/review")
@for_editors
def save_review() -> ResponseReturnValue:
    """The fields are `choice:NAME` and `into:NAME`."""
    choices = {key.removeprefix("choice:"): value for key, value in request.form.items() if key.startswith("choice:")}
    if len(choices) > MAX_CONCEPTS or not {*choices.values()} <= {*_CHOICES}:
        abort(400)
    core, details, removed, merged = ([name for name in choices if choices[name] == each] for each in _CHOICES)
    edit = Edit()
    for name in (*core, *details):
        edit.editor.set_core(name, choices[name] == "core")
    for name in merged:
        if not (into := name_field(f"into:{name}")):
            raise UserError(_("Say which concept “{name}” is to be merged into.", name=name))
        if edit.editor.merge(name, into) in removed:
            raise UserError(_("“{name}” cannot be merged into “{into}”, which you are removing.", name=name, into=into))
    for name in removed:
        edit.editor.remove(name)
    summary = ngettext(
        "Kept {count} core concept, removed {removed} and merged {merged}.",
        "Kept {count} core concepts, removed {removed} and merged {merged}.",
        len(core),
        removed=len(removed),
        merged=len(merged),
    )
    return edit.done(summary, url_for(".index"))


@blueprint.post("/core")
@for_editors
def set_core() -> ResponseReturnValue:
    edit, name, is_core = Edit(), name_field("name"), request.form.get("core") == "1"
    edit.editor.set_core(name, is_core)
    if is_core:
        return edit.done(_("“{name}” is now a core concept.", name=name))
    return edit.done(_("“{name}” is no longer a core concept.", name=name))


@blueprint.post("/release")
@for_editors
def release() -> ResponseReturnValue:
    stored = map_of(current_course().id)
    stored.released = request.form.get("released") == "1"
    for subscriber in subscribers if stored.released else ():
        subscriber(stored.course_id)
    message = (
        _("Students now see the map, under Practice.") if stored.released else _("Students no longer see the map.")
    )
    return back(message, undo=undo_by(request.path, stored.released, released=int(not stored.released)))
