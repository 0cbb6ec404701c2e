"""Surveys and their answers. An anonymous response has no id, time or group here, so none can be stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from lti_tool.core.stored_messages import StoredMessage


@dataclass(frozen=True)
class Survey:
    id: str
    title: str
    url: str
    visible: bool
    groups: tuple[str, ...] | None
    """The groups that the survey is divided by, or None if it has no group mode."""
    anonymous: bool
    open: bool
    """Whether its dates let someone answer now. Where the LMS does not say, it is open."""
    obstacle: StoredMessage | None = None
    """For the teacher: why its responses can't be read. They are then not asked for."""
    once_for_all: bool = False
    """Whether every student may answer, and only once, so that the class's size gives a response rate."""


@dataclass(frozen=True)
class RatingQuestion:
    """A question that is answered by choosing, or with a number."""

    text: str
    choices: tuple[str, ...] = ()
    """In order. Without any, it takes a number."""
    weights: tuple[float, ...] = ()
    """What each choice is worth, if the teacher said."""
    several: bool = False
    limits: tuple[float, float] | None = None
    """The lowest and highest number that it takes."""


@dataclass(frozen=True)
class Response:
    answers: Mapping[str, str]
    """Plain text, by the question's id. A skipped question is blank or left out."""
    author: str | None = None
    """The user's id, unless it was given anonymously."""
    ratings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The choices that were made or the number that was given, by the question's id."""


@dataclass(frozen=True)
class Responses:
    questions: Mapping[str, str]
    """The plain text of each question that takes a written answer, by its id, in order."""
    responses: list[Response]
    """Every finished one, in any order. One that is missing is taken to be deleted, so never give a part."""
    rated: Mapping[str, RatingQuestion] = field(default_factory=dict)
    """By their ids, in order."""


class Surveys(Protocol):
    def surveys(self) -> list[Survey]:
        """In course order."""

    def responses(self, survey: Survey) -> Responses: ...
