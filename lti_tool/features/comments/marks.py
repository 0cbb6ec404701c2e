"""A teacher's marks on an answer: corrected labels, and handled. They show at once, and a job re-ranks the rest."""

from collections import Counter
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, select, update

from engines.comments.records import LABELS, Label
from lti_tool.core.database import db
from lti_tool.core.rights import Right
from lti_tool.features.comments.models import IS_PRESENT, StoredSurvey, SurveyAnswer
from lti_tool.features.comments.storage import lock
from lti_tool.features.comments.visibility import VisibleSurvey

_IS_MARKED = SurveyAnswer.corrections.is_not(None) | SurveyAnswer.own_marks.is_not(None)


class Mark(StrEnum):
    """What gives an answer's label, or its "handled", the value that it has."""

    NONE = "none"
    SHARED = "shared"
    """A click that holds for its repeats too."""
    OWN = "own"
    """A click that holds for it alone."""


def split_corrections(corrections: dict[str, Any] | None) -> tuple[dict[Label, bool], dict[str, bool]]:
    """An answer's labels, and its moves between themes."""
    given = corrections or {}
    labels = {label: given[label] for label in LABELS if label in given}
    return labels, {key: inside for key, inside in given.items() if key not in labels}


def marks_on(answer: SurveyAnswer, name: str) -> list[bool | None]:
    """What staff have said about it, which no sorting changes."""
    shared = answer.handled if name == "handled" else (answer.corrections or {}).get(name)
    return [shared, (answer.own_marks or {}).get(name)]


def lock_answer(answer: SurveyAnswer) -> None:
    lock(answer.survey_id)
    # A job may have regrouped the repeats while the click waited for the lock.
    db.refresh(answer)


def mark(visible: VisibleSurvey, answer: SurveyAnswer, name: str, value: bool, kind: Mark = Mark.SHARED) -> Mark:
    """Set a label or "handled" on a locked answer, and return the kind of mark that it had. An Undo gives that back."""
    before = Mark.OWN if name in (answer.own_marks or {}) else Mark.NONE
    if visible.own_groups_only:
        _mark_alone(answer, name, value, undoing=kind == Mark.NONE)
        return before
    for each in db.scalars(select(SurveyAnswer).where(answer.with_repeats, _IS_MARKED)).all():
        if before == Mark.NONE and name in (each.corrections or {}):
            before = Mark.SHARED
        each.corrections, each.own_marks = _without(each.corrections, name), _without(each.own_marks, name)
    if kind == Mark.OWN:
        _mark_alone(answer, name, value, undoing=False)
        return before
    db.execute(update(SurveyAnswer).where(answer.with_repeats).values({name: value}))
    if name != "handled" and kind == Mark.SHARED:
        # Only this answer stores the correction, so that forty repeats do not teach the engine forty times.
        answer.corrections = {**(answer.corrections or {}), name: value}
        if not visible.reader.may(Right.ALL_GROUPS):
            visible.survey.lends_labels = False
    return before


def _without(marks: dict[str, Any] | None, name: str) -> dict[str, Any] | None:
    return {other: value for other, value in (marks or {}).items() if other != name} or None


def _mark_alone(answer: SurveyAnswer, name: str, value: bool, undoing: bool) -> None:
    """Its repeats may be another group's, so it leaves them, and they stay as they were."""
    repeats = select(SurveyAnswer).where(answer.with_repeats, SurveyAnswer.id != answer.id)
    others = db.scalars(repeats.order_by(SurveyAnswer.id)).all()
    for each in others:
        each.representative, each.copies = others[0].id, len(others)
    answer.representative, answer.copies = answer.id, 1
    setattr(answer, name, value)
    answer.own_marks = _without(answer.own_marks, name) if undoing else {**(answer.own_marks or {}), name: value}


def teaching(survey: StoredSurvey) -> ColumnElement[bool]:
    """The answers whose corrections the engine learns from, when it sorts this survey."""
    lending = (StoredSurvey.course_id == survey.course_id) & IS_PRESENT & StoredSurvey.lends_labels
    surveys = select(StoredSurvey.id).where(lending | (StoredSurvey.id == survey.id))
    return SurveyAnswer.survey_id.in_(surveys) & SurveyAnswer.corrections.is_not(None)


def label_counts(survey: StoredSurvey) -> Counter[tuple[str, bool]]:
    """How many of those the teacher has marked yes, and how many no, for each label."""
    found = db.scalars(select(SurveyAnswer.corrections).where(teaching(survey)))
    return Counter(pair for corrections in found for pair in (corrections or {}).items())


def minority_count(counts: Counter[tuple[str, bool]], label: Label) -> int:
    return min(counts[label, True], counts[label, False])
