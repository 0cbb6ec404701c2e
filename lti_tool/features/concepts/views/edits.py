"""Answers, and changes to the concepts."""

from flask import abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from engines.errors import UserError
from lti_tool.features.concepts import jobs
from lti_tool.features.concepts.editing import MAX_ALIASES
from lti_tool.features.concepts.records import MAX_NAME
from lti_tool.features.concepts.views.common import blueprint, editor, for_editors
from lti_tool.web.access import current_course
from lti_tool.web.forms import back, text_field

_ANSWERS = {
    "yes": (True, "“{0}” comes before “{1}”."),
    "no": (False, "“{1}” does not need “{0}”."),
    "skip": (None, "Skipped."),
}


def _name(field: str) -> str:
    return text_field(field, "A concept's name", MAX_NAME)


def _done(message: str, url: str | None = None) -> ResponseReturnValue:
    jobs.redraw(current_course().id)
    flash(message)
    return redirect(url, 303) if url else back()


@blueprint.post("/answer")
@for_editors
def answer() -> ResponseReturnValue:
    pair, given = (_name("prerequisite"), _name("concept")), request.form.get("answer", "")
    if given == "reverse":
        pair, given = (pair[1], pair[0]), "yes"
    needed, message = _ANSWERS.get(given) or abort(400)
    editor().answer(*pair, needed)
    return _done(message.format(*pair))


@blueprint.post("/withdraw")
@for_editors
def withdraw() -> ResponseReturnValue:
    editor().withdraw(_name("prerequisite"), _name("concept"))
    return _done("Withdrawn. The draft decides that pair again.")


@blueprint.post("/add")
@for_editors
def add() -> ResponseReturnValue:
    return _done(f"“{editor().add(_name('name'))}” is in the map.")


@blueprint.post("/remove")
@for_editors
def remove() -> ResponseReturnValue:
    editor().remove(_name("name"))
    leaving = url_for(".listing") if "leave" in request.form else None
    return _done(f"Removed “{_name('name')}”. You can restore it at the end of the list.", leaving)


@blueprint.post("/rename")
@for_editors
def rename() -> ResponseReturnValue:
    aliases = text_field("aliases", "The other spellings", MAX_NAME * MAX_ALIASES).splitlines()
    if any(len(alias) > MAX_NAME for alias in aliases):
        raise UserError(f"A spelling can be {MAX_NAME} characters at most.")
    return _done("Saved.", url_for(".concept", name=editor().rename(_name("name"), _name("new_name"), aliases)))


@blueprint.post("/merge")
@for_editors
def merge() -> ResponseReturnValue:
    kept = editor().merge(_name("name"), _name("into"))
    return _done(f"“{_name('name')}” is now a spelling of “{kept}”.", url_for(".concept", name=kept))
