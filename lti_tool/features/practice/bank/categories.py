"""Opening, closing and deleting categories."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, select

from engines.practice.encoder_texts import problem_text, truncate
from engines.practice.records import Problem
from lti_tool.core import clock
from lti_tool.core.database import db, now
from lti_tool.features.practice.bank.models import Category, HostedImage, HostedQuestion, Membership
from lti_tool.features.practice.bank.offering import in_category
from lti_tool.features.practice.deleted_uploads import KEPT_FOR
from lti_tool.privacy.vectors import erase_vectors


class Opening(NamedTuple):
    """All that the teacher decides about a category."""

    id: int
    opens_at: datetime | None
    deleted_at: datetime | None = None


def opening_of(category: Category) -> Opening:
    return Opening(category.id, category.opens_at, category.deleted_at)


def set_opening(category: Category, opening: Opening) -> None:
    category.was_open |= bool(category.opens_at and category.opens_at <= now())
    category.opens_at, category.deleted_at = opening.opens_at, opening.deleted_at
    category.opening_due = opening.opens_at if opening.opens_at and opening.opens_at > now() else None


def categories_of(course_id: int) -> list[Category]:
    """As a tree would list them, with the quizzes last."""
    found = db.scalars(select(Category).filter_by(course_id=course_id, deleted_at=None).order_by(Category.id)).all()
    order: dict[tuple[str, ...], int] = {}

    def position(each: Category) -> tuple[bool, list[int]]:
        path = (*each.parents, each.name)
        return each.is_quiz, [order.setdefault(path[: depth + 1], len(order)) for depth in range(len(path))]

    return sorted(found, key=position)


def deleted_categories(course_id: int) -> Sequence[Category]:
    recent = select(Category).filter_by(course_id=course_id).where(Category.deleted_at >= now() - KEPT_FOR)
    return db.scalars(recent.order_by(Category.deleted_at.desc(), Category.id)).all()


def purge() -> set[int]:
    """Erase what was deleted long enough ago, with its answers. Returns the courses that lost questions."""
    if not clock.is_trusted():
        return set()
    expired = Category.deleted_at < now() - KEPT_FOR
    in_expired = HostedQuestion.id.in_(select(Membership.question_id).join(Category).where(expired))
    orphans = delete(HostedQuestion).where(in_expired, ~in_category(Category.deleted_at.is_(None) | ~expired))
    returning = orphans.returning(HostedQuestion.course_id, HostedQuestion.text)
    erased = db.execute(returning, execution_options={"synchronize_session": False}).all()
    forget_vectors(text for _, text in erased)
    # A quiz stays for as long as it holds back a question.
    has_members = select(Membership.question_id).where(Membership.category_id == Category.id).exists()
    unneeded = delete(Category).where(expired, ~(Category.is_quiz & has_members))
    db.execute(unneeded, execution_options={"synchronize_session": False})
    courses = {course_id for course_id, _ in erased}
    for course_id in courses:
        _erase_unused_images(course_id)
    return courses


def forget_vectors(texts: Iterable[str]) -> None:
    erase_vectors(truncate(problem_text(Problem("", text=text))) for text in texts)


def _erase_unused_images(course_id: int) -> None:
    contents = select(HostedQuestion.content, HostedQuestion.earlier_content).filter_by(course_id=course_id)
    used = {name for row in db.execute(contents) for each in row if each for name in each.images}
    stored = set(db.scalars(select(HostedImage.name).filter_by(course_id=course_id)))
    db.execute(delete(HostedImage).filter_by(course_id=course_id).where(HostedImage.name.in_(stored - used)))
