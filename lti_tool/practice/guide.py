"""The part of the concept map that students may be shown."""

from dataclasses import dataclass, field

from engines.practice.records import Concept
from lti_tool.courses import Course
from lti_tool.practice.records import Link


@dataclass(frozen=True)
class Guide:
    concepts: list[Concept] = field(default_factory=list)
    pages: dict[str, Link] = field(default_factory=dict)
    """The page that teaches each concept."""


def guide_of(course: Course) -> Guide:
    return Guide()
