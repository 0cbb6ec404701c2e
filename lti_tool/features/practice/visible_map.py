"""The part of the concept map that students may be shown."""

from dataclasses import dataclass

from engines.practice.records import Concept
from lti_tool.core.courses import Course
from lti_tool.features.concepts.course_map import MappedConcept, for_practice
from lti_tool.features.practice.models import practice_of
from lti_tool.features.practice.records import PageLink
from lti_tool.lms.interface import Lms
from lti_tool.lms.material import Audience


@dataclass(frozen=True)
class VisibleMap:
    concepts: list[Concept]
    pages: dict[str, PageLink]
    """The page that teaches each concept."""


def open_concepts(course: Course) -> list[MappedConcept]:
    """A concept's very name comes from its page, so one whose page is closed to any student is left out."""
    if not course.platform.uses("concepts"):
        return []
    closed = practice_of(course.id).closed_pages
    return [
        each for each in for_practice(course) if not each.page or (each.page.is_open and each.page.url not in closed)
    ]


def visible_map_of(course: Course) -> VisibleMap:
    shown = open_concepts(course)
    names = {each.name for each in shown}
    concepts = [
        Concept(
            each.name,
            each.aliases,
            tuple(filter(names.__contains__, each.prerequisites)),
            each.page.excerpt if each.page else "",
        )
        for each in shown
    ]
    return VisibleMap(concepts, {each.name: PageLink(each.page.title, each.page.url) for each in shown if each.page})


def closed_pages(course: Course, lms: Lms) -> list[str]:
    """The map's pages that have been hidden, restricted or deleted since the map last read them.

    With the concept map switched off, nobody may look, so all count as closed.
    """
    # A file shares its address with the folder or page that holds it, which may stay open without it.
    used = {
        PageLink(each.page.title, each.page.url) for each in for_practice(course) if each.page and each.page.is_open
    }
    if not used:
        return []
    items = lms.material.items() if course.platform.uses("concepts") else ()
    still_open = {PageLink(item.title, item.url) for item in items if item.audience == Audience.EVERYONE}
    return sorted({page.url for page in used - still_open})
