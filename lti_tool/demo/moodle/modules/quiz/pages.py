"""Where a quiz's page sends a visitor's answers."""

from flask import Blueprint, redirect, url_for
from flask.typing import ResponseReturnValue

from lti_tool.demo.moodle.pages import requested_activity
from lti_tool.demo.moodle.site import site
from lti_tool.demo.school.quizzes import Quiz
from lti_tool.demo.taking import take_quiz

blueprint = Blueprint("quiz", __name__, url_prefix="/mod/quiz")


@blueprint.post("/processattempt.php")
def finish() -> ResponseReturnValue:
    course, quiz = requested_activity(Quiz)
    attempt = take_quiz(site().school, course, quiz)
    return redirect(url_for("pages.activity", module="quiz", id=quiz.module_id, attempt=attempt.id))
