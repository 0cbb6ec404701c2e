"""A survey that was run elsewhere. Its file is not kept, nor are its ids, names, times or order."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass

from engines.comments.records import Label
from engines.errors import UserError
from lti_tool.features.comments.anonymity import answers_to_store, clean_text
from lti_tool.features.comments.models import StoredSurvey
from lti_tool.features.comments.storage import store_answers
from lti_tool.lms.surveys import Response

MAX_ANSWERS = 500_000


@dataclass(frozen=True)
class UploadedSurvey:
    questions: dict[str, str]
    responses: list[Response]
    labels: dict[tuple[str, str], dict[Label, bool]]
    notices: list[str]
    """What the reader left out."""


def read_upload(name: str, data: bytes) -> UploadedSurvey:
    from lti_tool.core.spreadsheets import Upload
    from lti_tool.features.comments.files import read_survey

    read = read_survey(Upload(name, data))
    comments = read.survey.comments
    if len(comments) > MAX_ANSWERS:
        raise UserError(f"{name} holds more than the limit of {MAX_ANSWERS:,} answers. Split it.")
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
    if not questions:
        raise UserError(f"{name} holds no written answer.")
    # The order in which the questions first appear would tell something of the order of the rows.
    questions = dict(sorted(questions.items(), key=lambda question: question[1]))
    all_responses = [Response(each) for given in by_respondent.values() for each in given]
    return UploadedSurvey(questions, all_responses, labels, read.notices)


def store_upload(survey: StoredSurvey, uploaded: UploadedSurvey) -> None:
    entries, _ = answers_to_store(survey.id, uploaded.responses)
    store_answers(survey, entries, authors={}, labels=uploaded.labels)
    survey.questions = uploaded.questions
