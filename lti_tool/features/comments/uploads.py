"""A survey that was run elsewhere. Its file is not kept, nor are its ids, names, times or order."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from sqlalchemy import RowMapping, select, update

from engines.comments.records import Label
from engines.errors import UserError
from engines.messages import _
from lti_tool.core.database import db, now
from lti_tool.core.installation import installation
from lti_tool.features.comments.anonymity import clean_text, take_in
from lti_tool.features.comments.carry_over import AnswerRow, FileLabels, carry_over_corrections, carry_over_handled
from lti_tool.features.comments.models import FIRST_VERSION, GRACE, IS_PRESENT, Share, StoredSurvey, SurveyAnswer
from lti_tool.features.comments.ratings.models import StoredRatings
from lti_tool.features.comments.ratings.storage import store_ratings
from lti_tool.features.comments.ratings.tallies import Ratings
from lti_tool.features.comments.report.storage import hand_over
from lti_tool.features.comments.storage import chunks, hide, insert_rows, lock, lock_unchanged, new_row
from lti_tool.lms.surveys import Response

if TYPE_CHECKING:
    from lti_tool.core.spreadsheets import ColumnUse, Overrides

MAX_ANSWERS = 500_000
_ABANDONED_AFTER = timedelta(hours=6)
_MARKS = (SurveyAnswer.corrections, SurveyAnswer.handled)


@dataclass(frozen=True)
class UploadedSurvey:
    questions: dict[str, str]
    responses: list[Response]
    labels: dict[tuple[str, str], dict[Label, bool]]
    uses: "list[ColumnUse]"
    ratings: Ratings


def read_upload(name: str, data: bytes, overrides: "Overrides") -> UploadedSurvey:
    from lti_tool.core.spreadsheets import Upload
    from lti_tool.core.spreadsheets.contents import IDENTIFYING
    from lti_tool.features.comments.files import read_survey

    read = read_survey(Upload(name, data), overrides=overrides)
    chosen = {column for role, column in overrides.columns if role == "text"}
    if private := next((use for use in read.uses if use.letter in chosen and use.kind in IDENTIFYING), None):
        raise UserError(
            _(
                "Column {letter} of {name} holds {kind}, which an upload never keeps.",
                letter=private.letter,
                name=name,
                kind=private.kind.value,
            )
        )
    comments = read.survey.comments
    if len(comments) > MAX_ANSWERS:
        raise UserError(
            _("{name} holds more than the limit of {limit} answers. Split it.", name=name, limit=MAX_ANSWERS)
        )
    questions: dict[str, str] = {}
    labels: dict[tuple[str, str], dict[Label, bool]] = {}
    by_respondent: defaultdict[str | int, list[dict[str, str]]] = defaultdict(lambda: [{}])
    for row, comment in enumerate(comments):
        if not (text := clean_text(comment.text)):
            continue
        question = hashlib.sha256(comment.target.encode()).hexdigest()[:16]
        questions[question] = clean_text(comment.target)
        responses = by_respondent[comment.respondent or row]
        if question in responses[-1]:
            responses.append({})
        responses[-1][question] = text
        if comment.labels:
            labels[question, text] = dict(comment.labels)
    if not questions and not read.ratings.questions:
        raise UserError(_("{name} holds no written answer.", name=name))
    # The order in which the questions first appear would tell something of the order of the rows.
    questions = dict(sorted(questions.items(), key=lambda question: question[1]))
    all_responses = [Response(each) for given in by_respondent.values() for each in given]
    return UploadedSurvey(questions, all_responses, labels, read.uses, read.ratings)


def versions(course_id: int, survey_id: int) -> Sequence[StoredSurvey]:
    """The files that have been uploaded in this one's place: the present one first, then the latest to be replaced."""
    first = db.scalar(select(FIRST_VERSION).where(StoredSurvey.id == survey_id)) or survey_id
    is_whole = (StoredSurvey.size > 0) | (
        StoredSurvey.lms_id.is_(None) & StoredSurvey.id.in_(select(StoredRatings.survey_id))
    )
    kept = IS_PRESENT | ((StoredSurvey.delete_at > now()) & is_whole)
    query = select(StoredSurvey).filter_by(course_id=course_id).where(FIRST_VERSION.in_([first]), kept)
    ordered = query.order_by(StoredSurvey.delete_at.desc().nulls_first())
    return db.scalars(ordered.execution_options(populate_existing=True)).all()


def store_upload(survey: StoredSurvey, uploaded: UploadedSurvey, replacing: StoredSurvey | None = None) -> None:
    """Store a new survey in many transactions, hidden. The last, which the caller commits, makes it appear."""
    survey.questions, survey.delete_at = uploaded.questions, now() + _ABANDONED_AFTER
    db.add(survey)
    # The first use of its key would write, and hold the lock while every answer is hashed.
    installation()
    db.commit()
    rows = [new_row(survey.id, entry) for entry in take_in(survey.id, uploaded.responses).answers]
    for some in chunks(rows):
        insert_rows(some)
        db.commit()
    # A colleague may mark an answer of the old file meanwhile.
    while True:
        earlier = versions(survey.course_id, replacing.id) if replacing else []
        if replacing and (not earlier or earlier[0].delete_at):
            raise UserError(_("This upload has just been deleted."))
        revision = earlier[0].revision if earlier else None
        _mark(rows, earlier, uploaded.labels)
        if not earlier or lock_unchanged(earlier[0].id, revision):
            break
    survey.size = len(rows)
    store_ratings(survey, uploaded.ratings, None)
    show(survey, instead_of=earlier[0] if earlier else None)


def _mark(rows: Sequence[AnswerRow], earlier: Sequence[StoredSurvey], labels: FileLabels) -> None:
    """Each answer gets its marks from the latest file that held it, so a wrong file in between loses none."""
    if not earlier and not labels:
        return
    old: list[RowMapping] = []
    columns = select(SurveyAnswer.question, SurveyAnswer.text, SurveyAnswer.own_marks, *_MARKS)
    for version in earlier:
        later = {(row["question"], row["text"]) for row in old}
        stored = db.execute(columns.filter_by(survey_id=version.id)).mappings()
        old += [row for row in stored if (row["question"], row["text"]) not in later]
    before = [(row["corrections"], row["handled"]) for row in rows]
    for row in rows:
        row["corrections"], row["handled"] = None, False
    carry_over_corrections(rows, old[::-1], labels)
    carry_over_handled(rows, old)
    changed = [row for row, marks in zip(rows, before, strict=True) if (row["corrections"], row["handled"]) != marks]
    for some in chunks(changed):
        db.execute(
            update(SurveyAnswer), [{name: row[name] for name in ("id", "corrections", "handled")} for row in some]
        )
        db.commit()


def show(survey: StoredSurvey, instead_of: StoredSurvey | None) -> None:
    """The file that it replaces is kept for a while, and hands on its settings and its readers."""
    lock(survey.id)
    survey.delete_at = None
    if instead_of:
        hide(instead_of, GRACE)
        survey.first_version_id, survey.method = instead_of.lasting_id, instead_of.method
        survey.edits = instead_of.edits
        survey.lends_labels &= instead_of.lends_labels
        hand_over(instead_of.id, survey.id)
        db.execute(update(Share).filter_by(survey_id=instead_of.id).values(survey_id=survey.id))
