"""A teacher's marks on an answer: corrected labels, and handled. They show at once, and a job re-ranks the rest."""

from collections import Counter

from sqlalchemy import ColumnElement, select, update

from engines.comments.records import Label
from lti_tool.core.database import db
from lti_tool.features.comments.models import StoredSurvey, SurveyAnswer
from lti_tool.features.comments.storage import lock


def _with_repeats(answer: SurveyAnswer) -> ColumnElement[bool]:
    """The representative is read again: a job may have regrouped the repeats while the click waited for the lock."""
    representative = db.scalar(select(SurveyAnswer.representative).filter_by(id=answer.id))
    return (SurveyAnswer.survey_id == answer.survey_id) & (SurveyAnswer.representative == representative)


def correct(answer: SurveyAnswer, label: Label, applies: bool) -> None:
    """Only this answer stores the correction, so that forty repeats do not teach the engine forty times."""
    lock(answer.survey_id)
    repeats = _with_repeats(answer)
    db.execute(update(SurveyAnswer).where(repeats).values({label: applies}))
    affected = select(SurveyAnswer).where(
        repeats, SurveyAnswer.corrections.is_not(None) | (SurveyAnswer.id == answer.id)
    )
    for each in db.scalars(affected.execution_options(populate_existing=True)).all():
        others = {name: value for name, value in (each.corrections or {}).items() if name != label}
        each.corrections = {**others, label: applies} if each.id == answer.id else others or None


def mark_handled(answer: SurveyAnswer, handled: bool) -> None:
    lock(answer.survey_id)
    db.execute(update(SurveyAnswer).where(_with_repeats(answer)).values(handled=handled))


def label_counts(course_id: int) -> Counter[tuple[str, bool]]:
    """How many answers in the course the teacher has marked yes, and how many no, for each label."""
    corrected = (StoredSurvey.course_id == course_id) & SurveyAnswer.corrections.is_not(None)
    found = db.scalars(select(SurveyAnswer.corrections).join(StoredSurvey).where(corrected))
    return Counter(pair for corrections in found for pair in (corrections or {}).items())


def minority_count(counts: Counter[tuple[str, bool]], label: Label) -> int:
    return min(counts[label, True], counts[label, False])
