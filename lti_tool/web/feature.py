"""The one shape of a feature."""

from collections.abc import Callable
from dataclasses import dataclass

from flask import Blueprint

from lti_tool.courses import Course, Person
from lti_tool.rights import Right


@dataclass(frozen=True)
class Card:
    """A feature's summary on the course's home page."""

    headline: str
    details: tuple[str, ...] = ()


@dataclass(frozen=True)
class Feature:
    title: str
    purpose: str
    blueprint: Blueprint
    """Mounted under the course. Its `index` view is for staff; with a `student_title`, `mine` is for students."""
    right: Right
    """What staff need to open it."""
    card: Callable[[Course, Person], Card]
    on_launch: Callable[[Course, Person], None]
    """Called when anyone opens the tool, to enqueue what has gone stale."""
    schedule: Callable[[], None]
    """Called at every tick of the clock, to enqueue what is due."""
    student_title: str | None = None
    forget: Callable[[Course, Person | None], None] = lambda course, person: None
    """Called before a person, or with None the whole course, is deleted, for what no foreign key reaches."""
    refit: Callable[[int], None] = lambda course_id: None
    """Called with the course's id after a person is deleted, to make again whatever was fitted to their data."""

    @property
    def name(self) -> str:
        return self.blueprint.name
