"""The student analysis report of a Classic quiz or survey."""

import csv
import io
from dataclasses import dataclass
from datetime import UTC, datetime

from sample_lms.canvas import attempts
from sample_lms.canvas.api import Caller, endpoint, fail, find, is_true, missing, parameters, progress_json
from sample_lms.canvas.files import file_json
from sample_lms.canvas.quizzes import QUIZ, classic
from sample_lms.canvas.records import Attachment, BackgroundJob, Reply, Report
from sample_lms.canvas.roles import TEST_STUDENT
from sample_lms.canvas.site import site
from sample_lms.school.quizzes import Quiz
from sample_lms.school.surveys import Survey

SPANISH = {"name": "nombre", "section": "sección", "submitted": "entregado", "attempt": "intento", "score": "puntaje"}


@dataclass(frozen=True)
class _Submission:
    user_id: int
    number: int
    finished_at: int
    answers: dict[int, tuple[str, float]]
    """Text and points, by question."""

    @property
    def score(self) -> float:
        return sum(points for _, points in self.answers.values())


def _survey_submissions(survey: Survey) -> tuple[dict[int, str], list[_Submission]]:
    questions = {each.id: each.text for each in survey.questions}

    def cells(answers: dict[int, str]) -> dict[int, tuple[str, float]]:
        ticked = {each.id: answers.get(each.id, "") for each in survey.questions if each.several}
        joined = {key: text.replace(",", r"\,").replace("\n", ",") for key, text in ticked.items()}
        return {key: ((answers | joined).get(key, ""), 0.0) for key in questions}

    return questions, [_Submission(each.user_id, 1, each.given_at, cells(each.answers)) for each in survey.responses]


def _quiz_submissions(quiz: Quiz) -> tuple[dict[int, str], list[_Submission]]:
    asked = [slot[0] for slot in quiz.slots if len(slot) == 1]
    submissions = []
    for user_id in dict.fromkeys(each.user_id for each in quiz.attempts):
        for number, attempt in attempts.finished(quiz, user_id):
            asked += [each.question for each in attempt.responses]
            answers = {
                attempts.question_id(quiz, each.question): (
                    "".join(each.tries[:1]).replace(",", r"\," if each.question.choices else ","),
                    attempts.points(each) or 0.0,
                )
                for each in attempt.responses
            }
            submissions.append(_Submission(user_id, number, attempt.finished_at, answers))
    return {attempts.question_id(quiz, each): each.text for each in asked}, submissions


def _table(caller: Caller, quiz: Quiz | Survey, all_versions: bool) -> bytes:
    canvas, course = site(), caller.course
    questions, submissions = _quiz_submissions(quiz) if isinstance(quiz, Quiz) else _survey_submissions(quiz)
    submissions = [
        each
        for each in submissions
        if each.user_id in course.enrolments and course.enrolments[each.user_id].role != TEST_STUDENT
    ]
    if not all_versions:
        submissions = list({each.user_id: each for each in sorted(submissions, key=lambda each: each.score)}.values())
    named, sis = not (isinstance(quiz, Survey) and quiz.anonymous), caller.can("read_sis")
    shown = {"name": named, "id": named, "sis_id": named and sis, "section": True, "section_id": True}
    shown |= {"section_sis_id": sis, "submitted": True, "attempt": all_versions}
    words, worth = SPANISH if canvas.report_language == "es" else {}, float(isinstance(quiz, Quiz))

    text = io.StringIO()
    table = csv.writer(text)
    header = [name for name, present in shown.items() if present]
    header += [cell for key, question in questions.items() for cell in (f"{key}: {question}", str(worth))]
    table.writerow([words.get(cell, cell) for cell in (*header, "n correct", "n incorrect", "score")])
    for each in sorted(submissions, key=lambda each: -each.finished_at):
        user = canvas.school.users[each.user_id]
        section = canvas.sections(course, user)[0]
        submitted = f"{datetime.fromtimestamp(each.finished_at, UTC):%Y-%m-%d %H:%M:%S} UTC"
        about = (user.name, user.id, user.number, section.name, section.id, "", submitted, each.number)
        right = sum(points > 0 for _, points in each.answers.values())
        table.writerow(
            [cell for cell, present in zip(about, shown.values(), strict=True) if present]
            + [cell for key in questions for cell in each.answers.get(key, ("", ""))]
            + [right, len(each.answers) - right, each.score]
        )
    return text.getvalue().encode()


def _report(quiz: Quiz | Survey, all_versions: bool, caller: Caller) -> Reply:
    report = site().reports[quiz.id, all_versions]
    reply: Reply = {
        "id": report.id,
        "quiz_id": quiz.id,
        "report_type": "student_analysis",
        "includes_all_versions": all_versions,
        "anonymous": isinstance(quiz, Survey) and quiz.anonymous,
        "generatable": True,
        "progress_url": progress_json(report.job)["url"],
    }
    if "progress" in caller.includes:
        reply["progress"] = progress_json(report.job)
    if made := site().generated_files.get(report.file.id):
        reply["file"] = file_json(made)
    return reply


@endpoint("POST", f"{QUIZ}/reports", "view_all_grades")
def create_report(caller: Caller, quiz_id: int) -> Reply:
    """One that is still current is given again."""
    canvas, quiz, asked = site(), find(classic(caller), quiz_id), parameters().get("quiz_report", {})
    if asked.get("report_type") != "student_analysis":
        fail(400, "invalid report_type")
    all_versions = is_true(asked.get("includes_all_versions"))
    earlier, data = canvas.reports.get((quiz.id, all_versions)), _table(caller, quiz, all_versions)
    if earlier and earlier.job.state in ("queued", "running"):
        fail(409, "report is already being generated")
    if not earlier or earlier.file.data != data:
        file = Attachment(canvas.school.new_id(), caller.course.id, f"{quiz.title} Student Analysis Report.csv", data)

        def work(job: BackgroundJob) -> None:
            canvas.generated_files[file.id] = file

        canvas.reports[quiz.id, all_versions] = Report(canvas.school.new_id(), canvas.queue("quiz_report", work), file)
    return _report(quiz, all_versions, caller)


@endpoint("GET", f"{QUIZ}/reports/:id", "view_all_grades")
def show_report(caller: Caller, quiz_id: int, report_id: int) -> Reply:
    for (owner, all_versions), report in site().reports.items():
        if (owner, report.id) == (quiz_id, report_id):
            return _report(find(classic(caller), quiz_id), all_versions, caller)
    missing()
