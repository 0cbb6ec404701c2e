"""New Quizzes. Its API gives only each student's latest attempt, and does not list what a bank holds."""

import json
import logging
from dataclasses import replace
from functools import cached_property

from engines.messages import _
from lti_tool.core.documents.html import html_text
from lti_tool.core.lms_errors import LmsError
from lti_tool.lms.canvas import reports
from lti_tool.lms.canvas.client import Client, Record, by_id, seconds
from lti_tool.lms.canvas.downloads import report_content
from lti_tool.lms.canvas.errors import ConsentExpired, JobTooSlow
from lti_tool.lms.canvas.questions import FinishedAttempt, share
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.quizzes import Question

log = logging.getLogger(__name__)

REPORT_SECONDS = 300.0
BRIEF_SECONDS = 15.0
"""The wait for a report that an earlier pull ordered, and for any report once one has taken too long."""
_MARKED_BY_HAND = ("essay", "file-upload")


def listed(client: Client) -> list[Record]:
    """Each with its settings under the names that a Classic quiz has for them."""
    rows = client.rows(Api.ASSIGNMENTS, query={"include[]": "all_dates"})
    assignments = by_id([each for each in rows if each.get("is_quiz_lti_assignment")])
    try:
        quizzes = client.rows(Api.NEW_QUIZZES) if assignments else []
    except ConsentExpired:
        raise
    except LmsError as error:
        # They are still listed, or they would count as deleted.
        return [_unread(each, error) for each in assignments.values() if not _is_survey({}, each)]
    return [
        _as_classic(quiz, assignment)
        for quiz in quizzes
        if (assignment := assignments.get(str(quiz["id"]))) and not _is_survey(quiz, assignment)
    ]


def _unread(assignment: Record, error: LmsError) -> Record:
    unknown = {"allowed_attempts": -1, "hide_results": "always", "read_error": str(error)}
    return _as_classic({"title": assignment["name"]}, assignment) | unknown


def _is_survey(quiz: Record, assignment: Record) -> bool:
    return "survey" in str(quiz.get("quiz_type")) or bool(assignment.get("anonymous_participants"))


def _as_classic(quiz: Record, assignment: Record) -> Record:
    settings = quiz.get("quiz_settings") or {}
    tries, results = settings.get("multiple_attempts") or {}, settings.get("result_view_settings") or {}
    limit = (tries.get("max_attempts") or 1) if tries.get("attempt_limit") else -1
    return assignment | {
        "title": quiz["title"],
        "quiz_type": "new",
        "assignment_id": assignment["id"],
        "access_code": settings.get("require_student_access_code"),
        "ip_filter": settings.get("filter_ip_address"),
        "allowed_attempts": limit if tries.get("multiple_attempts_enabled") else 1,
        "scoring_policy": f"keep_{tries.get('score_to_keep')}",
        # Its restricted views have dates and conditions of their own, so any restriction counts as hiding.
        "hide_results": "always" if results.get("result_view_restricted") else None,
    }


class NewQuiz:
    def __init__(self, client: Client, quiz: Record) -> None:
        self._client, self._id = client, quiz["id"]

    def preview(self) -> list[Question]:
        return [_question(item) for item in self._items]

    def from_report(self, patience: float) -> list[FinishedAttempt]:
        try:
            job = reports.order(self._client, Api.ORDER_NEW_QUIZ_REPORT, self._id, BRIEF_SECONDS, format="json")
        except JobTooSlow:
            raise LmsError(_("Canvas is still building an earlier report.")) from None
        try:
            outcome = reports.finished(self._client, job.get("progress", job)["id"], patience)
            rows = json.loads(report_content(self._client, outcome["results"]["url"]))
            rows = [row for row in rows if row["student_data"].get("submitted_at")]
            items = self._matched({str(each["item_id"]) for row in rows for each in row["item_responses"]})
            return [_finished_attempt(row, items) for row in rows]
        except (ValueError, KeyError, TypeError):
            raise LmsError(_("A New Quizzes report is not laid out as CourseLens expects.")) from None

    @cached_property
    def _items(self) -> list[Record]:
        items = self._client.rows(Api.NEW_QUIZ_ITEMS, self._id)
        return [item for item in items if is_question(item)]

    def _matched(self, report_ids: set[str]) -> dict[str, Record]:
        """A report goes by the entries' ids or by the list's. Mixing the two, or going by position, could be wrong."""
        by_entry = {str(entry_of(item).get("id")): item for item in self._items}
        items = max(by_entry, by_id(self._items), key=lambda each: len(report_ids & each.keys()))
        if unmatched := report_ids - items.keys():
            if unmatched == report_ids:
                raise LmsError(_("Its report matches none of its questions, as when all are drawn from a bank."))
            log.info("quiz questions not found", extra={"fields": {"quiz": self._id, "count": len(unmatched)}})
        return items


def _finished_attempt(row: Record, items: dict[str, Record]) -> FinishedAttempt:
    student, questions = row["student_data"], []
    for response in row["item_responses"]:
        if item := items.get(str(response["item_id"])):
            # The report gives 0 for an answer that nobody has marked yet.
            unmarked = entry_of(item).get("interaction_type_slug") in _MARKED_BY_HAND and not response.get("score")
            counts = response.get("answer") not in (None, "", [], {}) and not unmarked
            scores = share(response.get("score"), item.get("points_possible")) if counts else ()
            questions.append(replace(_question(item), scores=scores))
    finished_at = seconds(student["submitted_at"]) or 0
    return FinishedAttempt(str(student["id"]), str(student.get("attempt") or 1), finished_at, questions)


def entry_of(item: Record) -> Record:
    """A single question from a bank is wrapped once more."""
    entry: Record = item.get("entry") or {}
    return entry.get("entry") or entry


def is_question(item: Record) -> bool:
    return item["entry_type"] in ("Item", "BankEntry") and "item_body" in entry_of(item)


def key_of(item: Record) -> str:
    return f"item-{entry_of(item).get('id') or item['id']}"


def _question(item: Record) -> Question:
    return Question(key_of(item), html_text(entry_of(item)["item_body"] or ""), str(item["id"]), "")
