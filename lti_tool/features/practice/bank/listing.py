"""The bank as the teacher's lists show it: each question's state, and what waits for a decision."""

from collections import Counter, defaultdict
from collections.abc import Collection
from enum import StrEnum

from sqlalchemy import ColumnElement, Select, Text, case, cast, func, select

from lti_tool.core.database import db
from lti_tool.features.practice.bank.models import Category, HostedQuestion, Membership, QuestionReport
from lti_tool.features.practice.bank.offering import in_category, is_offered, is_open


class State(StrEnum):
    """The first that applies to a question."""

    EXCLUDED = "excluded"
    TO_CONFIRM = "confirm"
    TO_CHECK = "check"
    HELD = "held"
    UNCHECKED = "unchecked"
    """It has yet to be compared with the quizzes."""
    OFFERED = "offered"
    CLOSED = "closed"


_IS_HELD = HostedQuestion.held_back & (cast(HostedQuestion.found_in, Text) != "[]")
_IS_REPORTED = HostedQuestion.id.in_(select(QuestionReport.question_id).filter_by(settled_at=None))
_WAITING = {
    State.TO_CONFIRM: HostedQuestion.change.is_not(None),
    State.TO_CHECK: HostedQuestion.flag.is_not(None),
    State.HELD: _IS_HELD,
}


def state() -> ColumnElement[str]:
    return case(
        (HostedQuestion.excluded, State.EXCLUDED.value),
        *((condition, name.value) for name, condition in _WAITING.items()),
        (HostedQuestion.held_back, State.UNCHECKED.value),
        (in_category(is_open()), State.OFFERED.value),
        else_=State.CLOSED.value,
    )


def listed(course_id: int, show: str = "", category_id: int | None = None) -> Select[int]:
    """The ids of the questions in a list. Outside one category, only what has been opened waits for a decision."""
    ours = Category.course_id == course_id, Category.deleted_at.is_(None)
    members = select(Membership.question_id).join(Category).where(*ours)
    if category_id is not None:
        members = members.where(Category.id == category_id)
    query = select(HostedQuestion.id).filter_by(course_id=course_id).where(HostedQuestion.id.in_(members))
    if show in _WAITING:
        waits = _WAITING[State(show)]
        if category_id is None:
            waits &= in_category(Category.opens_at.is_not(None))
        return query.where(~HostedQuestion.excluded, waits | _IS_REPORTED if show == State.TO_CHECK else waits)
    if show == State.OFFERED:
        return query.where(is_offered())
    return query.where(HostedQuestion.excluded) if show == State.EXCLUDED else query


def count(course_id: int, show: str = "", category_id: int | None = None) -> int:
    return db.scalar(listed(course_id, show, category_id).with_only_columns(func.count(HostedQuestion.id))) or 0


def states_by_category(category_ids: Collection[int]) -> dict[int, Counter[str]]:
    members = select(Membership.category_id, state().label("state")).join(HostedQuestion)
    states = members.where(Membership.category_id.in_(category_ids)).subquery()
    found = defaultdict[int, Counter[str]](Counter)
    for category_id, name, number in db.execute(
        select(states.c.category_id, states.c.state, func.count()).group_by(*states.c)
    ):
        found[category_id][name] = number
    return found


def categories_by_question(question_ids: Collection[int]) -> dict[int, list[Category]]:
    members = select(Membership.question_id, Category).join(Category).filter_by(deleted_at=None).order_by(Category.id)
    found = defaultdict(list)
    for question_id, category in db.execute(members.where(Membership.question_id.in_(question_ids))):
        found[question_id].append(category)
    return found


def report_counts(question_ids: Collection[int]) -> dict[int, int]:
    unsettled = select(QuestionReport.question_id, func.count()).filter_by(settled_at=None)
    theirs = unsettled.where(QuestionReport.question_id.in_(question_ids))
    return dict(db.execute(theirs.group_by(QuestionReport.question_id)).all())
