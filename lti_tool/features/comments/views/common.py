"""What every comments view starts from: the blueprint, and only the surveys that this visitor may see."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, render_template

from engines.comments.records import LABELS
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.comments import wording
from lti_tool.features.comments.admission import BATCH
from lti_tool.features.comments.audience import Reading, may_open
from lti_tool.features.comments.models import Answer, Pull, StoredSurvey
from lti_tool.web.access import current_course, current_person, for_staff

blueprint = Blueprint("comments", __name__)

for_readers = for_staff(Right.SURVEYS)


def open_survey(survey_id: int) -> Reading:
    survey = db.get(StoredSurvey, survey_id)
    if survey is None or survey.course_id != current_course().id or not may_open(current_person(), survey):
        abort(404)
    return Reading(survey, current_person())


def may_manage(reading: Reading) -> bool:
    return not reading.partial and (reading.reader.may(Right.EDIT) or reading.survey.uploader_id == reading.reader.id)


def managed_survey(survey_id: int) -> StoredSurvey:
    reading = open_survey(survey_id)
    return reading.survey if may_manage(reading) else abort(403)


def reason_for(reading: Reading, answer: Answer) -> str:
    if answer.reason is None:
        return "Not sorted yet."
    return wording.reason(replace(answer.reason, copies=1, theme_size=0) if reading.partial else answer.reason)


def page(template: str, **values: Any) -> str:
    return render_template(
        f"comments/{template}.html",
        last_pull=db.get(Pull, current_course().id),
        wording=wording,
        reason_for=reason_for,
        LABELS=LABELS,
        BATCH=BATCH,
        **values,
    )
