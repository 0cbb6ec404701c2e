"""Classic question banks: one for each random slot of a quiz, and any that a test has added."""

from flask import Response, request

from sample_lms.canvas.api import Caller, endpoint, fail, find, missing, paged
from sample_lms.canvas.gradebook import quiz_type
from sample_lms.canvas.quizzes import bank_id, bank_question
from sample_lms.canvas.records import QuestionBank
from sample_lms.canvas.site import site
from sample_lms.school.quizzes import Quiz


def _banks() -> list[QuestionBank]:
    if site().lacks_question_banks:
        missing()
    drawn_from = [
        QuestionBank(bank_id(quiz, place), course.id, f"{quiz.title}, pool {place + 1}", list(map(bank_question, slot)))
        for course, quiz in site().school.all(Quiz)
        for place, slot in enumerate(quiz.slots)
        if len(slot) > 1 and quiz_type(quiz) != "new"
    ]
    return drawn_from + site().question_banks


@endpoint("GET", "/api/v1/question_banks")
def list_question_banks(caller: Caller) -> Response:
    course_id = request.args.get("context_id", type=int)
    if request.args.get("context_type") != "Course":
        fail(400, "The sample LMS has only courses' banks.")
    Caller(caller.user, [], course_id).require("read_question_banks")
    return paged(
        [
            {"id": each.id, "context_id": course_id, "context_type": "Course", "title": each.title}
            | ({"assessment_question_count": len(each.questions)} if "include_question_count" in request.args else {})
            for each in _banks()
            if each.course_id == course_id
        ]
    )


@endpoint("GET", "/api/v1/question_banks/:id/questions")
def list_bank_questions(caller: Caller, key: int) -> Response:
    bank = find(_banks(), key)
    Caller(caller.user, [], bank.course_id).require("read_question_banks")
    return paged(bank.questions)
