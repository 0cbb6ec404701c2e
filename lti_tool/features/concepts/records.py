"""What is stored of a map once it is drawn, of each change to it, and of a file that waits to be imported."""

from dataclasses import dataclass, field

from engines.concepts.records import Concept, ConceptMap, Edge

MAX_NAME = 200

_NO_MAP = ConceptMap((), (), (), ())


@dataclass(frozen=True)
class ConceptList:
    listed: tuple[Concept, ...] = ()


@dataclass(frozen=True)
class MapSnapshot:
    """The map as it was last drawn."""

    concepts: tuple[Concept, ...] = ()
    map: ConceptMap = _NO_MAP


@dataclass(frozen=True)
class ConceptState:
    name: str
    aliases: tuple[str, ...]
    removed: bool = False
    added: bool = False
    core: bool | None = None


@dataclass(frozen=True)
class AnswerState:
    pair: tuple[str, str]
    needed: bool | None
    actor_id: int | None
    id: int = field(compare=False)


@dataclass(frozen=True)
class MapDifference:
    """The concepts and answers that an edit changed, as they were and as it left them."""

    old_concepts: tuple[ConceptState, ...]
    new_concepts: tuple[ConceptState, ...]
    old_answers: tuple[AnswerState, ...]
    new_answers: tuple[AnswerState, ...]
    taken_over: tuple[str, ...]
    """The concepts that no edit had concerned before."""
    question: Edge | None
    drafted_links: bool | None = None
    """What `drafts_links` was, if the edit changed that."""


@dataclass(frozen=True)
class ImportedLink:
    prerequisite: str
    concept: str
    needed: bool
    exported: bool
    """Whether the row came from an export, and was not typed in."""


@dataclass(frozen=True)
class ImportedConcept:
    """None stands for what the file does not say."""

    name: str
    new_name: str
    aliases: tuple[str, ...] | None
    core: bool | None


@dataclass(frozen=True)
class MapFile:
    """A table of links, or one of concepts."""

    name: str
    links: tuple[ImportedLink, ...] = ()
    concepts: tuple[ImportedConcept, ...] = ()
