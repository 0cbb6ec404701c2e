"""Keeping what the teacher added to a report in step with the survey's answers."""

from sqlalchemy import delete, select, update

from lti_tool.core.database import db
from lti_tool.features.comments.models import SurveyAnswer
from lti_tool.features.comments.report.models import ApprovedQuote, Replies, ReportOptions


def hand_over(old_id: int, new_id: int) -> None:
    """To the file that takes an upload's place. A quote stays approved in every file that holds its answer."""
    for table in (ReportOptions, Replies):
        db.execute(update(table).filter_by(survey_id=old_id).values(survey_id=new_id))
    quoted = select(ApprovedQuote, SurveyAnswer.question, SurveyAnswer.text).where(ApprovedQuote.survey_id == old_id)
    approved = db.execute(quoted.join(SurveyAnswer, SurveyAnswer.id == ApprovedQuote.answer_id)).all()
    ours = select(SurveyAnswer.id).filter_by(survey_id=new_id).order_by(SurveyAnswer.id).limit(1)
    for quote, question, text in approved:
        if answer_id := db.scalar(ours.filter_by(question=question, text=text)):
            span = {"start": quote.start, "end": quote.end}
            db.merge(ApprovedQuote(survey_id=new_id, finding=quote.finding, answer_id=answer_id, **span))


def drop_absent_quotes(survey_id: int) -> None:
    present = select(SurveyAnswer.id).filter_by(survey_id=survey_id)
    db.execute(delete(ApprovedQuote).filter_by(survey_id=survey_id).where(ApprovedQuote.answer_id.not_in(present)))
