"""A course's hosted questions and the answers given in place, as the engine's input."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import select

from engines.practice.records import Problem, Try
from lti_tool.core.database import db, now
from lti_tool.features.practice.bank import offering
from lti_tool.features.practice.bank.answers import COUNTS
from lti_tool.features.practice.bank.exported import owner_of
from lti_tool.features.practice.bank.models import Answer, Category, HostedQuestion, Membership
from lti_tool.features.practice.bank.quiz_matching import identities, same_questions

_RATING = re.compile(r"(very )?(easy|medium|hard|difficult)|[\d\W]*", re.IGNORECASE)


class BankData:
    def __init__(self, course_id: int, quiz_texts: Mapping[str, str]) -> None:
        """`quiz_texts` has the text of each question in the course's quizzes, by its key."""
        question, ours = HostedQuestion, HostedQuestion.course_id == course_id
        hosted = identities(course_id)
        self.same_as = same_questions(hosted, quiz_texts) if hosted else {}
        """The hosted problem that a quiz's key stands for."""
        on_offer = offering.offered(course_id).with_only_columns(question.problem, question.id).order_by(question.id)
        self.offered: dict[str, int] = dict(db.execute(on_offer).all())
        """The id of each problem's question."""

        answers = select(Answer.student_id, question.problem, Answer.answered_at, Answer.fraction).join(question)
        self.tries = [
            Try(str(student), problem, at.timestamp(), fraction)
            for student, problem, at, fraction in db.execute(answers.where(ours, COUNTS).order_by(Answer.id))
        ]
        shown, categories = self.offered.keys() | {each.problem for each in self.tries}, _known_categories(course_id)
        described = select(question.id, question.problem, question.text, question.tags).where(ours)
        self.described = {
            problem: _problem(problem, text, tags, categories[number])
            for number, problem, text, tags in db.execute(described.order_by(question.id))
            if problem in shown or categories[number]
        }
        """With the teacher's concepts: those of which students may know the category."""
        self.problems = [each for each in self.described.values() if each.id in shown]
        """Those that are on offer, or have been answered in place."""


def concept_in_tag(tag: str) -> str:
    """Empty for a tag that rates or files a question, such as "hard" or "Bloom:3". "Topic:Limits" gives "Limits"."""
    *scheme, name = (part.strip() for part in re.split("(?<!:):(?!:)", tag))
    return "" if _RATING.fullmatch(name) or (scheme and re.search(r"\d", name)) else name


def _known_categories(course_id: int) -> Mapping[int, list[Category]]:
    """For each question. The name of a category that was never open could tell of an exam."""
    known = select(Category).where(Category.course_id == course_id, offering.is_open() | Category.was_open)
    by_id, found = {each.id: each for each in db.scalars(known)}, defaultdict(list)
    members = select(Membership.question_id, Membership.category_id).where(Membership.category_id.in_(by_id))
    for question_id, category_id in db.execute(members.order_by(Membership.category_id)):
        found[question_id].append(by_id[category_id])
    return found


def _problem(problem: str, text: str, tags: Sequence[str], categories: Sequence[Category]) -> Problem:
    """It has no title, since a question's name can give its answer away."""
    categories = [each for each in categories if each.opens_at and each.opens_at <= now()] or categories
    concepts = (*(each.name for each in categories if each.is_topic), *filter(None, map(concept_in_tag, tags)))
    activity = (owner_of(categories[0].name) or categories[0].name) if categories else ""
    return Problem(problem, text=text, activity=activity, concepts=concepts)
