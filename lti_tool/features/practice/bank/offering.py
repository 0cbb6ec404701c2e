"""Which hosted questions may be offered to students now. Jobs and pages all ask here."""

from sqlalchemy import ColumnElement, Select, and_, select

from lti_tool.core.database import db, now
from lti_tool.features.practice.bank.models import Category, HostedQuestion, Membership

NOT_WITHHELD = and_(
    HostedQuestion.change.is_(None), HostedQuestion.flag.is_(None), ~HostedQuestion.excluded, ~HostedQuestion.held_back
)


def is_open() -> ColumnElement[bool]:
    """Of a category."""
    return Category.opens_at <= now()


def in_category(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """Of a question: it is in a category that meets the conditions."""
    own = select(Membership.question_id).join(Category).where(Membership.question_id == HostedQuestion.id)
    return own.where(*conditions).correlate(HostedQuestion).exists()


def offered(course_id: int) -> Select[HostedQuestion]:
    """They are the same for every student. Narrow it with `where` and `with_only_columns`, since content is large."""
    return select(HostedQuestion).where(HostedQuestion.course_id == course_id, NOT_WITHHELD, in_category(is_open()))


def open_categories(course_id: int) -> list[Category]:
    """Those that have a question on offer, in the order of their import."""
    with_offer = select(Membership.category_id).join(HostedQuestion).where(Membership.category_id == Category.id)
    query = select(Category).where(Category.course_id == course_id, is_open(), with_offer.where(NOT_WITHHELD).exists())
    return list(db.scalars(query.order_by(Category.id)))
