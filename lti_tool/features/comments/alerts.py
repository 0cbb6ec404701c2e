"""Telling staff of urgent answers, and of a failure that would hide them."""

from sqlalchemy import select
from sqlalchemy.orm import joinedload, load_only

from lti_tool.core import notices
from lti_tool.core.courses import staff_of
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.comments.audience import UNHANDLED_URGENT, Reading, may_open
from lti_tool.features.comments.models import Answer, Pull, StoredSurvey


def withdraw(survey: StoredSurvey) -> None:
    """A notice that is withdrawn and raised again is mailed again."""
    notices.put(survey.course_id, f"comments.{survey.id}.urgent", Right.SURVEYS, None, "")


def report_urgent(course_id: int) -> None:
    """Keep a notice up for each survey with an unhandled urgent answer, for the staff who may read that answer."""
    staff = staff_of(course_id)
    for survey in db.scalars(select(StoredSurvey).filter_by(course_id=course_id)).all():
        query = select(Answer).where(Answer.survey_id == survey.id, UNHANDLED_URGENT)
        pressing = db.scalars(query.options(load_only(Answer.author_id), joinedload(Answer.author))).all()
        authors = {answer.author for answer in pressing}
        readings = [Reading(survey, person) for person in staff if may_open(person, survey)]
        readers = [reading.reader.id for reading in readings if any(map(reading.covers, authors))]
        # It goes by e-mail, so it holds no quote and no name.
        text = f"{survey.title}: an answer looks urgent, and nobody has handled it." if pressing else None
        notices.put(course_id, f"comments.{survey.id}.urgent", Right.SURVEYS, text, f"comments/{survey.id}", readers)


def report_failure(course_id: int, step: str, failed: bool) -> None:
    """Silence is taken to mean that nothing is urgent, so staff must hear when an open survey is not being read."""
    last = db.get(Pull, course_id)
    text = f"New survey answers are not being {step}. The comments page says why."
    missed = failed and last is not None and last.collecting
    notices.put(course_id, f"comments.not-{step}", Right.SURVEYS, text if missed else None, "comments/")
