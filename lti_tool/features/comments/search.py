"""Finding a page of answers in SQL, so that a survey of any size opens quickly."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from flask import request
from sqlalchemy import ColumnElement, and_, case, false, func, or_, select, true
from sqlalchemy.orm import joinedload

from engines.comments.records import LABELS
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.comments.models import SurveyAnswer
from lti_tool.features.comments.storage import searchable
from lti_tool.features.comments.topics import heading_of, summary_of, titles_of
from lti_tool.features.comments.visibility import IS_REPRESENTATIVE, UNHANDLED_URGENT, VisibleSurvey
from lti_tool.web.names import searched
from lti_tool.web.paging import PAGE_SIZE, Page, page_bounds

BY_PRIORITY = (SurveyAnswer.urgent.desc(), SurveyAnswer.priority.desc(), SurveyAnswer.id.desc())
BY_RANK = (SurveyAnswer.urgent.desc(), SurveyAnswer.rank.asc().nulls_last(), *BY_PRIORITY[1:])

FILTERS: dict[str, ColumnElement[bool]] = {
    **{label: getattr(SurveyAnswer, label).is_(True) for label in LABELS},
    "waiting": UNHANDLED_URGENT,
    "nothing": SurveyAnswer.nothing_to_add.is_(True),
    "unhandled": ~SurveyAnswer.handled & (SurveyAnswer.urgent | ~SurveyAnswer.junk),
    "handled": SurveyAnswer.handled.is_(True),
    "corrected": or_(
        SurveyAnswer.corrections.is_not(None),
        *(SurveyAnswer.own_marks[label].as_boolean().is_not(None) for label in LABELS),
    ),
}
_MOST_TERMS = 12
_QUOTATION_MARKS = '"“”„«»「」『』'
_TERM = re.compile(f"[{_QUOTATION_MARKS}]([^{_QUOTATION_MARKS}]*)[{_QUOTATION_MARKS}]|([^{_QUOTATION_MARKS} ]+)")


def terms_of(query: str) -> list[str]:
    """The words, and the phrases in quotation marks."""
    terms = (phrase.strip() or word for phrase, word in _TERM.findall(searchable(query)))
    return list(filter(None, terms))[:_MOST_TERMS]


def by_theme(visible: VisibleSurvey) -> Sequence[Any]:
    """The largest theme first."""
    places = {theme.key: place for place, theme in enumerate(summary_of(visible).themes)}
    return (case(places, value=SurveyAnswer.theme, else_=len(places)), *BY_PRIORITY) if places else BY_PRIORITY


def searched_authors(visible: VisibleSurvey) -> list[int]:
    """Those whose name is in the page's search box, if they wrote answers that this reader sees under that name."""
    if not request.args.get("q", "").strip():
        return []
    authors = select(Person.id, Person.name).where(Person.id.in_(select(SurveyAnswer.author_id).where(visible.scope)))
    return [each.id for each in searched(db.execute(authors), lambda each: each.name)]


def matching(visible: VisibleSurvey, query: Mapping[str, str], authors: Sequence[int]) -> ColumnElement[bool]:
    """The answers that a page's search and filters ask for."""
    asked = {name: value.replace("\0", "") for name, value in query.items()}
    words = terms_of(asked.get("q", ""))
    has_words = and_(true(), *(SurveyAnswer.searchable.contains(word, autoescape=True) for word in words))
    conditions = [or_(has_words, SurveyAnswer.author_id.in_(authors)) if authors else has_words]
    conditions.append(FILTERS.get(asked.get("show", ""), true()))
    if asked.get("question"):
        conditions.append(SurveyAnswer.question == asked["question"])
    if not visible.own_groups_only:
        if key := asked.get("theme"):
            known = heading_of(key, titles_of(visible)) and key not in visible.survey.edits.merges
            conditions.append(SurveyAnswer.filed_under.contains(f" {key} ", autoescape=True) if known else false())
        if asked.get("like"):
            conditions.append(SurveyAnswer.representative == asked["like"])
    return and_(*conditions)


def without_repeats(visible: VisibleSurvey, condition: ColumnElement[bool]) -> ColumnElement[bool]:
    """One answer for each set of repeats in which any meets the condition."""
    if visible.own_groups_only:
        return condition
    return IS_REPRESENTATIVE & SurveyAnswer.id.in_(
        select(SurveyAnswer.representative).where(visible.scope, condition).correlate(None)
    )


def count(visible: VisibleSurvey, condition: ColumnElement[bool]) -> int:
    return db.scalar(select(func.count(SurveyAnswer.id)).where(visible.scope, condition)) or 0


def page_of_answers(
    visible: VisibleSurvey, condition: ColumnElement[bool], order: Sequence[Any] = BY_PRIORITY, size: int = PAGE_SIZE
) -> Page[SurveyAnswer]:
    total = count(visible, condition)
    number, pages, first = page_bounds(total, size)
    ids = db.scalars(
        select(SurveyAnswer.id).where(visible.scope, condition).order_by(*order).offset(first).limit(size)
    ).all()
    rows = db.scalars(
        select(SurveyAnswer).where(SurveyAnswer.id.in_(ids)).options(joinedload(SurveyAnswer.author)).order_by(*order)
    )
    return Page(rows.all(), number, pages, total)
