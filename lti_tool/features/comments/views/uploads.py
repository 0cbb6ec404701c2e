"""Surveys that were run elsewhere."""

from datetime import timedelta
from pathlib import PurePath

from flask import abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from engines.errors import UserError
from engines.messages import _, ngettext
from lti_tool.core.rights import Right
from lti_tool.features.comments import jobs
from lti_tool.features.comments.models import StoredSurvey
from lti_tool.features.comments.storage import hide, lock
from lti_tool.features.comments.uploads import UploadedSurvey, read_upload, show, store_upload, versions
from lti_tool.features.comments.views.common import blueprint, for_readers, managed_survey, page
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back, notify, text_field
from lti_tool.web.undo import require_unchanged, undo_by
from lti_tool.web.uploads import sent_table

_TITLE_LENGTH = 200
_ROLES = {"text": _("Read as comments"), "rating": _("Count as ratings or choices"), "skip": _("Leave out")}


def _managed_upload(survey_id: int) -> StoredSurvey:
    survey = managed_survey(survey_id)
    return survey if survey.details is None else abort(404)


def _confirm_or_store(title: str, replacing: StoredSurvey | None = None) -> ResponseReturnValue:
    from lti_tool.core.spreadsheets import Kind, UnclearColumns
    from lti_tool.core.spreadsheets.contents import IDENTIFYING
    from lti_tool.features.comments.survey_columns import ROLE_NAMES

    sent = sent_table("file", _ROLES)
    try:
        uploaded = read_upload(sent.file.name, sent.file.data, sent.overrides)
    except UnclearColumns as unclear:
        reading = sent.for_page(unclear.uses, problem=unclear.problem)
        reading["unclear"] = {use.letter for use in unclear.uses if use.kind is Kind.NAME_OR_PROSE}
    else:
        if sent.is_confirmed(uploaded.uses):
            return _store(title or PurePath(sent.file.name).stem[:_TITLE_LENGTH], uploaded, replacing)
        answers = sum(len(response.answers) for response in uploaded.responses)
        reading = sent.for_page(uploaded.uses) | {"answers": answers, "questions": len(uploaded.questions)}
        reading["rated"] = len(uploaded.ratings.questions)
    never_read = {
        use.letter: _("Used to group answers, not kept") if use.role == "respondent" else _("Not kept")
        for use in reading["uses"]
        if use.kind in {*IDENTIFYING, Kind.EMPTY} and use.role not in ("text", "target")
    }
    return page("confirm_upload", title=title, replacing=replacing, fixed=never_read, role_names=ROLE_NAMES, **reading)


def _store(title: str, uploaded: UploadedSurvey, replacing: StoredSurvey | None = None) -> ResponseReturnValue:
    survey = StoredSurvey(
        course_id=current_course().id,
        title=title,
        uploader_id=replacing.uploader_id if replacing else current_person().id,
        lends_labels=current_person().may(Right.ALL_GROUPS) or not uploaded.labels,
    )
    store_upload(survey, uploaded, replacing)
    jobs.after_change(survey.course_id)
    if replacing:
        read = ngettext(
            "Read {count} answer into {title}, in place of {earlier}.",
            "Read {count} answers into {title}, in place of {earlier}.",
            survey.size,
            title=title,
            earlier=replacing.size,
        )
    else:
        read = ngettext("Read {count} answer.", "Read {count} answers.", survey.size)
    undo = undo_by(url_for("comments.restore", survey_id=replacing.id), survey.id) if replacing else None
    notify(read, undo=undo)
    return redirect(url_for("comments.overview" if survey.size else "comments.report", survey_id=survey.id), 303)


@blueprint.post("/uploads")
@for_readers
def upload() -> ResponseReturnValue:
    return _confirm_or_store(text_field("title", _("The title"), _TITLE_LENGTH))


@blueprint.post("/<int:survey_id>/file")
@for_readers
def replace_file(survey_id: int) -> ResponseReturnValue:
    survey = _managed_upload(survey_id)
    return _confirm_or_store(survey.title, replacing=survey)


@blueprint.post("/<int:survey_id>/restore")
@for_readers
def restore(survey_id: int) -> ResponseReturnValue:
    """Go back to the file that the address names."""
    lock(_managed_upload(survey_id).id)
    present, *earlier = versions(current_course().id, survey_id)
    if present.id != survey_id:
        require_unchanged(present.id, _("That upload"))
        show(next((each for each in earlier if each.id == survey_id), None) or abort(404), instead_of=present)
        jobs.after_change(present.course_id)
    flash(_("The earlier file is back, with its marks."))
    return redirect(url_for("comments.overview", survey_id=survey_id), 303)


@blueprint.post("/<int:survey_id>/delete")
@for_readers
def delete(survey_id: int) -> ResponseReturnValue:
    """With `only=earlier`, just the files that were replaced."""
    present, only_earlier = _managed_upload(survey_id), request.form.get("only") == "earlier"
    if present.id != survey_id:
        raise UserError(_("This upload's file has been replaced since you opened the page, so nothing was deleted."))
    for version in versions(current_course().id, survey_id)[only_earlier:]:
        hide(version, kept_for=timedelta())
    jobs.purge.enqueue(present.course_id)
    if only_earlier:
        return back(_("The earlier files have been deleted."))
    flash(_("The upload has been deleted."))
    return redirect(url_for("comments.index"), 303)
