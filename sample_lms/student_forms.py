"""The forms with which a visitor takes a quiz or a survey as any student, or replies in a forum, in either LMS."""

import time
from random import Random

from flask import abort, render_template, request

from sample_lms.school.forums import Forum
from sample_lms.school.quizzes import Attempt, Question, Quiz, Response
from sample_lms.school.records import Course, School
from sample_lms.school.surveys import Survey


def _drawn(quiz: Quiz) -> list[Question]:
    return [Random(len(quiz.attempts)).choice(slot) for slot in quiz.slots]


def _student_id(course: Course) -> int:
    return (course.enrolments.get(request.form.get("user", 0, type=int)) or abort(400)).user.id


def quiz_page(course: Course, quiz: Quiz) -> str:
    finished = next((each for each in quiz.attempts if each.id == request.args.get("attempt", type=int)), None)
    return render_template("quiz.html", course=course, activity=quiz, questions=_drawn(quiz), finished=finished)


def take_quiz(school: School, course: Course, quiz: Quiz) -> Attempt:
    responses = [
        Response(question, list(filter(None, request.form.getlist(f"q{slot}"))))
        for slot, question in enumerate(_drawn(quiz), 1)
    ]
    now = int(time.time())
    attempt = Attempt(school.new_id(), _student_id(course), responses, now, now)
    quiz.attempts.append(attempt)
    return attempt


def survey_page(course: Course, survey: Survey) -> str:
    return render_template("feedback.html", course=course, activity=survey)


def take_survey(school: School, course: Course, survey: Survey) -> None:
    answers = {question: "\n".join(request.form.getlist(f"q{question.id}")) for question in survey.questions}
    if any(each.choices and not set(answer.splitlines()) <= set(each.choices) for each, answer in answers.items()):
        abort(400)
    survey.respond(school.new_id(), _student_id(course), *answers.values())


def forum_page(course: Course, forum: Forum) -> str:
    return render_template("forum.html", course=course, activity=forum)


def reply_in_forum(school: School, course: Course, forum: Forum) -> None:
    post = next((each for each in forum.posts if each.id == request.args.get("to", type=int)), None) or abort(404)
    forum.post(school.new_id(), course.teacher.id, request.form["text"], to=post)
