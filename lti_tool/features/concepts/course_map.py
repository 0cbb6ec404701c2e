"""The map, as other features read it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.features.concepts.models import CourseMap, documents_of, edited_concepts_of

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
    snapshot, documents = stored.snapshot, documents_of(course.id)
    aliases = {concept.name: concept.aliases for concept in snapshot.concepts}
    prerequisites = defaultdict(list)
    for edge in snapshot.map.edges:
        prerequisites[edge.concept].append(edge.prerequisite)
    concepts, added = [], {edited.name for edited in edited_concepts_of(course.id) if edited.added}
    for lesson in snapshot.map.lessons:
        name = lesson.concept
        page = None if name in added else _DELETED
        if lesson.taught:
            document, excerpt = documents.get(lesson.taught.document), lesson.taught.excerpt
            page = TeachingPage(document.title, document.url, excerpt, document.is_open) if document else _DELETED
        concepts.append(MappedConcept(name, aliases[name], tuple(prerequisites[name]), page))
    return concepts
