"""The map, as other features read it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.features.concepts.models import CourseMap, readings_of, terms_of

subscribers: list[Callable[[int], None]] = []
"""Each is called with the course's id, in the job that has changed what `for_practice` gives."""


@dataclass(frozen=True)
class TeachingPage:
    title: str
    url: str
    excerpt: str
    is_open: bool
    """Whether every student could open it at the last pull. If not, all of this is for staff only."""


_DELETED = TeachingPage("", "", "", is_open=False)


@dataclass(frozen=True)
class MappedConcept:
    name: str
    aliases: tuple[str, ...]
    prerequisites: tuple[str, ...]
    page: TeachingPage | None
    """None for a concept that the teacher added and the material never names."""


def for_practice(course: Course) -> list[MappedConcept]:
    """In teaching order."""
    stored = db.get(CourseMap, course.id)
    if stored is None:
        return []
    drawing, readings = stored.drawing, readings_of(course.id)
    aliases = {concept.name: concept.aliases for concept in drawing.concepts}
    prerequisites = defaultdict(list)
    for edge in drawing.map.edges:
        prerequisites[edge.concept].append(edge.prerequisite)
    concepts, added = [], {term.name for term in terms_of(course.id) if term.added}
    for lesson in drawing.map.lessons:
        name = lesson.concept
        page = None if name in added else _DELETED
        if lesson.taught:
            reading, excerpt = readings.get(lesson.taught.document), lesson.taught.excerpt
            page = TeachingPage(reading.title, reading.url, excerpt, reading.is_open) if reading else _DELETED
        concepts.append(MappedConcept(name, aliases[name], tuple(prerequisites[name]), page))
    return concepts
