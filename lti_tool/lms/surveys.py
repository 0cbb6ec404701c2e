"""Surveys and their written answers. An anonymous response has no id, time or group here, so none can be stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol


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
    obstacle: str | None = None
    """For the teacher: why its responses can't be read. They are then not asked for."""


@dataclass(frozen=True)
class Response:
    answers: Mapping[str, str]
    """Plain text, by the question's id. A skipped question is blank or left out."""
    author: str | None = None
    """The user's id, unless it was given anonymously."""


@dataclass(frozen=True)
class Responses:
    questions: Mapping[str, str]
    """The plain text of each question that takes a written answer, by its id, in order."""
    responses: list[Response]
    """Every finished one, in any order. One that is missing is taken to be deleted, so never give a part."""


class Surveys(Protocol):
    def surveys(self) -> list[Survey]:
        """In course order."""

    def responses(self, survey: Survey) -> Responses: ...
