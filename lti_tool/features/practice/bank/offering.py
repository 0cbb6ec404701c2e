"""Which hosted questions may be offered to students now. Jobs and pages all ask here."""

from sqlalchemy import BindParameter, ColumnElement, Select, and_, bindparam, select

from lti_tool.core.database import db, now
from lti_tool.features.practice.bank.models import Category, HostedQuestion, Membership

NOT_WITHHELD = and_(
    HostedQuestion.change.is_(None), HostedQuestion.flag.is_(None), ~HostedQuestion.excluded, ~HostedQuestion.held_back
)


def is_open() -> ColumnElement[bool]:
    """Of a category. The time is taken when the statement runs, so the statement can be kept."""
    return Category.opens_at <= bindparam(None, callable_=now, type_=Category.opens_at.type)


def in_category(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """Of a question: it is in a category that meets the conditions."""
    own = select(Membership.question_id).join(Category).where(Membership.question_id == HostedQuestion.id)
    return own.where(*conditions).correlate(HostedQuestion).exists()


def is_offered(joined: bool = False) -> ColumnElement[bool]:
    """Of a question. A query that has `joined` its categories gets it once for each that is open."""
    return and_(NOT_WITHHELD, is_open() if joined else in_category(is_open()))


def offered(course_id: int) -> Select[HostedQuestion]:
    """They are the same for every student. Narrow it with `where` and `with_only_columns`, since content is large."""
    return select(HostedQuestion).where(HostedQuestion.course_id == course_id, is_offered())


def with_offers(course_id: int | BindParameter[int]) -> Select[Category]:
    """The categories that have a question on offer, in the order of their import."""
    with_offer = select(Membership.category_id).join(HostedQuestion).where(Membership.category_id == Category.id)
    query = select(Category).where(Category.course_id == course_id, is_open(), with_offer.where(NOT_WITHHELD).exists())
    return query.order_by(Category.id)


def open_categories(course_id: int) -> list[Category]:
    return list(db.scalars(with_offers(course_id)))
