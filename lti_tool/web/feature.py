"""The one shape of a feature."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from flask import Blueprint
from sqlalchemy import ColumnElement

from lti_tool.core.courses import Course, Person
from lti_tool.core.platforms import Platform
from lti_tool.core.rights import Right
from lti_tool.web.access import View


class Urgency(IntEnum):
    NOW = 0
    SOON = 1
    LATER = 2


@dataclass(frozen=True)
class Task:
    """Something for the teacher to do, and the page to do it on."""

    urgency: Urgency
    text: str
    url: str
    about: str = ""
    """A second line, such as the activity's title."""


@dataclass(frozen=True)
class Card:
    """A feature's part of the course's home page."""

    summary: str
    tasks: Sequence[Task] = ()


@dataclass(frozen=True)
class Feature:
    title: str
    purpose: str
    blueprint: Blueprint
    """Mounted under the course. Its `index` view is for staff; with a `student_title`, `mine` is for students."""
    rights: tuple[Right, ...]
    """What staff need to open it: those of its `index` view."""
    card: Callable[[Course, Person], Card | None]
    """None until the course has been read."""
    on_launch: Callable[[Course, Person], None]
    """Called when anyone opens the tool, to enqueue what has gone stale."""
    schedule: Callable[[], None]
    """Called at every tick of the clock, to enqueue what is due."""
    student_title: str | None = None
    has_anything_for: Callable[[Person], bool] = lambda student: True
    """A student arrives at the first feature that has."""
    student_tab_while: ColumnElement[bool] | None = None
    """A condition on the `Visit`, which is read with it. Without one, students always have the tab."""
    forget: Callable[[Course, Person | None], None] = lambda course, person: None
    """Called before a person, or with None the whole course, is deleted, for what no foreign key reaches."""
    refit: Callable[[int], None] = lambda course_id: None
    """Called with the course's id after a person is deleted, to make again whatever was fitted to their data."""

    @property
    def name(self) -> str:
        return self.blueprint.name

    def is_open_to(self, staff: Person) -> bool:
        return all(map(staff.may, self.rights))


def switched_on(features: Sequence[Feature], platform: Platform) -> list[Feature]:
    """Not for export, erasure or expiry: a feature that is off keeps its data."""
    return [feature for feature in features if platform.uses(feature.name)]


def without_job_status(view: View) -> View:
    """For a busy page that seldom tells of a job. It sets `g.status` itself when it does."""
    view.__dict__["without_job_status"] = True
    return view
