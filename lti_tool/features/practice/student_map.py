"""The concept map as one student sees it: only what they can open, with their own released progress."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from engines.practice.records import MasteryLevel
from lti_tool.core.courses import Course, Person
from lti_tool.features.concepts import overview
from lti_tool.features.concepts.course_map import TeachingPage
from lti_tool.features.concepts.layout import MapLayout, lay_out
from lti_tool.features.practice.models import practice_of
from lti_tool.features.practice.permissions import sources_and_access
from lti_tool.features.practice.records import PageLink, TopicProgress, WidgetContent
from lti_tool.features.practice.visible_map import open_concepts

_MAX_READY = 6


class Standing(StrEnum):
    STRONG = "strong"
    GROWING = "growing"
    WEAK = "weak"
    READY = "ready"
    LATER = "later"


_JUDGED = {
    MasteryLevel.STRONG: Standing.STRONG,
    MasteryLevel.GROWING: Standing.GROWING,
    MasteryLevel.WEAK: Standing.WEAK,
}


@dataclass(frozen=True)
class StudentConcept:
    name: str
    core: bool
    standing: Standing
    page: TeachingPage | None
    progress: TopicProgress | None
    practice: list[PageLink]
    """The quizzes and problems on it that the student can open now."""
    hosted: bool
    """Whether a round on it can be started."""
    waits_for: list[str]
    """The nearest prerequisites that the student has yet to show they know."""


class StudentMap:
    """`content` must be what `widget_of` gives: it vouches that the results are released and the pages still open."""

    def __init__(self, course: Course, student: Person, content: WidgetContent, hosted: Collection[str]) -> None:
        mapped = {each.name: each for each in open_concepts(course)}
        self.needs = {
            name: [before for before in each.prerequisites if before in mapped and before not in each.guesses]
            for name, each in mapped.items()
        }
        progress = {each.topic: each for each in content.strengths if each.is_concept}
        judged = {name: _JUDGED[each.level] for name, each in progress.items() if each.level in _JUDGED}
        known = {name for name in judged if judged[name] != Standing.WEAK}
        practice = _open_practice(student)
        # Nobody can show that they know a concept without questions, so what it needs counts in its place.
        testable = {*practice, *hosted, *judged}
        self.concepts: dict[str, StudentConcept] = {}
        for name, each in mapped.items():
            nearest = [path.prerequisite for path in overview.paths_to(name, self.needs, testable)]
            waits_for = [before for before in nearest if before not in known]
            is_next = name in testable or not known.isdisjoint(self.needs[name])
            standing = judged.get(name, Standing.READY if is_next and not waits_for else Standing.LATER)
            self.concepts[name] = StudentConcept(
                name,
                each.core,
                standing,
                each.page,
                progress.get(name),
                practice.get(name, []),
                name in hosted,
                waits_for,
            )

    @cached_property
    def picture(self) -> MapLayout:
        return self._lay_out({name for name, each in self.concepts.items() if each.core})

    @property
    def ready(self) -> list[StudentConcept]:
        """In teaching order, but those with practice first, and then the core ones."""
        ready = [each for each in self.concepts.values() if each.standing == Standing.READY]
        return sorted(ready, key=lambda each: (not (each.practice or each.hosted), not each.core))[:_MAX_READY]

    def neighbourhood(self, name: str) -> MapLayout:
        return self._lay_out(overview.neighbours(name, self.needs, 1))

    def leads_to(self, name: str) -> list[str]:
        return [each for each in self.needs if name in self.needs[each]]

    def _lay_out(self, names: set[str]) -> MapLayout:
        pages = {name: each.page for name, each in self.concepts.items() if name in names}
        return lay_out(overview.grouped(pages), overview.arrows_between(pages, self.needs))


def _open_practice(student: Person) -> dict[str, list[PageLink]]:
    sources, access = sources_and_access(student)
    quizzes = {source.id: PageLink(source.details.title, source.details.url) for source in sources}
    stored, found = practice_of(student.course_id).concept_problems, dict[str, list[PageLink]]()
    for each in stored.listed if stored else ():
        if each.source in access.open and (link := each.problem or quizzes[each.source]).url:
            found.setdefault(each.concept, []).append(link)
    return found
