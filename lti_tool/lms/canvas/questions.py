"""A Classic quiz's questions, and each attempt's scores on them."""

import logging
from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

from lti_tool.core.documents.html import html_text
from lti_tool.core.lms_errors import LmsNotFound
from lti_tool.lms.canvas import reports
from lti_tool.lms.canvas.client import Client, Record, by_id, seconds
from lti_tool.lms.canvas.errors import included
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.quizzes import Question

log = logging.getLogger(__name__)

_MARKED_BY_HAND = ("essay_question", "file_upload_question")


@dataclass(frozen=True)
class FinishedAttempt:
    student: str
    number: str
    finished_at: float
    questions: list[Question]


def text_of(question: Record) -> str:
    return html_text(question.get("question_text") or "")


def key_of(question: Record) -> str:
    """A quiz's question is a copy of one in a bank, and goes by that one's id."""
    original = question.get("assessment_question_id")
    return f"bank-{original}" if original else f"question-{question['id']}"


def share(points: float | None, possible: float | None) -> tuple[float, ...]:
    return () if points is None or not possible else (min(max(points / possible, 0.0), 1.0),)


class ClassicQuiz:
    def __init__(self, client: Client, quiz: Record) -> None:
        self._client, self._quiz, self._id = client, quiz, quiz["id"]
        self._group_points: dict[str, float | None] = {}

    def preview(self) -> list[Question]:
        return _with_slots([each for each in self._known.values() if each["question_type"] != "text_only_question"])

    def from_history(self, submission: Record) -> list[FinishedAttempt]:
        # The history is of stored versions, newest first, and one attempt can have several.
        versions = [each for each in included(submission, "submission_history") or [] if each]
        latest = {}
        for version in reversed(versions):
            if isinstance(version.get("submission_data"), list) and version.get("submitted_at"):
                latest[version["attempt"]] = version
        return [
            FinishedAttempt(
                str(submission["user_id"]), str(number), seconds(each["submitted_at"]) or 0, self._marked(each)
            )
            for number, each in latest.items()
        ]

    def from_report(self) -> list[FinishedAttempt]:
        report = reports.student_analysis(self._client, self._quiz, every_attempt=True)
        found = []
        for row in report.rows:
            # The report is the only place that gives the text of a practice quiz's bank questions.
            asked = [
                self._known.get(key)
                or {"id": key, "question_text": report.questions[key].text, "quiz_group_id": "bank"}
                for key in row.answers
            ]
            questions = []
            for question, record, (key, answer) in zip(_with_slots(asked), asked, row.answers.items(), strict=True):
                # The report gives 0 for an answer that nobody has marked yet.
                unmarked = record.get("question_type") in _MARKED_BY_HAND and not _number(answer.points)
                scores = share(_number(answer.points), _number(report.questions[key].points))
                questions.append(replace(question, number="", scores=scores if answer.text and not unmarked else ()))
            if row.student:
                found.append(FinishedAttempt(row.student, row.attempt, _report_time(row.submitted), questions))
        return found

    @cached_property
    def _known(self) -> dict[str, Record]:
        return by_id(self._client.rows(Api.QUESTIONS, self._id))

    def _marked(self, version: Record) -> list[Question]:
        answers = by_id([each for each in version["submission_data"] if each["correct"] != "no_score"], "question_id")
        if answers.keys() - self._known.keys():
            self._fetch_bank_questions(version, set(answers))
        asked = [self._known[key] for key in answers]
        return [
            replace(
                question,
                scores=share(answer.get("points"), self._points_possible(record)) if _is_marked(answer) else (),
            )
            for question, record, answer in zip(_with_slots(asked), asked, answers.values(), strict=True)
            if "question_type" in record
        ]

    def _fetch_bank_questions(self, version: Record, wanted: set[str]) -> None:
        """Questions drawn from a bank are listed only for an attempt that was given them."""
        query = {"quiz_submission_id": version["id"], "quiz_submission_attempt": version["attempt"]}
        self._known.update(by_id(self._client.rows(Api.QUESTIONS, self._id, query=query)))
        if lost := wanted - self._known.keys():
            log.info("quiz questions not found", extra={"fields": {"quiz": self._id, "count": len(lost)}})
            self._known.update({key: {"id": key} for key in lost})

    def _points_possible(self, question: Record) -> float | None:
        """In a group, the group's points count and the question's own do not."""
        own: float | None = question.get("points_possible")
        if not question.get("quiz_group_id"):
            return own
        group = str(question["quiz_group_id"])
        if group not in self._group_points:
            try:
                self._group_points[group] = self._client.call(Api.QUESTION_GROUP, self._id, group)["question_points"]
            except LmsNotFound:
                self._group_points[group] = None
        return self._group_points[group]


def _with_slots(records: list[Record]) -> list[Question]:
    drawn: Counter[str] = Counter()
    questions = []
    for number, record in enumerate(records, 1):
        slot = str(record["id"])
        if group := record.get("quiz_group_id"):
            drawn[str(group)] += 1
            slot = f"group-{group}-{drawn[str(group)]}"
        questions.append(Question(key_of(record), text_of(record), slot, str(number)))
    return questions


def _is_marked(answer: Record) -> bool:
    """`correct` can be a word, and stays as it was when a teacher changes the points."""
    if answer["correct"] == "undefined":
        return False
    ticks = [value for key, value in answer.items() if key.startswith("answer") and str(value) != "0"]
    return bool(answer.get("points") or answer.get("text") or answer.get("attachment_ids") or any(ticks))


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def _report_time(cell: str) -> float:
    """As in "2026-03-02 10:15:00 UTC", or with an offset."""
    moment = datetime.fromisoformat(cell.removesuffix(" UTC").replace(" +", "+").replace(" -", "-"))
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
