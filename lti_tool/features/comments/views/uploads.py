"""Surveys that were run elsewhere."""

import hashlib
from datetime import timedelta
from pathlib import PurePath

from flask import abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from engines.errors import UserError
from lti_tool.core.rights import Right
from lti_tool.core.wording import counted
from lti_tool.features.comments import jobs
from lti_tool.features.comments.models import StoredSurvey
from lti_tool.features.comments.storage import hide, lock
from lti_tool.features.comments.uploads import UploadedSurvey, read_upload, show, store_upload, versions
from lti_tool.features.comments.views.common import blueprint, for_readers, managed_survey, page
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back, notify, text_field
from lti_tool.web.undo import require_unchanged, undo_by

_TITLE_LENGTH = 200
_ROLES = {"text": "Read as comments", "skip": "Leave out"}
_ENCODINGS = {
    "": "Detect it",
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "mac-roman": "Western European (Mac)",
}


def _managed_upload(survey_id: int) -> StoredSurvey:
    survey = managed_survey(survey_id)
    return survey if survey.details is None else abort(404)


def _confirm_or_store(title: str, replacing: StoredSurvey | None = None) -> ResponseReturnValue:
    """The file is sent twice, so that none of it is kept until the teacher has seen this very reading of it."""
    from lti_tool.core.spreadsheets import Kind, Overrides
    from lti_tool.core.spreadsheets.contents import IDENTIFYING
    from lti_tool.features.comments.survey_columns import UnclearColumns

    file = request.files.get("file")
    if file is None or not file.filename:
        raise UserError("Choose a file to upload.")
    name, data = file.filename.replace("\0", ""), file.read()
    fields = ((key.partition("-"), role) for key, role in request.form.items() if role in _ROLES)
    columns = sorted((role, letter) for (prefix, _, letter), role in fields if prefix == "column")
    encoding = request.form.get("encoding", "")
    overrides = Overrides(columns, encoding if encoding in _ENCODINGS and encoding else None)
    digest = hashlib.sha256(repr(overrides).encode() + data).hexdigest()
    try:
        uploaded = read_upload(name, data, overrides)
    except UnclearColumns as unclear:
        reading: dict[str, object] = {"uses": unclear.uses, "problem": str(unclear)}
    else:
        if "confirm" in request.form and request.form.get("shown") == digest:
            return _store(title or PurePath(name).stem[:_TITLE_LENGTH], uploaded, replacing)
        answers = sum(len(response.answers) for response in uploaded.responses)
        reading = {"uses": uploaded.uses, "answers": answers, "questions": len(uploaded.questions)}
    return page(
        "confirm_upload",
        name=name,
        title=title,
        digest=digest,
        replacing=replacing,
        is_workbook=data.startswith(b"PK"),
        ROLES=_ROLES,
        ENCODINGS=_ENCODINGS,
        NEVER_READ=IDENTIFYING | {Kind.EMPTY},
        UNCLEAR=Kind.NAME_OR_PROSE,
        **{"problem": None, **reading},
    )


def _store(title: str, uploaded: UploadedSurvey, replacing: StoredSurvey | None = None) -> ResponseReturnValue:
    survey = StoredSurvey(
        course_id=current_course().id,
        title=title,
        uploader_id=replacing.uploader_id if replacing else current_person().id,
        lends_labels=current_person().may(Right.ALL_GROUPS) or not uploaded.labels,
    )
    store_upload(survey, uploaded, replacing)
    jobs.after_change(survey.course_id)
    read = (
        f"Read {counted(survey.size, 'answer')}{f' into {title}, in place of {replacing.size:,}' if replacing else ''}."
    )
    undo = undo_by(url_for("comments.restore", survey_id=replacing.id), survey.id) if replacing else None
    notify(read, undo=undo)
    return redirect(url_for("comments.overview", survey_id=survey.id), 303)


@blueprint.post("/uploads")
@for_readers
def upload() -> ResponseReturnValue:
    return _confirm_or_store(text_field("title", "The title", _TITLE_LENGTH))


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
        require_unchanged(present.id, "That upload")
        show(next((each for each in earlier if each.id == survey_id), None) or abort(404), instead_of=present)
        jobs.after_change(present.course_id)
    flash("The earlier file is back, with its marks.")
    return redirect(url_for("comments.overview", survey_id=survey_id), 303)


@blueprint.post("/<int:survey_id>/delete")
@for_readers
def delete(survey_id: int) -> ResponseReturnValue:
    """With `only=earlier`, just the files that were replaced."""
    present, only_earlier = _managed_upload(survey_id), request.form.get("only") == "earlier"
    if present.id != survey_id:
        raise UserError("This upload's file has been replaced since you opened the page, so nothing was deleted.")
    for version in versions(current_course().id, survey_id)[only_earlier:]:
        hide(version, kept_for=timedelta())
    jobs.purge.enqueue(present.course_id)
    if only_earlier:
        return back("The earlier files have been deleted.")
    flash("The upload has been deleted.")
    return redirect(url_for("comments.index"), 303)
