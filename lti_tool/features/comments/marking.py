"""What a teacher does to an answer. It shows at once, and the engine then re-ranks the rest."""

from collections import Counter

from sqlalchemy import ColumnElement, select, update

from engines.comments.records import Label
from lti_tool.core.database import db
from lti_tool.features.comments.models import Answer, StoredSurvey
from lti_tool.features.comments.storing import lock


def _with_repeats(answer: Answer) -> ColumnElement[bool]:
    """By its lead as it is now: a job may have folded it anew while the click waited for the lock."""
    lead = db.scalar(select(Answer.lead).filter_by(id=answer.id))
    return (Answer.survey_id == answer.survey_id) & (Answer.lead == lead)


def correct(answer: Answer, label: Label, applies: bool) -> None:
    """One label is kept, so that forty copies do not teach the engine forty times. Its repeats give up theirs."""
    lock(answer.survey_id)
    repeats = _with_repeats(answer)
    db.execute(update(Answer).where(repeats).values({label: applies}))
    affected = select(Answer).where(repeats, Answer.corrections.is_not(None) | (Answer.id == answer.id))
    for each in db.scalars(affected.execution_options(populate_existing=True)).all():
        others = {name: value for name, value in (each.corrections or {}).items() if name != label}
        each.corrections = {**others, label: applies} if each.id == answer.id else others or None


def mark_handled(answer: Answer, handled: bool) -> None:
    lock(answer.survey_id)
    db.execute(update(Answer).where(_with_repeats(answer)).values(handled=handled))


def label_counts(course_id: int) -> Counter[tuple[str, bool]]:
    """How many answers in the course the teacher has marked yes, and how many no, for each label."""
    corrected = (StoredSurvey.course_id == course_id) & Answer.corrections.is_not(None)
    found = db.scalars(select(Answer.corrections).join(StoredSurvey).where(corrected))
    return Counter(pair for corrections in found for pair in (corrections or {}).items())


def fewest(counts: Counter[tuple[str, bool]], label: Label) -> int:
    return min(counts[label, True], counts[label, False])
