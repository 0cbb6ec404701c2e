"""Where the page of a quiz, survey or forum sends its forms. The endpoints have the names that the templates use."""

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from sample_lms.canvas.site import site
from sample_lms.school.forums import Forum
from sample_lms.school.quizzes import Quiz
from sample_lms.school.records import Course, Kind
from sample_lms.school.surveys import Survey
from sample_lms.student_forms import reply_in_forum, take_quiz, take_survey

quizzes, surveys, forums = (Blueprint(name, __name__) for name in ("quiz", "feedback", "forum"))


def _requested(kind: type[Kind]) -> tuple[Course, Kind]:
    return site().school.with_course(kind, request.args.get("id", type=int)) or abort(404)


@quizzes.post("/quizzes/submit")
def finish() -> ResponseReturnValue:
    course, quiz = _requested(Quiz)
    attempt = take_quiz(site().school, course, quiz)
    return redirect(url_for("pages.quiz", course_id=course.id, quiz_id=quiz.id, attempt=attempt.id))


@surveys.post("/surveys/submit")
def complete() -> ResponseReturnValue:
    course, survey = _requested(Survey)
    take_survey(site().school, course, survey)
    return redirect(url_for("pages.quiz", course_id=course.id, quiz_id=survey.id))


@surveys.post("/surveys/dates")
def close_or_reopen() -> ResponseReturnValue:
    course, survey = _requested(Survey)
    survey.close_or_reopen()
    return redirect(url_for("pages.quiz", course_id=course.id, quiz_id=survey.id))


@forums.post("/discussions/reply")
def reply() -> ResponseReturnValue:
    course, forum = _requested(Forum)
    reply_in_forum(site().school, course, forum)
    return redirect(url_for("pages.discussion", course_id=course.id, topic_id=forum.id))
