"""A survey's report: reading it, choosing what goes in, and downloading it."""

from datetime import timedelta

from flask import Response, abort, request
from flask.typing import ResponseReturnValue
from sqlalchemy import delete

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.database import db, find_or_add
from lti_tool.features.comments.models import SurveyAnswer
from lti_tool.features.comments.ratings.storage import ratings_of
from lti_tool.features.comments.report import wording
from lti_tool.features.comments.report.building import keyed
from lti_tool.features.comments.report.earlier import comparable
from lti_tool.features.comments.report.formats import report_bytes
from lti_tool.features.comments.report.models import NO_COMPARISON, ApprovedQuote, ReportOptions
from lti_tool.features.comments.report.stored import (
    class_size,
    options_of,
    replies_of,
    report_of,
    results_of,
    title_from,
)
from lti_tool.features.comments.storage import lock
from lti_tool.features.comments.views.common import blueprint, for_readers, may_manage, page, whole_survey
from lti_tool.features.comments.visibility import VisibleSurvey
from lti_tool.web.confirmation import READS_EVERY
from lti_tool.web.forms import back, number_field
from lti_tool.web.undo import undo_by

_MOST_INVITED = 1_000_000
_MEDIA_TYPES = {
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


@blueprint.app_template_global()
def has_ratings(survey_id: int) -> bool:
    return any(each.answered for each in ratings_of(survey_id).questions)


def locked_for_editing(survey_id: int) -> VisibleSurvey:
    visible = whole_survey(survey_id)
    return visible if may_manage(visible) and lock(visible.survey.id, changing=False) else abort(403)


@blueprint.get("/<int:survey_id>/report")
@for_readers
def report(survey_id: int) -> str:
    visible = whole_survey(survey_id)
    survey, options, others = visible.survey, options_of(visible.survey.id), comparable(visible, READS_EVERY)
    earlier, ratings = others.chosen(options.earlier_id), ratings_of(survey.id)
    return page(
        "report/page",
        visible=visible,
        report=report_of(visible, earlier),
        manages=may_manage(visible),
        options=options,
        class_size=class_size(survey.id),
        ratings=ratings,
        left_out={key: each for key, each in keyed(ratings.questions).items() if key in options.left_out},
        choices=[(each.survey.lasting_id, title_from(survey, each.survey)) for each in others.surveys],
        earlier_id=earlier.survey.lasting_id if earlier else None,
        is_whole=others.is_whole,
        replies=replies_of(survey.id),
        percent=wording.percent,
        TOO_FEW=wording.TOO_FEW,
    )


@blueprint.get("/<int:survey_id>/report.<any(docx, xlsx):suffix>")
@for_readers
def download_report(survey_id: int, suffix: str) -> Response:
    visible = whole_survey(survey_id)
    others, wanted = comparable(visible, checked_within=timedelta()), options_of(visible.survey.id).earlier_id
    if (earlier := others.chosen(wanted)) is None and wanted and not others.is_whole:
        raise UserError(
            _("Your access to the earlier course could not be checked. Try again, or compare with nothing.")
        )
    if (made := report_of(visible, earlier)) is None:
        raise UserError(wording.TOO_FEW)
    response = Response(report_bytes(made, suffix), content_type=_MEDIA_TYPES[suffix])
    response.headers.set("Content-Disposition", "attachment", filename=f"survey-report-{visible.survey.id}.{suffix}")
    return response


@blueprint.post("/<int:survey_id>/report/options")
@for_readers
def report_options(survey_id: int) -> ResponseReturnValue:
    # Before the lock, since it may ask the LMS.
    others = comparable(whole_survey(survey_id), READS_EVERY)
    visible, choice = locked_for_editing(survey_id), request.form.get("earlier", "")
    ids = {str(each): each for each in (NO_COMPARISON, *(other.survey.lasting_id for other in others.surveys))}
    if choice and choice not in ids:
        raise UserError(_("Choose one of the surveys to compare with."))
    invited = None
    if request.form.get("invited", "").strip():
        fewest = max(1, results_of(visible, "", with_quotes=False).responses)
        invited = int(number_field("invited", _("The number invited"), fewest, _MOST_INVITED))
    options = find_or_add(ReportOptions, {"survey_id": visible.survey.id}, left_out=[])
    options.invited, options.earlier_id = invited, ids.get(choice, options.earlier_id)
    return back(_("The report has been updated."))


@blueprint.post("/<int:survey_id>/report/questions/<key>")
@for_readers
def report_question(survey_id: int, key: str) -> ResponseReturnValue:
    survey, shown = locked_for_editing(survey_id).survey, request.form.get("shown") == "yes"
    rating = keyed(ratings_of(survey.id).questions).get(key) or abort(404)
    options = find_or_add(ReportOptions, {"survey_id": survey.id}, left_out=[])
    options.left_out = sorted({*options.left_out} - {key} if shown else {*options.left_out, key})
    if shown:
        return back(_("“{question}” is in the report again.", question=rating.question[:60]))
    said = _("“{question}” is left out of the report.", question=rating.question[:60])
    return back(said, undo=undo_by(request.path, key, shown="yes"))


@blueprint.post("/<int:survey_id>/report/quotes/<finding>/<answer_id>")
@for_readers
def approve_quote(survey_id: int, finding: str, answer_id: str) -> ResponseReturnValue:
    """The button states the value that it wants, and the words that the teacher saw."""
    visible = locked_for_editing(survey_id)
    which = {
        "survey_id": visible.survey.id,
        "finding": finding.replace("\0", ""),
        "answer_id": answer_id.replace("\0", ""),
    }
    if request.form.get("approved") != "yes":
        db.execute(delete(ApprovedQuote).filter_by(**which))
        return back()
    results = results_of(visible, "")
    offered = (
        quote for topic in (*results.praise, *results.criticism) if topic.key == finding for quote in topic.quotes
    )
    seen = answer_id, request.form.get("span")
    if not (quote := next((each for each in offered if (each.answer_id, f"{each.start}-{each.end}") == seen), None)):
        raise UserError(_("That quote is no longer offered. Look at the report again."))
    author_id = db.get_one(SurveyAnswer, answer_id).author_id
    db.merge(ApprovedQuote(**which, start=quote.start, end=quote.end, author_id=author_id))
    return back()
