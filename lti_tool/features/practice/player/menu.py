"""The rounds that a student can start now."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from sqlalchemy import JSON, Integer, Select, Text, bindparam, cast, func, select

from engines.practice.ties.spelling import forms
from lti_tool.core.courses import Person
from lti_tool.core.database import db, engine, now
from lti_tool.features.practice.bank import offering
from lti_tool.features.practice.bank.models import Category, HostedQuestion
from lti_tool.features.practice.player.cards import OWN_CARD, about, is_askable
from lti_tool.features.practice.player.models import Card
from lti_tool.features.practice.player.records import PoolTopic


@cache
def _query(dialect: str) -> Select[int, str, Any, Any]:
    cards = select(func.count()).select_from(Card).join(HostedQuestion, OWN_CARD).where(is_askable())
    # As one parameter, since a statement with a list is put together again for every request.
    ids = cast(bindparam("missed", type_=Text), JSON) if dialect == "postgresql" else bindparam("missed", type_=Text)
    listed = (func.json_array_elements_text if dialect == "postgresql" else func.json_each)(ids).table_valued("value")
    in_quizzes = HostedQuestion.id.in_(select(cast(listed.c.value, Integer))), ~select(Card).where(OWN_CARD).exists()
    elsewhere = select(func.count()).select_from(HostedQuestion).where(is_askable(), *in_quizzes)
    return offering.with_offers(bindparam("course")).with_only_columns(
        Category.id,
        Category.name,
        cards.where(Card.missed).scalar_subquery() + elsewhere.scalar_subquery(),
        cards.where(~Card.missed, Card.due_at <= bindparam("now")).scalar_subquery(),
    )


@dataclass(frozen=True)
class Menu:
    categories: dict[int, str]
    concepts: list[str]
    """Those that have questions in an open category."""
    missed: int
    fading: int

    @cached_property
    def other_concepts(self) -> dict[str, str]:
        """Keyed like the categories, by what a form sends. A category's name is a concept too, and is left out."""
        names = {form for name in self.categories.values() for form in forms(name)}
        return {each: each for each in self.concepts if each.casefold() not in names}


def menu_of(student: Person, topics: Mapping[str, PoolTopic], missed: Sequence[int]) -> Menu | None:
    """None if no question is on offer. `missed` adds those that the student got wrong in a quiz."""
    given = {**about(student), "missed": json.dumps(missed), "now": now()}
    rows = db.connection().execute(_query(engine().name), given).all()
    categories = {number: name for number, name, *_ in rows}
    concepts = [name for name, each in topics.items() if each.is_concept and categories.keys() & each.categories]
    return Menu(categories, concepts, *rows[0][2:]) if rows else None
