"""Telling staff of urgent answers, and of a failure that would hide them."""

from sqlalchemy import select
from sqlalchemy.orm import joinedload, load_only

from lti_tool.core import notices
from lti_tool.core.courses import staff_of
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.comments.models import Pull, StoredSurvey, SurveyAnswer
from lti_tool.features.comments.visibility import UNHANDLED_URGENT, VisibleSurvey, may_open


def withdraw(survey: StoredSurvey) -> None:
    """A notice that is withdrawn and raised again is mailed again."""
    notices.put(survey.course_id, f"comments.{survey.id}.urgent", Right.SURVEYS, None, "")


def report_urgent(course_id: int) -> None:
    """Keep a notice up for each survey with an unhandled urgent answer, for the staff who may read that answer."""
    staff = staff_of(course_id)
    for survey in db.scalars(select(StoredSurvey).filter_by(course_id=course_id)).all():
        query = select(SurveyAnswer).where(SurveyAnswer.survey_id == survey.id, UNHANDLED_URGENT)
        unhandled_urgent = db.scalars(
            query.options(load_only(SurveyAnswer.author_id), joinedload(SurveyAnswer.author))
        ).all()
        authors = {answer.author for answer in unhandled_urgent}
        visible_surveys = [VisibleSurvey(survey, person) for person in staff if may_open(person, survey)]
        readers = [visible.reader.id for visible in visible_surveys if any(map(visible.includes_author, authors))]
        # It goes by e-mail, so it holds no quote and no name.
        text = f"{survey.title}: an answer looks urgent, and nobody has handled it." if unhandled_urgent else None
        notices.put(course_id, f"comments.{survey.id}.urgent", Right.SURVEYS, text, f"comments/{survey.id}", readers)


def report_failure(course_id: int, step: str, failed: bool) -> None:
    """Silence is taken to mean that nothing is urgent, so staff must hear when an open survey is not being read."""
    last = db.get(Pull, course_id)
    text = f"New survey answers are not being {step}. The comments page says why."
    missed = failed and last is not None and last.collecting
    notices.put(course_id, f"comments.not-{step}", Right.SURVEYS, text if missed else None, "comments/")
