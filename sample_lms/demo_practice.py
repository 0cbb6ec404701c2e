"""Gives the demo's course a question bank that is open, and a week of practice by its students."""

import math
from datetime import timedelta
from operator import itemgetter
from random import Random

from sqlalchemy import insert, select

from engines.questions.marking import Marked, Response, mark, right_response
from engines.questions.presenting import present
from engines.questions.records import Control, Question
from lti_tool.core.courses import Course, people_of
from lti_tool.core.database import db, now
from lti_tool.core.platforms import Platform
from lti_tool.core.question_banks.reader import read_bank
from lti_tool.features.practice import jobs
from lti_tool.features.practice.bank.categories import Opening, categories_of, set_opening
from lti_tool.features.practice.bank.exported import Export
from lti_tool.features.practice.bank.importing import store_exports
from lti_tool.features.practice.bank.models import Answer, BankImport, HostedQuestion
from lti_tool.features.practice.bank.records import Complaint
from lti_tool.features.practice.bank.reports import report_question
from lti_tool.features.practice.models import StudentState, practice_of, sources_of
from lti_tool.features.practice.pull import QuizPull
from sample_lms.school import records
from sample_lms.synthetic.question_bank import MISKEYED, TOPICS
from sample_lms.synthetic.question_export import CLOSED_CATEGORY, sample_export

_FILE = "questions-CS101.xml"
_NEVER_OFFERED = {MISKEYED.text, TOPICS["loops"][1].text}


def course_with_quizzes(platform: Platform, sample: records.Course) -> Course:
    """The tool's own course, with its quizzes listed, before anyone has launched."""
    course = Course(platform_id=platform.id, context_id=str(sample.id), lms_id=str(sample.id), title=sample.title)
    db.add(course)
    db.flush()
    practice_of(course.id)
    db.commit()
    QuizPull(course)
    return course


def add_practice(platform: Platform, sample: records.Course) -> None:
    """What a teacher would have done, and then the class. A worker reads the quizzes next."""
    course = course_with_quizzes(platform, sample)
    for source in sources_of(course.id):
        source.practice = source.details.title.startswith("Practice")
    week_ago = now() - timedelta(weeks=1)
    (report,) = store_exports(course.id, [Export(_FILE, read_bank(sample_export(), _FILE))])
    db.add(BankImport(course_id=course.id, name=_FILE, report=report, created_at=week_ago))
    for category in categories_of(course.id):
        set_opening(category, Opening(category.id, None if category.name == CLOSED_CATEGORY else week_ago))
    people = people_of(course)
    *questions, _closed = db.scalars(select(HostedQuestion).filter_by(course_id=course.id).order_by(HostedQuestion.id))
    # The first student, as whom the demo is entered, has yet to start.
    students = [people[str(each.id)].id for each in sample.students[1::2]]
    _practise(course, students, [each for each in questions if each.text not in _NEVER_OFFERED])
    comment = "I typed “stopping case”, which is what last year's notes call it."
    disputed = next(each for each in questions if each.name == "Where it stops")
    report_question(students[1], disputed.id, Complaint.WRONG_KEY, comment)
    jobs.pull.enqueue(course.id)
    db.commit()


def _practise(course: Course, students: list[int], questions: list[HostedQuestion]) -> None:
    random, answers = Random(0), []
    hardest = next(each for each in questions if each.name == "A recurrence")
    for place, student in enumerate(students):
        skill, at = random.gauss(0.8, 1), now() - timedelta(hours=random.uniform(2, 150))
        first = random.randrange(len(questions) - 8)
        tries = [(each, random.random() < 1 / (1 + math.exp(-skill))) for each in questions[first : first + 12]]
        if not place:
            tries = [each for each in tries if each[0] is not hardest] + [(hardest, False)] * 6
        for question, knows in tries:
            at += timedelta(seconds=random.uniform(20, 90))
            marked = _answer(question.content, knows, random)
            answer = {"student_id": student, "question_id": question.id, "answered_at": at}
            answers.append({**answer, "response": marked.summary, "fraction": marked.score})
        db.add(StudentState(student_id=student, course_id=course.id, practised_at=at))
    db.execute(insert(Answer), sorted(answers, key=itemgetter("answered_at")))


def _answer(question: Question, knows: bool, random: Random) -> Marked:
    while True:
        seed = random.randrange(2**31)
        response = right_response(question, seed) if knows else _guess(question, seed, random)
        marked = mark(question, seed, response, final=True)
        if isinstance(marked, Marked) and marked.right == knows:
            return marked


def _guess(question: Question, seed: int, random: Random) -> Response:
    response = {}
    for field in present(question, seed).all_fields:
        options = [each.id for each in field.options]
        typed = ("7", "7", "12") if field.control == Control.NUMBER else ("stopping case", "end case")
        count = {Control.ORDER: len(options), Control.CHECKBOXES: 2}.get(field.control, 1)
        response[field.name] = random.sample(options or typed, count)
    return response
