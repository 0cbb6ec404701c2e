"""Where a quiz's page sends a visitor's answers."""

from flask import Blueprint, redirect, url_for
from flask.typing import ResponseReturnValue

from sample_lms.moodle.pages import requested_activity
from sample_lms.moodle.site import site
from sample_lms.school.quizzes import Quiz
from sample_lms.student_forms import take_quiz

blueprint = Blueprint("quiz", __name__, url_prefix="/mod/quiz")


@blueprint.post("/processattempt.php")
def finish() -> ResponseReturnValue:
    course, quiz = requested_activity(Quiz)
    attempt = take_quiz(site().school, course, quiz)
    return redirect(url_for("pages.activity", module="quiz", id=quiz.module_id, attempt=attempt.id))
