"""The map as the pages show it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from engines.concepts.records import Edge, Lesson
from lti_tool.features.concepts.concept_list import by_spelling, concepts_of, folded, spellings
from lti_tool.features.concepts.layout import lay_out
from lti_tool.features.concepts.models import documents_of, map_of, stored_answers_of
from lti_tool.features.concepts.question_queue import unanswered
from lti_tool.features.concepts.records import MapLayout


class MapView:
    """The snapshot, without what the teacher has removed since it was drawn."""

    def __init__(self, course_id: int) -> None:
        self.snapshot = map_of(course_id).snapshot
        self.documents, self.answers = documents_of(course_id), stored_answers_of(course_id)
        self.concepts = {concept.name: concept for concept in concepts_of(course_id)}
        drawn = {each.concept: each for each in self.snapshot.map.lessons if each.concept in self.concepts}
        self.lessons = drawn | {name: Lesson(name, 0, None, None) for name in self.concepts if name not in drawn}
        self.pending = self.concepts.keys() - drawn.keys()
        self.edges = {(edge.prerequisite, edge.concept): edge for edge in self.snapshot.map.edges}
        self.needs: dict[str, list[Edge]] = defaultdict(list)
        self.leads_to: dict[str, list[Edge]] = defaultdict(list)
        denied = {answer.pair for answer in self.answers if answer.needed is False}
        for (before, after), edge in self.edges.items():
            if before in drawn and after in drawn and (before, after) not in denied:
                self.needs[after].append(edge)
                self.leads_to[before].append(edge)

    @cached_property
    def question(self) -> Edge | None:
        return next(unanswered(self.snapshot.map.questions, self.answers, self.concepts), None)

    @property
    def answered(self) -> int:
        return sum(answer.needed is not None for answer in self.answers)

    def resolve_name(self, text: str) -> str | None:
        concept = self.concepts.get(text) or by_spelling(list(self.concepts.values())).get(folded(text))
        return concept.name if concept else None

    def matching(self, text: str) -> list[Lesson]:
        """In teaching order."""
        wanted = folded(text)
        return [
            lesson
            for name, lesson in self.lessons.items()
            if any(wanted in folded(spelling) for spelling in spellings(self.concepts[name]))
        ]

    def neighbourhood(self, name: str, steps: int) -> MapLayout:
        """The concept, with what is up to that many links before it and after it."""
        near = _within(name, steps, self.needs) | _within(name, steps, self.leads_to)
        names = [each for each in self.lessons if each in near]
        pairs = [(edge.prerequisite, each) for each in names for edge in self.needs[each] if edge.prerequisite in near]
        return lay_out(names, pairs)


def _within(name: str, steps: int, edges: Mapping[str, Sequence[Edge]]) -> set[str]:
    reached, last = {name}, {name}
    while steps and last:
        last = {end for each in last for edge in edges[each] for end in (edge.prerequisite, edge.concept)} - reached
        reached, steps = reached | last, steps - 1
    return reached
