"""What the practice pages show, in the form in which it is stored."""

from dataclasses import dataclass
from typing import NamedTuple

from engines.practice.records import Level, ProblemReport, Why


class Seen(NamedTuple):
    """A question in one attempt or preview."""

    key: str
    slot: str
    number: str


@dataclass(frozen=True)
class Link:
    title: str
    url: str


@dataclass(frozen=True)
class Offer:
    problem: str
    source: int
    label: str
    excerpt: str
    """The start of a question that the student can already review in the LMS; empty for any other."""
    url: str
    """The problem's own address, if it has one."""
    topic: str
    why: Why
    reason: str
    page: Link | None
    """The page that teaches its concept, where the student needs it."""


@dataclass(frozen=True)
class Strength:
    topic: str
    share: float
    level: Level
    tried: int
    solved: int


@dataclass(frozen=True)
class Revision:
    page: Link
    reason: str


@dataclass(frozen=True)
class Advice:
    """Everything in one student's widget."""

    offers: tuple[Offer, ...]
    strengths: tuple[Strength, ...]
    revisions: tuple[Revision, ...]
    informed_by: tuple[int, ...]
    """The sources whose results it gives away. It is withheld if one of them is."""


@dataclass(frozen=True)
class Finding:
    """How one question behaves, for the teacher."""

    label: str
    excerpt: str
    report: ProblemReport
    sources: tuple[int, ...]
    """All whose results it counts."""


@dataclass(frozen=True)
class Unmatched:
    name: str
    cause: str
    rows: int
    first_row: int


@dataclass(frozen=True)
class UploadReport:
    tries: int
    students: int
    problems: int
    unlinked: int
    unjudged: int
    unmatched_rows: int
    unmatched: tuple[Unmatched, ...]
