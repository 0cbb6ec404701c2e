"""Who practised what, and the wrong answers most often given. `students` is None for the whole class."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, case, func, select

from engines.questions.records import FULL_MARKS, Question
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.core.rights import Role
from lti_tool.features.practice.bank.answers import COUNTS, IS_WRONG
from lti_tool.features.practice.bank.models import Answer, Category, HostedQuestion, Membership
from lti_tool.features.practice.bank.offering import is_open

SHARED_FROM = 2
"""A mistake is common once this many students have made it."""
_MISTAKES_SHOWN = 5
_TALLY = func.count(), func.count(case((Answer.fraction >= FULL_MARKS, 1))), func.max(Answer.answered_at)
Students = Collection[int] | None


class Tally(NamedTuple):
    answers: int
    right: int
    latest: datetime


class Mistakes(NamedTuple):
    students: int
    """All who have answered the question."""
    responses: list[tuple[str, int]]
    """With how many students gave each, commonest first."""


def _among(course_id: int, students: Students) -> ColumnElement[bool]:
    enrolled = select(Person.id).filter_by(course_id=course_id, role=Role.STUDENT, active=True)
    # With + 0, the database goes by the question's index and not through every answer of each student.
    return (Answer.student_id + 0).in_(enrolled if students is None else students)


def by_student(students: Collection[int], category_id: int | None = None) -> dict[int, Tally]:
    query = select(Answer.student_id, *_TALLY).where(Answer.student_id.in_(students)).group_by(Answer.student_id)
    if category_id is not None:
        query = query.where(
            (Answer.question_id + 0).in_(select(Membership.question_id).filter_by(category_id=category_id))
        )
    return {student: Tally._make(rest) for student, *rest in db.execute(query)}


def who_practised(category_id: int) -> set[int]:
    members = select(Membership.question_id).filter_by(category_id=category_id)
    return set(db.scalars(select(Answer.student_id).where(Answer.question_id.in_(members)).distinct()))


def by_category(students: Collection[int]) -> dict[int, dict[str, Tally]]:
    """For each student, under the names of categories that have been open, the most practised first."""
    query = select(Answer.student_id, Category.name, *_TALLY).select_from(Answer)
    query = query.join(Membership, Membership.question_id == Answer.question_id).join(Category)
    query = query.where(Answer.student_id.in_(students), is_open() | Category.was_open)
    found = defaultdict[int, dict[str, Tally]](dict)
    grouped = query.group_by(Answer.student_id, Category.name).order_by(func.count().desc(), Category.name)
    for student, name, *rest in db.execute(grouped):
        found[student][name] = Tally._make(rest)
    return found


def latest_answers(student_id: int, limit: int) -> Sequence[tuple[Answer, Question]]:
    theirs = select(Answer, HostedQuestion.content).join(HostedQuestion).where(Answer.student_id == student_id)
    return db.execute(theirs.order_by(Answer.id.desc()).limit(limit)).all()


def last_answers_to(question: HostedQuestion, students: Students) -> list[tuple[int, int]]:
    """For each student, the id of their last answer and how many they gave. The latest come first."""
    last = func.max(Answer.id)
    query = select(last, func.count()).filter_by(question_id=question.id).where(_among(question.course_id, students))
    return [(number, tries) for number, tries in db.execute(query.group_by(Answer.student_id).order_by(last.desc()))]


def most_mistaken(course_id: int, students: Students) -> list[int]:
    """The ids of the questions that have a common mistake, the commonest first."""
    ours = HostedQuestion.course_id == course_id, HostedQuestion.same_mistake >= SHARED_FROM, ~HostedQuestion.excluded
    if students is None:
        ranked = select(HostedQuestion.id).where(*ours).order_by(HostedQuestion.same_mistake.desc(), HostedQuestion.id)
        return list(db.scalars(ranked))
    number = func.count(Answer.student_id.distinct())
    wrong = select(Answer.question_id).join(HostedQuestion).where(*ours, COUNTS, IS_WRONG)
    common = wrong.where(Answer.student_id.in_(students)).group_by(Answer.question_id, Answer.response)
    return list(dict.fromkeys(db.scalars(common.having(number >= SHARED_FROM).order_by(number.desc()))))


def mistakes(course_id: int, question_ids: Collection[int], students: Students) -> dict[int, Mistakes]:
    number = func.count(Answer.student_id.distinct())
    counted = select(Answer.question_id, number).join(HostedQuestion).group_by(Answer.question_id)
    counted = counted.where(Answer.question_id.in_(question_ids), COUNTS, _among(course_id, students))
    found = {question: Mistakes(total, []) for question, total in db.execute(counted)}
    wrong = counted.add_columns(Answer.response).where(IS_WRONG).group_by(Answer.response)
    for question, total, response in db.execute(wrong.order_by(number.desc(), Answer.response)):
        if question in found and len(found[question].responses) < _MISTAKES_SHOWN:
            found[question].responses.append((response, total))
    return found
