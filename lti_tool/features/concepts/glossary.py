"""The course's concepts as they stand: those that were found, under the teacher's edits."""

import unicodedata
from collections.abc import Iterable, Sequence

from engines.concepts.records import Concept
from lti_tool.features.concepts.models import Term, map_of, terms_of


def tidy(name: str) -> str:
    """On one line, and without the control characters that an SVG file may not hold."""
    spaced = (" " if unicodedata.category(each) in ("Cc", "Cs") or each in "\ufffe\uffff" else each for each in name)
    return " ".join(unicodedata.normalize("NFC", "".join(spaced)).split())


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def spellings(concept: Concept | Term) -> tuple[str, ...]:
    return (concept.name, *concept.aliases)


def by_spelling(concepts: Sequence[Concept]) -> dict[str, Concept]:
    """By each folded spelling. A name outranks another concept's alias."""
    aliases = {folded(alias): concept for concept in concepts for alias in concept.aliases}
    return aliases | {folded(concept.name): concept for concept in concepts}


def under_edits(found: Iterable[Concept], terms: Sequence[Term]) -> list[Concept]:
    """By name. A found concept gives way to the term that it is a spelling of, removed or not."""
    names = {folded(term.name) for term in terms}
    claimed = {folded(spelling) for term in terms for spelling in spellings(term)}
    free = [each for each in found if folded(each.name) not in claimed and names.isdisjoint(map(folded, each.aliases))]
    own = [Concept(term.name, tuple(term.aliases)) for term in terms if not term.removed]
    return sorted([*own, *free], key=lambda concept: concept.name)


def concepts_of(course_id: int) -> list[Concept]:
    """These run ahead of the drawing, which follows an edit by a moment."""
    return under_edits(map_of(course_id).found.listed, terms_of(course_id))
