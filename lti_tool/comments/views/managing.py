"""Uploads, and a survey's method."""

from pathlib import PurePath

from flask import abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from engines.comments.records import LABELS_TO_COMPARE, LABELS_TO_TRAIN, METHODS, PUBLISHED
from engines.errors import TooFewLabels, UserError
from lti_tool.comments import jobs, wording
from lti_tool.comments.audience import Reading
from lti_tool.comments.marking import fewest, label_counts
from lti_tool.comments.storing import delete_survey, lock
from lti_tool.comments.tables import StoredSurvey
from lti_tool.comments.uploading import Uploaded, read_upload, store_upload
from lti_tool.comments.views.common import blueprint, for_readers, open_survey, page
from lti_tool.database import db
from lti_tool.rights import Right
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back, text_field
from lti_tool.words import counted

_TITLE_LENGTH = 200
_NOTICES_SHOWN = 3


def _may_manage(reading: Reading) -> bool:
    return not reading.partial and (reading.reader.may(Right.EDIT) or reading.survey.uploader_id == reading.reader.id)


def _managed(survey_id: int) -> StoredSurvey:
    reading = open_survey(survey_id)
    return reading.survey if _may_manage(reading) else abort(403)


def _managed_upload(survey_id: int) -> StoredSurvey:
    survey = _managed(survey_id)
    return survey if survey.details is None else abort(404)


def _sent_file() -> tuple[str, Uploaded]:
    file = request.files.get("file")
    if file is None or not file.filename:
        raise UserError("Choose a file to upload.")
    name = file.filename.replace("\0", "")
    return name, read_upload(name, file.read())


def _store(survey: StoredSurvey, uploaded: Uploaded) -> ResponseReturnValue:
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


@blueprint.get("/<int:survey_id>/settings")
@for_readers
def settings(survey_id: int) -> str:
    reading = open_survey(survey_id)
    return page(
        "settings",
        reading=reading,
        manages=_may_manage(reading),
        methods=METHODS,
        published=PUBLISHED,
        labelled=label_counts(current_course().id),
        to_train=LABELS_TO_TRAIN,
        to_compare=LABELS_TO_COMPARE,
    )


@blueprint.post("/<int:survey_id>/method")
@for_readers
def choose_method(survey_id: int) -> ResponseReturnValue:
    survey, method = _managed(survey_id), request.form.get("method", "")
    if method not in METHODS:
        raise UserError("Choose one of the methods.")
    if (label := PUBLISHED.get(method)) and (given := fewest(label_counts(survey.course_id), label)) < LABELS_TO_TRAIN:
        wanted = f"answers that you marked as {label} and as many that you marked as not"
        raise TooFewLabels(wording.METHOD_NAMES[method], LABELS_TO_TRAIN, given, wanted)
    lock(survey.id)
    survey.method, survey.opinions = method, {}
    jobs.after_change(survey.course_id)
    return back("Saved.")
