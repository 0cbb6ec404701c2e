"""What is stored of a map once it is drawn, and of each change to it."""

from dataclasses import dataclass, field

from engines.concepts.records import Concept, ConceptMap, Edge

MAX_NAME = 200

Point = tuple[float, float]
_NO_MAP = ConceptMap((), (), (), ())


@dataclass(frozen=True)
class Box:
    name: str
    lines: tuple[str, ...]
    x: float
    y: float
    """Of its centre."""


@dataclass(frozen=True)
class Route:
    prerequisite: str
    concept: str
    path: str
    """The `d` attribute of an SVG path."""


@dataclass(frozen=True)
class MapLayout:
    width: float = 0
    height: float = 0
    boxes: tuple[Box, ...] = ()
    routes: tuple[Route, ...] = ()


@dataclass(frozen=True)
class ConceptList:
    listed: tuple[Concept, ...] = ()


@dataclass(frozen=True)
class MapSnapshot:
    """The map as it was last drawn."""

    concepts: tuple[Concept, ...] = ()
    map: ConceptMap = _NO_MAP
    layout: MapLayout = MapLayout()


@dataclass(frozen=True)
class ConceptState:
    name: str
    aliases: tuple[str, ...]
    removed: bool = False
    added: bool = False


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
