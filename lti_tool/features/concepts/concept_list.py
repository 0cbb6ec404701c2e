"""The course's current concepts: those that were found, with the teacher's edits applied."""

import unicodedata
from collections.abc import Iterable, Sequence

from engines.concepts.records import Concept
from lti_tool.core.spelling import folded
from lti_tool.features.concepts.models import EditedConcept, edited_concepts_of, map_of


def clean_name(name: str) -> str:
    """On one line, and without the control characters that an SVG file may not hold."""
    spaced = (" " if unicodedata.category(each) in ("Cc", "Cs") or each in "\ufffe\uffff" else each for each in name)
    return " ".join(unicodedata.normalize("NFC", "".join(spaced)).split())


def spellings(concept: Concept | EditedConcept) -> tuple[str, ...]:
    return (concept.name, *concept.aliases)


def by_spelling(concepts: Sequence[Concept]) -> dict[str, Concept]:
    """By each folded spelling. A name outranks another concept's alias."""
    aliases = {folded(alias): concept for concept in concepts for alias in concept.aliases}
    return aliases | {folded(concept.name): concept for concept in concepts}


def apply_edits(found: Iterable[Concept], edits: Sequence[EditedConcept]) -> list[Concept]:
    """Sorted by name. An edited concept, even a removed one, replaces any found concept that is a spelling of it."""
    names = {folded(edited.name) for edited in edits}
    claimed = {folded(spelling) for edited in edits for spelling in spellings(edited)}
    free = [each for each in found if folded(each.name) not in claimed and names.isdisjoint(map(folded, each.aliases))]
    own = [Concept(edited.name, tuple(edited.aliases)) for edited in edits if not edited.removed]
    return sorted([*own, *free], key=lambda concept: concept.name)


def concepts_of(course_id: int) -> list[Concept]:
    """These include the latest edits, which the snapshot lacks until a job has redrawn the map."""
    return apply_edits(map_of(course_id).found.listed, edited_concepts_of(course_id))
