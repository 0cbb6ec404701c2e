"""The rounds that a student can start now."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, func, select

from engines.practice.ties.spelling import forms
from lti_tool.core.courses import Person
from lti_tool.core.database import db, now
from lti_tool.features.practice.bank import offering
from lti_tool.features.practice.bank.models import Category, HostedQuestion
from lti_tool.features.practice.player.cards import OWN_CARD, REPORTED, about
from lti_tool.features.practice.player.models import Card
from lti_tool.features.practice.player.records import PoolTopic

# A student's cards and misses are all of their course. Naming the course too makes SQLite scan its whole bank.
_ASKABLE = offering.is_offered(), ~REPORTED
_QUESTIONS = select(func.count()).select_from(HostedQuestion).where(*_ASKABLE)
_CARDS = select(func.count()).select_from(Card).join(HostedQuestion, OWN_CARD).where(*_ASKABLE)
_ELSEWHERE = HostedQuestion.id.in_(bindparam("missed", expanding=True)), ~select(Card).where(OWN_CARD).exists()
_MENU = offering.with_offers(bindparam("course")).with_only_columns(
    Category.id,
    Category.name,
    _CARDS.where(Card.missed).scalar_subquery() + _QUESTIONS.where(*_ELSEWHERE).scalar_subquery(),
    _CARDS.where(~Card.missed, Card.due_at <= bindparam("now")).scalar_subquery(),
)


@dataclass(frozen=True)
class Menu:
    categories: dict[int, str]
    concepts: list[str]
    """Those that have questions in an open category."""
    missed: int
    fading: int

    @property
    def other_concepts(self) -> dict[str, str]:
        """Keyed like the categories, by what a form sends. A category's name is a concept too, and is left out."""
        names = {form for name in self.categories.values() for form in forms(name)}
        return {each: each for each in self.concepts if each.casefold() not in names}


def menu_of(student: Person, topics: Mapping[str, PoolTopic], missed: Sequence[int]) -> Menu | None:
    """None if no question is on offer. `missed` adds those that the student got wrong in a quiz."""
    rows = db.execute(_MENU, {**about(student), "missed": missed, "now": now()}).all()
    categories = {number: name for number, name, *_ in rows}
    concepts = [name for name, each in topics.items() if each.is_concept and categories.keys() & each.categories]
    return Menu(categories, concepts, *rows[0][2:]) if rows else None
