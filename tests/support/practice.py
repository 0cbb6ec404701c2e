"""The practice feature as a teacher and a student use it."""

import time

from sample_lms.school.quizzes import Attempt, Quiz, Response
from support.installation import run_jobs
from support.sample_lms import document

DAY = 86_400


def quiz_named(course, words):
    return next(quiz for quiz in course.all(Quiz) if words in quiz.title)


def mark_for_practice(teacher, *quizzes, vouched=False):
    """Tick these quizzes and no other, and let the jobs run."""
    page = document(teacher.get("practice/quizzes"))
    boxes = {box.getnext().text.strip(): box.get("value") for box in page.xpath("//table//input[@name='practice']")}
    ticked = [boxes[quiz.title] for quiz in quizzes]
    teacher.post("practice/quizzes", listed=list(boxes.values()), practice=ticked, vouched=ticked if vouched else [])
    run_jobs()


def sit(school, quiz, student, right, days_ago=0, state="finished"):
    """An attempt in which every question is answered rightly, or wrongly."""
    at = int(time.time() - days_ago * DAY)
    responses = [Response(slot[0], list(slot[0].choices[not right :][:1])) for slot in quiz.slots]
    quiz.attempts.append(Attempt(school.new_id(), student.id, responses, at, at, state))
    return quiz.attempts[-1]


def offers(response):
    """The problems in a widget, in the order shown."""
    return document(response).xpath("//input[@name='problem']/@value")


def offered_quizzes(response):
    return document(response).xpath("//h2[starts-with(@id, 'group-')]/text()")


def progress(response):
    return [" ".join(item.text_content().split()) for item in document(response).xpath("//ul[@class='strengths']/li")]
