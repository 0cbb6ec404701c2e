"""Surveys that were run elsewhere."""

from pathlib import PurePath

from flask import abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from engines.errors import UserError
from lti_tool.core.database import db
from lti_tool.core.wording import counted
from lti_tool.features.comments import jobs
from lti_tool.features.comments.models import StoredSurvey
from lti_tool.features.comments.storage import delete_survey
from lti_tool.features.comments.uploads import UploadedSurvey, read_upload, store_upload
from lti_tool.features.comments.views.common import blueprint, for_readers, managed_survey
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import text_field

_TITLE_LENGTH = 200
_NOTICES_SHOWN = 3


def _managed_upload(survey_id: int) -> StoredSurvey:
    survey = managed_survey(survey_id)
    return survey if survey.details is None else abort(404)


def _sent_file() -> tuple[str, UploadedSurvey]:
    file = request.files.get("file")
    if file is None or not file.filename:
        raise UserError("Choose a file to upload.")
    name = file.filename.replace("\0", "")
    return name, read_upload(name, file.read())


def _store(survey: StoredSurvey, uploaded: UploadedSurvey) -> ResponseReturnValue:
    store_upload(survey, uploaded)
    jobs.after_change(survey.course_id)
    more = len(uploaded.notices) - _NOTICES_SHOWN
    rest = [f"So {'was' if more == 1 else 'were'} {more} more."] if more > 0 else []
    flash(" ".join([f"Read {counted(survey.size, 'answer')}.", *uploaded.notices[:_NOTICES_SHOWN], *rest]))
    return redirect(url_for("comments.overview", survey_id=survey.id), 303)


@blueprint.post("/uploads")
@for_readers
def upload() -> ResponseReturnValue:
    title = text_field("title", "The title", _TITLE_LENGTH)
    name, uploaded = _sent_file()
    title = title or PurePath(name).stem[:_TITLE_LENGTH]
    survey = StoredSurvey(course_id=current_course().id, title=title, uploader_id=current_person().id)
    db.add(survey)
    db.flush()
    return _store(survey, uploaded)


@blueprint.post("/<int:survey_id>/file")
@for_readers
def replace_file(survey_id: int) -> ResponseReturnValue:
    return _store(_managed_upload(survey_id), _sent_file()[1])


@blueprint.post("/<int:survey_id>/delete")
@for_readers
def delete(survey_id: int) -> ResponseReturnValue:
    delete_survey(_managed_upload(survey_id))
    jobs.after_change(current_course().id)
    flash("The upload has been deleted.")
    return redirect(url_for("comments.index"), 303)
