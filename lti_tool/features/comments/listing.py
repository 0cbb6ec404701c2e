"""Finding a page of answers in SQL, so that a survey of any size opens quickly."""

from collections.abc import Mapping, Sequence
from typing import Any

from flask import request
from sqlalchemy import ColumnElement, and_, func, or_, select, true
from sqlalchemy.orm import joinedload

from engines.comments.records import LABELS
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.comments.audience import IS_LEAD, Reading
from lti_tool.features.comments.models import Answer
from lti_tool.features.comments.storing import searchable
from lti_tool.web.names import searched
from lti_tool.web.paging import PAGE_SIZE, Page, page_bounds

BY_PRIORITY = (Answer.urgent.desc(), Answer.priority.desc(), Answer.id.desc())
BY_RANK = (Answer.urgent.desc(), Answer.rank.asc().nulls_last(), *BY_PRIORITY[1:])
BY_THEME = (Answer.theme.asc().nulls_last(), *BY_PRIORITY)

FILTERS: dict[str, ColumnElement[bool]] = {
    **{label: getattr(Answer, label).is_(True) for label in LABELS},
    "unhandled": ~Answer.handled & (Answer.urgent | ~Answer.junk),
    "handled": Answer.handled.is_(True),
    "corrected": Answer.corrections.is_not(None),
}
_MOST_WORDS = 12


def authors_sought(reading: Reading) -> list[int]:
    """Those whose name is in the page's search box, if they wrote answers that this reader sees under that name."""
    if not request.args.get("q", "").strip():
        return []
    authors = select(Person.id, Person.name).where(Person.id.in_(select(Answer.author_id).where(reading.scope)))
    return [each.id for each in searched(db.execute(authors), lambda each: each.name)]


def matching(reading: Reading, query: Mapping[str, str], authors: Sequence[int]) -> ColumnElement[bool]:
    """The answers that a page's search and filters ask for."""
    asked = {name: value.replace("\0", "") for name, value in query.items()}
    words = searchable(asked.get("q", "")).split()[:_MOST_WORDS]
    said = and_(true(), *(Answer.searchable.contains(word, autoescape=True) for word in words))
    conditions = [or_(said, Answer.author_id.in_(authors)) if authors else said]
    conditions.append(FILTERS.get(asked.get("show", ""), true()))
    if asked.get("question"):
        conditions.append(Answer.question == asked["question"])
    if not reading.partial:
        if (theme := theme_of(reading, asked)) is not None:
            conditions.append(Answer.theme == theme)
        if asked.get("like"):
            conditions.append(Answer.lead == asked["like"])
    return and_(*conditions)


def theme_of(reading: Reading, query: Mapping[str, str]) -> int | None:
    themes = () if reading.partial else reading.survey.themes
    return next((index for index in range(len(themes)) if str(index) == query.get("theme")), None)


def folded(reading: Reading, condition: ColumnElement[bool]) -> ColumnElement[bool]:
    """One answer for each set of repeats in which any meets the condition."""
    if reading.partial:
        return condition
    return IS_LEAD & Answer.id.in_(select(Answer.lead).where(reading.scope, condition).correlate(None))


def page_of_answers(
    reading: Reading, condition: ColumnElement[bool], order: Sequence[Any] = BY_PRIORITY, size: int = PAGE_SIZE
) -> Page[Answer]:
    total = db.scalar(select(func.count(Answer.id)).where(reading.scope, condition)) or 0
    number, count, first = page_bounds(total, size)
    ids = db.scalars(select(Answer.id).where(reading.scope, condition).order_by(*order).offset(first).limit(size)).all()
    rows = db.scalars(select(Answer).where(Answer.id.in_(ids)).options(joinedload(Answer.author)).order_by(*order))
    return Page(rows.all(), number, count, total)


def quotes(reading: Reading) -> dict[str, str]:
    """The themes' quotes, by the answer's id."""
    ids = [key for theme in reading.survey.themes for key in theme.quotes]
    fit = reading.scope & Answer.id.in_(ids) & ~Answer.abusive & ~Answer.junk
    return {each.id: each.excerpt or each.text for each in db.scalars(select(Answer).where(fit))}
