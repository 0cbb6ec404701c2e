"""Answers, changes to the concepts, and undoing either."""

from flask import abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.database import db
from lti_tool.features.concepts import history, jobs
from lti_tool.features.concepts.editing import MAX_ALIASES, lock
from lti_tool.features.concepts.models import MapChange, map_of
from lti_tool.features.concepts.records import MAX_NAME
from lti_tool.features.concepts.views.common import Edit, blueprint, for_editors, name_field, page
from lti_tool.web.access import current_course
from lti_tool.web.forms import back, notify, text_field
from lti_tool.web.paging import page_of
from lti_tool.web.undo import require_unchanged

_ANSWERS = {"yes": True, "no": False, "skip": None}


def _answered(prerequisite: str, concept: str, needed: bool | None) -> str:
    if needed is None:
        return _("Skipped “{prerequisite}” before “{concept}”.", prerequisite=prerequisite, concept=concept)
    if needed:
        return _("“{prerequisite}” comes before “{concept}”.", prerequisite=prerequisite, concept=concept)
    return _("“{concept}” does not need “{prerequisite}”.", concept=concept, prerequisite=prerequisite)


@blueprint.post("/answer")
@for_editors
def answer() -> ResponseReturnValue:
    """`reverse` answers a question the other way round, and `turn` reverses a link, which may be the teacher's own."""
    pair, given = (name_field("prerequisite"), name_field("concept")), request.form.get("answer", "")
    edit = Edit()
    if given == "turn":
        edit.editor.withdraw(*pair)
    if given in ("reverse", "turn"):
        pair, given = (pair[1], pair[0]), "yes"
    needed = _ANSWERS[given] if given in _ANSWERS else abort(400)
    edit.editor.answer(*pair, needed)
    questions = map_of(current_course().id).snapshot.map.questions
    question = next((each for each in questions if {each.prerequisite, each.concept} == {*pair}), None)
    return edit.done(_answered(*pair, needed), url_for(".index") if "leave" in request.form else None, question)


@blueprint.post("/withdraw")
@for_editors
def withdraw() -> ResponseReturnValue:
    edit, before, after = Edit(), name_field("prerequisite"), name_field("concept")
    edit.editor.withdraw(before, after)
    return edit.done(
        _(
            "Withdrew the answer on “{before}” before “{after}”. The draft decides that pair again.",
            before=before,
            after=after,
        )
    )


@blueprint.post("/add")
@for_editors
def add() -> ResponseReturnValue:
    edit = Edit()
    return edit.done(_("“{name}” is in the map.", name=edit.editor.add(name_field("name"))))


@blueprint.post("/remove")
@for_editors
def remove() -> ResponseReturnValue:
    edit, name = Edit(), name_field("name")
    edit.editor.remove(name)
    if "leave" in request.form:
        return edit.done(_("Removed “{name}”.", name=name), url_for(".listing"), show=name)
    return edit.done(_("Removed “{name}”.", name=name))


@blueprint.post("/rename")
@for_editors
def rename() -> ResponseReturnValue:
    aliases = text_field("aliases", _("The other spellings"), MAX_NAME * MAX_ALIASES).splitlines()
    if any(len(alias) > MAX_NAME for alias in aliases):
        raise UserError(_("A spelling can be {limit} characters at most.", limit=MAX_NAME))
    edit, name = Edit(), name_field("name")
    if concept := edit.before.concepts.get(name):
        require_unchanged(concept.aliases, _("“{name}”", name=name))
    elif "seen" in request.form:
        raise UserError(_("“{name}” has been renamed or merged in the meantime, so nothing was done.", name=name))
    new_name = edit.editor.rename(name, name_field("new_name"), aliases)
    summary = (
        _("Saved the spellings of “{name}”.", name=name)
        if new_name == name
        else _("Renamed “{name}” to “{new_name}”.", name=name, new_name=new_name)
    )
    return edit.done(summary, url_for(".concept", name=new_name), show=name)


@blueprint.post("/merge")
@for_editors
def merge() -> ResponseReturnValue:
    edit, name = Edit(), name_field("name")
    kept = edit.editor.merge(name, name_field("into"))
    return edit.done(
        _("“{name}” is now a spelling of “{kept}”.", name=name, kept=kept), url_for(".concept", name=kept), show=name
    )


@blueprint.get("/changes")
@for_editors
def changes() -> str:
    newest_first = select(MapChange).filter_by(course_id=current_course().id).order_by(MapChange.id.desc())
    return page("changes", changes=page_of(db.scalars(newest_first).all()), days=history.KEPT_FOR.days)


@blueprint.post("/changes/<int:change_id>/undo")
@for_editors
def undo(change_id: int) -> ResponseReturnValue:
    lock(current_course().id)
    change = db.scalar(select(MapChange).filter_by(id=change_id, course_id=current_course().id))
    if change is None:
        raise UserError(_("That has been undone already, or is too old to undo."))
    # SQLite gives an undone change's id to the next one.
    require_unchanged(change.made_at, _("The map"))
    history.undo(change)
    jobs.redraw(change.course_id)
    notify(_("Undone: {change}", change=change.summary))
    return redirect(url_for(".concept", name=name_field("show")), 303) if "show" in request.form else back()
