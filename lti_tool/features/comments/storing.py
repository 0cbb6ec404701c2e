"""Putting a survey's answers into the database, and taking them out of it and of the vector cache."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import delete, insert, select, update

from engines.comments.cleaning import forget
from engines.comments.records import LABELS
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.features.comments import alerts
from lti_tool.features.comments.admission import Entry
from lti_tool.features.comments.keeping import Labels, keep_corrections, keep_handled
from lti_tool.features.comments.models import Answer, StoredSurvey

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
    entries: Sequence[Entry],
    authors: Mapping[str, int],
    labels: Labels,
) -> None:
    """Make these the survey's answers. `labels`, by question and text, yield to a correction made on the page."""
    ours = Answer.survey_id == survey.id
    stored = dict(db.execute(select(Answer.id, Answer.response).where(ours)).all())
    if stored == {entry.id: entry.response for entry in entries} and len(stored) == survey.size and not labels:
        return
    lock(survey.id)
    before = {row["id"]: row for row in db.execute(select(*Answer.__table__.c).where(ours)).mappings()}
    ids = {entry.id for entry in entries}
    rows = []
    for entry in entries:
        row: dict[str, Any] = {**_UNSORTED, "lead": entry.id, **before.get(entry.id, {})}
        row |= {"id": entry.id, "survey_id": survey.id, "response": entry.response, "question": entry.question}
        row |= {"text": entry.text, "searchable": searchable(entry.text), "author_id": authors.get(entry.author or "")}
        row["lead"] = row["lead"] if row["lead"] in ids else entry.id
        rows.append(row)
    gone = [row for key, row in before.items() if key not in ids]
    keep_corrections(rows, gone, labels)
    keep_handled((row for row in rows if row["id"] not in before), gone)
    # All are written anew, because a database keeps rows in the order in which they were added.
    db.execute(delete(Answer).where(ours).execution_options(synchronize_session=False))
    if rows:
        db.execute(insert(Answer).execution_options(render_nulls=True), rows)
    if len(before.keys() & ids) < survey.size:
        # A theme is named in its answers' own words.
        survey.themes = ()
        forget({row["text"] for row in before.values()} - {entry.text for entry in entries})
    survey.size = len(rows)


def delete_survey(survey: StoredSurvey) -> None:
    lock(survey.id)
    forget(db.scalars(select(Answer.text).filter_by(survey_id=survey.id)))
    alerts.withdraw(survey)
    db.delete(survey)


def before_erasure(course: Course, person: Person | None) -> None:
    """A course's or a person's answers go by cascade. The cache must follow, and the repeats keep their corrections."""
    texts = select(Answer.text).join(StoredSurvey).where(StoredSurvey.course_id == course.id)
    forget(db.scalars(texts if person is None else texts.where(Answer.author_id == person.id)))
    if person:
        corrected = select(Answer.survey_id).where(Answer.author_id == person.id, Answer.corrections.is_not(None))
        for survey_id in sorted(set(db.scalars(corrected))):
            _pass_on_corrections(survey_id, person)


def _pass_on_corrections(survey_id: int, person: Person) -> None:
    lock(survey_id)
    columns = select(Answer.id, Answer.author_id, Answer.question, Answer.text, Answer.corrections)
    stored = db.execute(columns.filter_by(survey_id=survey_id).order_by(Answer.id)).mappings().all()
    rows = [dict(row) for row in stored if row["author_id"] != person.id]
    keep_corrections(rows, [row for row in stored if row["author_id"] == person.id], {})
    if corrected := [{"id": row["id"], "corrections": row["corrections"]} for row in rows if row["corrections"]]:
        db.execute(update(Answer), corrected)


def drop_derived(course_id: int) -> None:
    """After an erasure: remove what was made from the answers that have gone, and ask for it to be made again."""
    for survey in db.scalars(select(StoredSurvey).filter_by(course_id=course_id)).all():
        lock(survey.id)
        survey.themes, survey.opinions = (), {}
        left = select(Answer.id).filter_by(survey_id=survey.id).correlate(None)
        db.execute(update(Answer).where(Answer.survey_id == survey.id, Answer.lead.not_in(left)).values(lead=Answer.id))
