"""A survey's topics, and the teacher's changes to its themes. Each form states the value that it wants."""

import re
import secrets

from flask import abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from engines.errors import UserError
from engines.messages import _, sentences
from lti_tool.features.comments import jobs, marks, theme_editing, wording
from lti_tool.features.comments.topics import findings_of, theme_choices, titles_of
from lti_tool.features.comments.views.common import blueprint, for_readers, open_answer, page, whole_survey
from lti_tool.features.comments.visibility import VisibleSurvey
from lti_tool.web.forms import back, notify, text_field
from lti_tool.web.undo import require_unchanged, undo_by

_TITLE_LENGTH = 100
_OWN_TOPIC = re.compile("own-[0-9a-f]{8}")
_VALUES = {"True": True, "False": False, "None": None}


def _locked_survey(survey_id: int) -> VisibleSurvey:
    visible = whole_survey(survey_id)
    theme_editing.lock_edits(visible.survey)
    jobs.sort.enqueue(visible.survey.course_id)
    return visible


def _title(visible: VisibleSurvey, key: str) -> str:
    if "." not in key or not (title := titles_of(visible).get(key)):
        raise UserError(_("That theme is no longer in this survey."))
    return title


def _one_line(field: str, label: str) -> str:
    return " ".join(text_field(field, label, _TITLE_LENGTH).split())


def _topic_name() -> str:
    if not (name := _one_line("name", _("A topic's name"))):
        raise UserError(_("Give the topic a name."))
    return name


@blueprint.get("/<int:survey_id>/topics")
@for_readers
def topics(survey_id: int) -> str:
    visible = whole_survey(survey_id)
    return page("topics", visible=visible, findings=findings_of(visible, most_quotes=2))


@blueprint.post("/<int:survey_id>/topics")
@for_readers
def add_topic(survey_id: int) -> ResponseReturnValue:
    visible = _locked_survey(survey_id)
    key, name = f"own-{secrets.token_hex(4)}", _topic_name()
    theme_editing.name_topic(visible, key, name)
    undo = undo_by(url_for("comments.change_topic", survey_id=survey_id, key=key), name, remove="yes")
    notify(_("The topic “{name}” is added, and gathers the answers that are about it.", name=name), undo=undo)
    return redirect(url_for("comments.answers", survey_id=survey_id, theme=key), 303)


@blueprint.post("/<int:survey_id>/topics/<key>")
@for_readers
def change_topic(survey_id: int, key: str) -> ResponseReturnValue:
    """Rename, remove or bring back one of the teacher's own."""
    visible = _locked_survey(survey_id) if _OWN_TOPIC.fullmatch(key) else abort(404)
    before = visible.survey.edits.own_topics.get(key, "")
    require_unchanged(before, _("That topic"))
    name = "" if "remove" in request.form else _topic_name()
    theme_editing.name_topic(visible, key, name)
    undo = undo_by(request.path, name, **({"name": before} if before else {"remove": "yes"}))
    if name:
        said = (
            _("The topic is now named “{name}”.", name=name) if before else _("The topic “{name}” is back.", name=name)
        )
        return back(said, undo=undo)
    if before:
        notify(_("The topic “{name}” is removed.", name=before), undo=undo)
    return redirect(url_for("comments.topics", survey_id=survey_id), 303)


@blueprint.post("/<int:survey_id>/themes/<key>/title")
@for_readers
def rename_theme(survey_id: int, key: str) -> ResponseReturnValue:
    visible = _locked_survey(survey_id)
    old, before = _title(visible, key), visible.survey.edits.titles.get(key, "")
    require_unchanged(before, _("That theme"))
    theme_editing.rename(visible, key, _one_line("title", _("A title")))
    undo = undo_by(request.path, visible.survey.edits.titles.get(key, ""), title=before)
    return back(_("“{old}” is now titled “{new}”.", old=old, new=_title(visible, key)), undo=undo)


@blueprint.post("/<int:survey_id>/themes/<key>/merge")
@for_readers
def merge_theme(survey_id: int, key: str) -> ResponseReturnValue:
    visible, into = _locked_survey(survey_id), request.form.get("into", "")
    title, before = _title(visible, key), visible.survey.edits.merges.get(key, "")
    require_unchanged(before, _("That theme"))
    if into:
        said = _("“{theme}” is merged into “{other}”.", theme=title, other=_title(visible, into))
    else:
        said = _("“{theme}” is a theme of its own again.", theme=title)
    theme_editing.merge(visible, key, into)
    notify(said, undo=undo_by(request.path, into, into=before))
    return redirect(url_for("comments.answers", survey_id=survey_id, theme=visible.survey.edits.resolve(key)), 303)


@blueprint.get("/<int:survey_id>/answers/<key>/themes")
@for_readers
def answer_themes(survey_id: int, key: str) -> str:
    visible = whole_survey(survey_id)
    answer, choices = open_answer(visible, key), theme_choices(visible)
    return page(
        "move", visible=visible, answer=answer, choices=choices, titles=titles_of(visible), origin=_origin(survey_id)
    )


@blueprint.post("/<int:survey_id>/answers/<key>/themes")
@for_readers
def move_answer(survey_id: int, key: str) -> ResponseReturnValue:
    """Out of the theme `source` and into `target`, either of which may be blank. An Undo also gives their values."""
    visible = _locked_survey(survey_id)
    answer = open_answer(visible, key)
    marks.lock_answer(answer)
    source, target = request.form.get("source", ""), request.form.get("target", "")
    titles = {each: _title(visible, each) for each in (source, target) if each}
    if not titles or source == target:
        raise UserError(_("Choose another theme."))
    if not theme_editing.can_be_moved(answer):
        raise UserError(_("Junk, a sign of distress and an answer with nothing to add are in no theme."))
    before = theme_editing.moves_of(answer, *titles)
    require_unchanged(before, _("That answer"))
    wanted = {source: request.form.get("in_source", "False"), target: request.form.get("in_target", "True")}
    theme_editing.move(visible, answer, after := {each: _VALUES.get(wanted[each]) for each in titles})

    item = wording.answer_name(answer.text, covered=answer.abusive)
    if "in_source" in request.form:
        return back(_("{answer} goes back to where it was.", answer=item))
    undo = undo_by(
        request.path, after, source=source, target=target, in_source=before.get(source), in_target=before.get(target)
    )
    if target:
        said = _("{answer} is now in “{theme}”.", answer=item, theme=titles[target])
    else:
        said = _("{answer} is taken out of “{theme}”.", answer=item, theme=titles[source])
    notify(sentences(said, _("Answers like it will follow.")), undo=undo)
    return redirect(_origin(survey_id), 303)


def _origin(survey_id: int) -> str:
    """The list that the teacher came from, with its search."""
    overview, asked = url_for("comments.overview", survey_id=survey_id), request.values.get("origin", "")
    return asked if re.fullmatch(rf"{re.escape(overview)}(/\w+)?(\?[!-~]*)?", asked) else overview
