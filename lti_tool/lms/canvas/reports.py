"""The student analysis report: the only source of a survey's or a practice quiz's answers."""

import csv
import io
import re
from dataclasses import dataclass
from typing import Any

from engines.messages import _
from lti_tool.core.lms_errors import LmsError, LmsUnavailable
from lti_tool.lms.canvas.client import Client, Record, poll_intervals
from lti_tool.lms.canvas.downloads import MAX_REPORT_BYTES, report_content
from lti_tool.lms.canvas.errors import ApiError
from lti_tool.lms.canvas.scopes import Api

_QUESTION = re.compile(r"(\d+): (.*)", re.DOTALL)


@dataclass(frozen=True)
class Answer:
    text: str
    points: str


@dataclass(frozen=True)
class Row:
    """An anonymous one has only its answers: Canvas's section and time could tell who wrote it."""

    answers: dict[str, Answer]
    """By question, for those that the student was given."""
    student: str | None = None
    submitted: str = ""
    attempt: str = ""


@dataclass(frozen=True)
class Report:
    questions: dict[str, Answer]
    """Each one's text and possible points."""
    rows: list[Row]


def order(client: Client, api: Api, quiz_id: object, patience: float | None = None, **options: object) -> Any:
    for __ in poll_intervals(patience):
        try:
            return client.call(api, quiz_id, body={"quiz_report": {"report_type": "student_analysis", **options}})
        except ApiError as refusal:
            # 409: one is being built.
            if refusal.status != 409:
                raise


def finished(client: Client, progress_id: object, patience: float | None = None) -> Record:
    outcome = client.outcome(progress_id, patience)
    if outcome["workflow_state"] != "completed":
        raise LmsError(_("Canvas could not build a quiz report."))
    return outcome


def student_analysis(client: Client, quiz: Record, every_attempt: bool) -> Report:
    report = order(client, Api.ORDER_REPORT, quiz["id"], includes_all_versions=every_attempt)
    if not report.get("file"):
        if progress_url := report.get("progress_url"):
            finished(client, progress_url.rpartition("/")[2])
        report = client.call(Api.REPORT, quiz["id"], report["id"])
    if not report.get("file"):
        raise LmsUnavailable(_("Canvas has not finished a quiz report."))
    content = report_content(client, report["file"]["url"])
    return parse(content, bool(report.get("anonymous") or is_anonymous(quiz)), every_attempt)


def is_survey(quiz: Record) -> bool:
    return quiz["quiz_type"] in ("survey", "graded_survey")


def is_anonymous(quiz: Record) -> bool:
    return is_survey(quiz) and bool(quiz.get("anonymous_submissions"))


def parse(content: bytes, anonymous: bool, every_attempt: bool) -> Report:
    """By position, because the fixed headings are translated and the points' headings repeat."""
    csv.field_size_limit(MAX_REPORT_BYTES)
    table = [row for row in csv.reader(io.StringIO(content.decode("utf-8-sig", "replace"), newline="")) if row]
    header, *body = table or [[]]
    columns = {place: match for place, heading in enumerate(header[:-1]) if (match := _QUESTION.fullmatch(heading))}
    if len(header) < 2 or any(len(row) != len(header) for row in body):
        raise LmsError(_("One of Canvas's quiz reports is not laid out as CourseLens expects."))
    if not columns:
        return Report({}, [])
    first = min(columns)
    rows = []
    for row in body:
        answers = {match[1]: Answer(row[at], row[at + 1]) for at, match in columns.items() if row[at] or row[at + 1]}
        when = (row[first - 2], row[first - 1]) if every_attempt else (row[first - 1], "")
        rows.append(Row(answers) if anonymous else Row(answers, row[1] or None, *when))
    return Report({match[1]: Answer(match[2], header[at + 1]) for at, match in columns.items()}, rows)
