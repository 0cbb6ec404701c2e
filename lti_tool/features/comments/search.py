"""Finding a page of answers in SQL, so that a survey of any size opens quickly."""

from collections.abc import Mapping, Sequence
from typing import Any

from flask import request
from sqlalchemy import ColumnElement, and_, func, or_, select, true
from sqlalchemy.orm import joinedload

from engines.comments.records import LABELS
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.comments.models import SurveyAnswer
from lti_tool.features.comments.storage import searchable
from lti_tool.features.comments.visibility import IS_REPRESENTATIVE, VisibleSurvey
from lti_tool.web.names import searched
from lti_tool.web.paging import PAGE_SIZE, Page, page_bounds

BY_PRIORITY = (SurveyAnswer.urgent.desc(), SurveyAnswer.priority.desc(), SurveyAnswer.id.desc())
BY_RANK = (SurveyAnswer.urgent.desc(), SurveyAnswer.rank.asc().nulls_last(), *BY_PRIORITY[1:])
BY_THEME = (SurveyAnswer.theme.asc().nulls_last(), *BY_PRIORITY)

FILTERS: dict[str, ColumnElement[bool]] = {
    **{label: getattr(SurveyAnswer, label).is_(True) for label in LABELS},
    "unhandled": ~SurveyAnswer.handled & (SurveyAnswer.urgent | ~SurveyAnswer.junk),
    "handled": SurveyAnswer.handled.is_(True),
    "corrected": or_(
        SurveyAnswer.corrections.is_not(None),
        *(SurveyAnswer.own_marks[label].as_boolean().is_not(None) for label in LABELS),
    ),
}
_MOST_WORDS = 12


def searched_authors(visible: VisibleSurvey) -> list[int]:
    """Those whose name is in the page's search box, if they wrote answers that this reader sees under that name."""
    if not request.args.get("q", "").strip():
        return []
    authors = select(Person.id, Person.name).where(Person.id.in_(select(SurveyAnswer.author_id).where(visible.scope)))
    return [each.id for each in searched(db.execute(authors), lambda each: each.name)]


def matching(visible: VisibleSurvey, query: Mapping[str, str], authors: Sequence[int]) -> ColumnElement[bool]:
    """The answers that a page's search and filters ask for."""
    asked = {name: value.replace("\0", "") for name, value in query.items()}
    words = searchable(asked.get("q", "")).split()[:_MOST_WORDS]
    has_words = and_(true(), *(SurveyAnswer.searchable.contains(word, autoescape=True) for word in words))
    conditions = [or_(has_words, SurveyAnswer.author_id.in_(authors)) if authors else has_words]
    conditions.append(FILTERS.get(asked.get("show", ""), true()))
    if asked.get("question"):
        conditions.append(SurveyAnswer.question == asked["question"])
    if not visible.own_groups_only:
        if (theme := theme_of(visible, asked)) is not None:
            conditions.append(SurveyAnswer.theme == theme)
        if asked.get("like"):
            conditions.append(SurveyAnswer.representative == asked["like"])
    return and_(*conditions)


def theme_of(visible: VisibleSurvey, query: Mapping[str, str]) -> int | None:
    themes = () if visible.own_groups_only else visible.survey.themes
    return next((index for index in range(len(themes)) if str(index) == query.get("theme")), None)


def without_repeats(visible: VisibleSurvey, condition: ColumnElement[bool]) -> ColumnElement[bool]:
    """One answer for each set of repeats in which any meets the condition."""
    if visible.own_groups_only:
        return condition
    return IS_REPRESENTATIVE & SurveyAnswer.id.in_(
        select(SurveyAnswer.representative).where(visible.scope, condition).correlate(None)
    )


def page_of_answers(
    visible: VisibleSurvey, condition: ColumnElement[bool], order: Sequence[Any] = BY_PRIORITY, size: int = PAGE_SIZE
) -> Page[SurveyAnswer]:
    total = db.scalar(select(func.count(SurveyAnswer.id)).where(visible.scope, condition)) or 0
    number, count, first = page_bounds(total, size)
    ids = db.scalars(
        select(SurveyAnswer.id).where(visible.scope, condition).order_by(*order).offset(first).limit(size)
    ).all()
    rows = db.scalars(
        select(SurveyAnswer).where(SurveyAnswer.id.in_(ids)).options(joinedload(SurveyAnswer.author)).order_by(*order)
    )
    return Page(rows.all(), number, count, total)


def quotes(visible: VisibleSurvey) -> dict[str, str]:
    """The themes' quotes, by the answer's id."""
    ids = [key for theme in visible.survey.themes for key in theme.quotes]
    quotable = visible.scope & SurveyAnswer.id.in_(ids) & ~SurveyAnswer.abusive & ~SurveyAnswer.junk
    return {each.id: each.excerpt or each.text for each in db.scalars(select(SurveyAnswer).where(quotable))}
