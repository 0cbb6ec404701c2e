"""Putting a survey's answers into the database, and taking them out of it and of the vector cache."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from typing import TypeVar

from sqlalchemy import delete, insert, inspect, select, update

from engines.comments.records import LABELS
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.core.spelling import plain
from lti_tool.features.comments import absent_marks, alerts
from lti_tool.features.comments.anonymity import KeyedAnswer
from lti_tool.features.comments.carry_over import AnswerRow, carry_over_corrections, carry_over_handled
from lti_tool.features.comments.models import IS_PRESENT, StoredSurvey, Summary, SurveyAnswer
from lti_tool.privacy.vectors import erase_comment_vectors

T = TypeVar("T")

ROWS_AT_ONCE = 2_000
_UNSORTED = {
    **dict.fromkeys((*LABELS, "handled", "names_person", "nothing_to_add"), False),
    **dict.fromkeys(("author_id", "corrections", "own_marks", "reason", "rank")),
    "priority": 0.0,
    "theme": "",
    "remarks": (),
    "filed_under": "",
    "copies": 1,
}


def searchable(text: str) -> str:
    """Without case, accents and line breaks. A Korean syllable is put together again, so that it matches no other."""
    return unicodedata.normalize("NFC", " ".join(plain(text).split()))


def lock(survey_id: int, changing: bool = True) -> bool:
    """Everything that writes answers starts here, and so waits its turn. False if the survey has been deleted."""
    raised = update(StoredSurvey).filter_by(id=survey_id).values(revision=StoredSurvey.revision + int(changing))
    return db.scalar(raised.returning(StoredSurvey.id)) is not None


def lock_unchanged(survey_id: int, revision: int | None) -> bool:
    """Take the lock, unless the survey has been changed or deleted since it had this revision."""
    same = update(StoredSurvey).filter_by(id=survey_id, revision=revision).values(revision=revision)
    if db.scalar(same.returning(StoredSurvey.id)) is None:
        db.commit()
        return False
    return True


def chunks(rows: Sequence[T]) -> Iterator[Sequence[T]]:
    """As many rows as one transaction may write. SQLite has one writer, and every page and job waits for it."""
    return (rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE))


def new_row(survey_id: int, entry: KeyedAnswer) -> AnswerRow:
    content = {"response": entry.response, "question": entry.question, "text": entry.text}
    own = {"id": entry.id, "representative": entry.id, "survey_id": survey_id, "searchable": searchable(entry.text)}
    return {**_UNSORTED, **content, **own}


def insert_rows(rows: Sequence[AnswerRow]) -> None:
    if rows:
        db.execute(insert(SurveyAnswer).execution_options(render_nulls=True), rows)


def store_answers(
    survey: StoredSurvey, entries: Sequence[KeyedAnswer], authors: Mapping[str, int], questions: Mapping[str, str]
) -> None:
    """Make these the answers and the questions of a survey from the LMS."""
    ours = SurveyAnswer.survey_id == survey.id
    stored = dict(db.execute(select(SurveyAnswer.id, SurveyAnswer.response).where(ours)).all())
    if stored != {entry.id: entry.response for entry in entries} or len(stored) != survey.size:
        _rewrite(survey, entries, authors, questions)
    if survey.details and survey.details.anonymous:
        absent_marks.drop_named(survey.id)
    survey.questions = dict(questions)


def _rewrite(
    survey: StoredSurvey, entries: Sequence[KeyedAnswer], authors: Mapping[str, int], questions: Mapping[str, str]
) -> None:
    lock(survey.id)
    ours = SurveyAnswer.survey_id == survey.id
    columns = [each.class_attribute for each in inspect(SurveyAnswer).column_attrs]
    before = {row["id"]: row for row in db.execute(select(*columns).where(ours)).mappings()}
    ids = {entry.id for entry in entries}
    rows = []
    for entry in entries:
        row: AnswerRow = {**new_row(survey.id, entry), **before.get(entry.id, {})}
        row |= {"response": entry.response, "author_id": authors.get(entry.author or "")}
        row["representative"] = row["representative"] if row["representative"] in ids else entry.id
        rows.append(row)
    deleted = [row for key, row in before.items() if key not in ids]
    new = [row for row in rows if row["id"] not in before]
    # An answer gets a new id when its survey is made anonymous, and again if that is taken back.
    for named in (False, True):
        carry_over_handled(
            (row for row in new if bool(row["author_id"]) == named),
            (row for row in deleted if bool(row["author_id"]) != named),
        )
    absent_marks.keep(survey.id, deleted, survey.questions)
    returned = absent_marks.give_back(survey.id, new, questions)
    carry_over_corrections(rows, [*returned, *deleted], {})
    # All are written anew, because a database keeps rows in the order in which they were added.
    db.execute(delete(SurveyAnswer).where(ours).execution_options(synchronize_session=False))
    insert_rows(rows)
    if len(before.keys() & ids) < survey.size:
        # A theme's title can hold a word of theirs.
        survey.summary = Summary()
        erase_comment_vectors({row["text"] for row in before.values()} - {entry.text for entry in entries})
    survey.size = len(rows)


def hide(survey: StoredSurvey, kept_for: timedelta) -> None:
    """Take it off every page. `purge` deletes it when its time is up."""
    lock(survey.id)
    survey.delete_at, survey.release_at, survey.waiting = now() + kept_for, None, None
    alerts.withdraw(survey)


def purge(course_id: int) -> None:
    """Delete the hidden surveys whose time is up, a part at a time."""
    due = select(StoredSurvey.id).where(StoredSurvey.course_id == course_id, StoredSurvey.delete_at <= now())
    for survey_id in db.scalars(due).all():
        answers = select(SurveyAnswer.id, SurveyAnswer.text).filter_by(survey_id=survey_id)
        # By id, so that each part lies together in the file.
        for some in chunks(sorted(db.execute(answers).all())):
            erase_comment_vectors(row.text for row in some)
            db.execute(delete(SurveyAnswer).where(SurveyAnswer.id.in_([row.id for row in some])))
            db.commit()
        db.execute(delete(StoredSurvey).where(StoredSurvey.id == survey_id, ~IS_PRESENT))
        db.commit()


def before_erasure(course: Course, person: Person | None) -> None:
    """A course's or a person's answers go by cascade. The cache must follow, and the repeats keep their corrections."""
    texts = select(SurveyAnswer.text).join(StoredSurvey).where(StoredSurvey.course_id == course.id)
    erase_comment_vectors(db.scalars(texts if person is None else texts.where(SurveyAnswer.author_id == person.id)))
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
        survey.summary, survey.predictions = Summary(), {}
        left = select(SurveyAnswer.id).filter_by(survey_id=survey.id).correlate(None)
        db.execute(
            update(SurveyAnswer)
            .where(SurveyAnswer.survey_id == survey.id, SurveyAnswer.representative.not_in(left))
            .values(representative=SurveyAnswer.id)
        )
