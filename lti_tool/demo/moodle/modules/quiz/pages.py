"""A quiz's page, where a visitor can answer as any student."""

import time
from random import Random

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_tool.demo.moodle.pages import requested_activity
from lti_tool.demo.moodle.site import site
from lti_tool.demo.school.quizzes import Attempt, Question, Quiz, Response
from lti_tool.demo.school.records import Course

blueprint = Blueprint("quiz", __name__, url_prefix="/mod/quiz")


def _drawn(quiz: Quiz) -> list[Question]:
    return [Random(len(quiz.attempts)).choice(slot) for slot in quiz.slots]


def view(course: Course, quiz: Quiz) -> str:
    finished = next((each for each in quiz.attempts if each.id == request.args.get("attempt", type=int)), None)
    return render_template("quiz.html", course=course, activity=quiz, questions=_drawn(quiz), finished=finished)


@blueprint.post("/processattempt.php")
def finish() -> ResponseReturnValue:
    course, quiz = requested_activity(Quiz)
    student = (course.enrolments.get(request.form.get("user", 0, type=int)) or abort(400)).user
    responses = [
        Response(question, list(filter(None, request.form.getlist(f"q{slot}"))))
        for slot, question in enumerate(_drawn(quiz), 1)
    ]
    now = int(time.time())
    attempt = Attempt(site().school.new_id(), student.id, responses, now, now)
    quiz.attempts.append(attempt)
    return redirect(url_for("pages.activity", module="quiz", id=quiz.module_id, attempt=attempt.id))
