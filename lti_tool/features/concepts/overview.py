"""Which concepts and arrows a picture of the map shows, for teachers and for students."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Protocol

from engines.concepts.records import ConceptMap
from engines.messages import _
from lti_tool.features.concepts.models import EditedConcept

_MAX_DOCUMENT_GROUPS = 16

Needs = Mapping[str, Sequence[str]]
"""Each concept's direct prerequisites. They form no cycle."""


class Source(Protocol):
    """The document that teaches a concept."""

    @property
    def title(self) -> str: ...
    @property
    def section(self) -> str: ...
    @property
    def position(self) -> int: ...


@dataclass(frozen=True)
class Group:
    title: str
    names: list[str]


@dataclass(frozen=True)
class Arrow:
    prerequisite: str
    concept: str
    through: tuple[str, ...] = ()
    """The concepts on the way that the picture leaves out."""


def core_of(drawn: ConceptMap, edits: Sequence[EditedConcept]) -> set[str]:
    """The engine's choice, except where the teacher has made one."""
    chosen = dict.fromkeys(drawn.core, True) | {each.name: each.core for each in edits if each.core is not None}
    return {name for name, is_core in chosen.items() if is_core} - {each.name for each in edits if each.removed}


def grouped(sources: Mapping[str, Source | None]) -> list[Group]:
    """In course order, by section. Where one section holds them all, by document, unless there are too many."""
    known = sorted(((name, each) for name, each in sources.items() if each), key=lambda pair: pair[1].position)
    titles = {name: source.section for name, source in known if source.section}
    if len({*titles.values()}) < 2:
        titles = {name: source.title for name, source in known}
        if not 2 <= len({*titles.values()}) <= _MAX_DOCUMENT_GROUPS:
            return [Group("", list(sources))] if sources else []
    groups: dict[str, list[str]] = {}
    others = _("Other concepts")
    for name, title in (titles | {name: others for name in sources if name not in titles}).items():
        groups.setdefault(title, []).append(name)
    return [Group(*each) for each in groups.items()]


def paths_to(concept: str, needs: Needs, ends: Collection[str]) -> list[Arrow]:
    """The shortest way to the concept from each of `ends` that reaches it without passing another."""
    through: dict[str, tuple[str, ...]] = {concept: ()}
    waiting = [concept]
    for name in waiting:
        for before in needs.get(name, ()):
            if before not in through:
                through[before] = () if name == concept else (name, *through[name])
                if before not in ends:
                    waiting.append(before)
    return [Arrow(name, concept, way) for name, way in through.items() if name in ends and name != concept]


def arrows_between(names: Iterable[str], needs: Needs) -> list[Arrow]:
    """Each direct link, and each path through other concepts that the remaining arrows don't already imply."""
    shown = dict.fromkeys(names)
    into = {name: paths_to(name, needs, shown) for name in shown}
    ancestors: dict[str, set[str]] = {}
    arrows = []
    for name in TopologicalSorter({name: [each.prerequisite for each in into[name]] for name in shown}).static_order():
        implied = set[str]().union(*(ancestors[each.prerequisite] for each in into[name]))
        ancestors[name] = implied | {each.prerequisite for each in into[name]}
        arrows += [each for each in into[name] if not (each.through and each.prerequisite in implied)]
    return arrows


def neighbours(name: str, needs: Needs, steps: int) -> set[str]:
    """The concept, with what is up to that many links before it and after it."""
    leads_to: dict[str, list[str]] = {}
    for concept, prerequisites in needs.items():
        for before in prerequisites:
            leads_to.setdefault(before, []).append(concept)
    return within(name, needs, steps) | within(name, leads_to, steps)


def within(name: str, onward: Needs, steps: int) -> set[str]:
    """The concept, and all that up to that many steps lead to."""
    reached, last = {name}, {name}
    while steps and last:
        last = {end for each in last for end in onward.get(each, ())} - reached
        reached, steps = reached | last, steps - 1
    return reached
