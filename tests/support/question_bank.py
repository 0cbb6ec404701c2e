"""The question bank as a teacher uses it, and students' answers without the player."""

from io import BytesIO

from sqlalchemy import select

from lti_tool.core.courses import Course, people_of
from lti_tool.core.database import db
from lti_tool.features.practice.bank import offering
from lti_tool.features.practice.bank.answers import record_answer
from lti_tool.features.practice.bank.models import Category, HostedQuestion
from support.installation import run_jobs


def gift(**categories):
    """Each category's questions by name: its text, which gets two choices unless it has braces of its own."""
    blocks = []
    for category, questions in categories.items():
        blocks.append(f"$CATEGORY: {category}")
        blocks += [f"::{name}::{text}{'' if '{' in text else ' {=yes ~no}'}" for name, text in questions.items()]
    return "\n\n".join(blocks).encode()


def upload(teacher, content, name="bank.txt", run=True):
    """Returns the bank's page afterwards."""
    teacher.post("practice/bank/imports", files=(BytesIO(content), name))
    if run:
        run_jobs()
    return teacher.get("practice/bank")


def set_categories(teacher, action, *names, **fields):
    ids = db.scalars(select(Category.id).filter_by(course_id=teacher.course_id).where(Category.name.in_(names))).all()
    assert len(ids) == len(names)
    return teacher.post("practice/bank/categories", action=action, id=ids, **fields)


def hosted(name):
    db.remove()
    return db.scalars(select(HostedQuestion).where(HostedQuestion.name.startswith(name))).one()


def decide(teacher, decision, *names):
    return teacher.post("practice/bank/questions", decision=decision, id=[hosted(each).id for each in names])


def offered(visitor):
    db.remove()
    return set(db.scalars(offering.offered(visitor.course_id).with_only_columns(HostedQuestion.name)))


def person_id(visitor, user):
    return people_of(db.get(Course, visitor.course_id))[str(user.id)].id


def answer(visitor, user, name, response="no", fraction=0.0):
    question = hosted(name)
    record_answer(person_id(visitor, user), question.id, response, fraction)
    db.commit()
