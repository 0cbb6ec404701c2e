"""What is stored of a map once it is drawn."""

from dataclasses import dataclass

from engines.concepts.records import Concept, ConceptMap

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
