"""Putting a survey's answers into the database, and taking them out of it and of the vector cache."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import delete, insert, inspect, select, update

from engines.comments.cleaning import forget_vectors
from engines.comments.records import LABELS
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.features.comments import alerts
from lti_tool.features.comments.anonymity import KeyedAnswer
from lti_tool.features.comments.carry_over import FileLabels, carry_over_corrections, carry_over_handled
from lti_tool.features.comments.models import StoredSurvey, SurveyAnswer

_UNSORTED = {
    **dict.fromkeys((*LABELS, "handled"), False),
    **dict.fromkeys(("corrections", "reason", "rank", "theme")),
    "priority": 0.0,
    "excerpt": "",
    "copies": 1,
}


def searchable(text: str) -> str:
    """SQLite ignores the case of ASCII letters only, and keyboards compose accents in different ways."""
    return unicodedata.normalize("NFKC", text).casefold()


def lock(survey_id: int, changing: bool = True) -> bool:
    """Everything that writes answers starts here, and so waits its turn. False if the survey has been deleted."""
    raised = update(StoredSurvey).filter_by(id=survey_id).values(revision=StoredSurvey.revision + int(changing))
    return db.scalar(raised.returning(StoredSurvey.id)) is not None


def store_answers(
    survey: StoredSurvey,
    entries: Sequence[KeyedAnswer],
    authors: Mapping[str, int],
    labels: FileLabels,
) -> None:
    """Make these the survey's answers. `labels`, by question and text, yield to a correction made on the page."""
    ours = SurveyAnswer.survey_id == survey.id
    stored = dict(db.execute(select(SurveyAnswer.id, SurveyAnswer.response).where(ours)).all())
    if stored == {entry.id: entry.response for entry in entries} and len(stored) == survey.size and not labels:
        return
    lock(survey.id)
    columns = [each.class_attribute for each in inspect(SurveyAnswer).column_attrs]
    before = {row["id"]: row for row in db.execute(select(*columns).where(ours)).mappings()}
    ids = {entry.id for entry in entries}
    rows = []
    for entry in entries:
        row: dict[str, Any] = {**_UNSORTED, "representative": entry.id, **before.get(entry.id, {})}
        row |= {"id": entry.id, "survey_id": survey.id, "response": entry.response, "question": entry.question}
        row |= {"text": entry.text, "searchable": searchable(entry.text), "author_id": authors.get(entry.author or "")}
        row["representative"] = row["representative"] if row["representative"] in ids else entry.id
        rows.append(row)
    deleted = [row for key, row in before.items() if key not in ids]
    carry_over_corrections(rows, deleted, labels)
    carry_over_handled((row for row in rows if row["id"] not in before), deleted)
    # All are written anew, because a database keeps rows in the order in which they were added.
    db.execute(delete(SurveyAnswer).where(ours).execution_options(synchronize_session=False))
    if rows:
        db.execute(insert(SurveyAnswer).execution_options(render_nulls=True), rows)
    if len(before.keys() & ids) < survey.size:
        # A theme is named in its answers' own words.
        survey.themes = ()
        forget_vectors({row["text"] for row in before.values()} - {entry.text for entry in entries})
    survey.size = len(rows)


def delete_survey(survey: StoredSurvey) -> None:
    lock(survey.id)
    forget_vectors(db.scalars(select(SurveyAnswer.text).filter_by(survey_id=survey.id)))
    alerts.withdraw(survey)
    db.delete(survey)


def before_erasure(course: Course, person: Person | None) -> None:
    """A course's or a person's answers go by cascade. The cache must follow, and the repeats keep their corrections."""
    texts = select(SurveyAnswer.text).join(StoredSurvey).where(StoredSurvey.course_id == course.id)
    forget_vectors(db.scalars(texts if person is None else texts.where(SurveyAnswer.author_id == person.id)))
    if person:
        corrected = select(SurveyAnswer.survey_id).where(
            SurveyAnswer.author_id == person.id, SurveyAnswer.corrections.is_not(None)
        )
        for survey_id in sorted(set(db.scalars(corrected))):
            _pass_on_corrections(survey_id, person)


def _pass_on_corrections(survey_id: int, person: Person) -> None:
    lock(survey_id)
    columns = select(
        SurveyAnswer.id, SurveyAnswer.author_id, SurveyAnswer.question, SurveyAnswer.text, SurveyAnswer.corrections
    )
    stored = db.execute(columns.filter_by(survey_id=survey_id).order_by(SurveyAnswer.id)).mappings().all()
    rows = [dict(row) for row in stored if row["author_id"] != person.id]
    carry_over_corrections(rows, [row for row in stored if row["author_id"] == person.id], {})
    if corrected := [{"id": row["id"], "corrections": row["corrections"]} for row in rows if row["corrections"]]:
        db.execute(update(SurveyAnswer), corrected)


def drop_derived(course_id: int) -> None:
    """After an erasure: remove what was made from the answers that have gone, and ask for it to be made again."""
    for survey in db.scalars(select(StoredSurvey).filter_by(course_id=course_id)).all():
        lock(survey.id)
        survey.themes, survey.predictions = (), {}
        left = select(SurveyAnswer.id).filter_by(survey_id=survey.id).correlate(None)
        db.execute(
            update(SurveyAnswer)
            .where(SurveyAnswer.survey_id == survey.id, SurveyAnswer.representative.not_in(left))
            .values(representative=SurveyAnswer.id)
        )
