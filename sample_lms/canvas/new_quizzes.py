"""New Quizzes. Its source is not public, so this follows the API reference and, for the report, one user's notes."""

import json
import sys
from html import escape

from flask import Response

from sample_lms.canvas import attempts
from sample_lms.canvas.api import Caller, endpoint, fail, missing, moment, paged, parameters, progress_json
from sample_lms.canvas.files import file_json
from sample_lms.canvas.gradebook import assignment_id, quiz_type
from sample_lms.canvas.records import Attachment, BackgroundJob, Reply, Report
from sample_lms.canvas.site import site
from sample_lms.school.quizzes import Attempt, Question, Quiz

QUIZZES = "/api/quiz/v1/courses/:course_id/quizzes"


def _by_assignment(caller: Caller) -> dict[int | None, Quiz]:
    return {assignment_id(each): each for each in caller.activities(Quiz) if quiz_type(each) == "new"}


def _kind(question: Question) -> str:
    return "choice" if question.choices else "essay"


@endpoint("GET", QUIZZES)
def list_new_quizzes(caller: Caller) -> Response:
    return paged(
        [
            {
                "id": str(key),
                "title": quiz.title,
                "published": quiz.visible,
                "points_possible": float(len(quiz.slots)),
                "unlock_at": moment(quiz.opens),
                "due_at": moment(quiz.closes),
                "lock_at": moment(quiz.closes),
                "quiz_settings": {
                    "require_student_access_code": bool(quiz.password),
                    "filter_ip_address": False,
                    "multiple_attempts": {
                        "multiple_attempts_enabled": quiz.max_attempts != 1,
                        "attempt_limit": quiz.max_attempts > 1,
                        "max_attempts": quiz.max_attempts or None,
                        "score_to_keep": quiz.kept_attempt if quiz.max_attempts != 1 else None,
                    },
                    "result_view_settings": {"result_view_restricted": not (quiz.reviewable and quiz.marks_while_open)},
                },
            }
            for key, quiz in _by_assignment(caller).items()
        ]
    )


def _item(quiz: Quiz, place: int) -> Reply:
    """A bank's questions are not given."""
    question, *others = quiz.slots[place]
    item = {"id": str(site().id_of("item", quiz.id, place)), "position": place + 1, "points_possible": 1.0}
    if others:
        return item | {
            "entry_type": "Bank",
            "entry": {"id": str(site().id_of("bank", quiz.id, place)), "title": "Bank"},
        }
    entry = {"id": str(attempts.question_id(quiz, question)), "item_body": f"<p>{escape(question.text)}</p>"}
    choices = [
        {"id": str(attempts.answer_id(question, each)), "position": rank, "item_body": f"<p>{escape(each)}</p>"}
        for rank, each in enumerate(question.choices, 1)
    ]
    marking = {
        "interaction_type_slug": _kind(question),
        "interaction_data": {"choices": choices} if choices else {},
        "scoring_data": {"value": choices[0]["id"] if choices else ""},
        "scoring_algorithm": "Equivalence" if choices else "None",
    }
    return item | {"entry_type": "Item", "entry": entry | marking}


@endpoint("GET", f"{QUIZZES}/:assignment_id/items", "manage_assignments")
def list_new_quiz_items(caller: Caller, key: int) -> Response:
    quiz = _by_assignment(caller).get(key) or missing()
    return paged([_item(quiz, place) for place in range(len(quiz.slots))] + site().terms(quiz.id).extra_items)


def _row(quiz: Quiz, number: int, attempt: Attempt) -> Reply:
    return {
        "student_data": {"id": attempt.user_id, "attempt": number, "submitted_at": moment(attempt.finished_at)},
        "summary": {"score": attempts.total(attempt), "points_possible": float(len(quiz.slots))},
        "item_responses": [
            {
                "item_id": str(attempts.question_id(quiz, each.question)),
                "item_type": _kind(each.question),
                "score": attempts.points(each) or 0.0,
                "answer": each.tries[0] if each.tries else None,
            }
            for each in attempt.responses
        ],
    }


@endpoint("POST", f"{QUIZZES}/:assignment_id/reports", "view_all_grades")
def create_new_quiz_report(caller: Caller, key: int) -> Reply:
    """It holds each student's last attempt only."""
    canvas, quiz, asked = site(), _by_assignment(caller).get(key) or missing(), parameters().get("quiz_report", {})
    if (asked.get("report_type"), asked.get("format")) != ("student_analysis", "json"):
        fail(400, "The sample LMS makes only the student analysis, as JSON.")
    earlier = canvas.reports.get((quiz.id, False))
    if earlier and earlier.job.state in ("queued", "running"):
        fail(409, "report is already being generated")
    rows = [_row(quiz, *last) for user_id in caller.course.enrolments for last in attempts.finished(quiz, user_id)[-1:]]
    file = Attachment(canvas.school.new_id(), caller.course.id, "student_analysis.json", json.dumps(rows).encode())

    def work(job: BackgroundJob) -> None:
        canvas.generated_files[file.id], job.results = file, {"url": file_json(file)["url"]}

    report = canvas.reports[quiz.id, False] = Report(file.id, canvas.queue("new_quiz_report", work), file)
    if canvas.new_quiz_reports_hang:
        report.job.wait = sys.maxsize
    return {"progress": progress_json(report.job)}
