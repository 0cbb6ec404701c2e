"""What Canvas keeps that the sample school's own records have no place for."""

import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sample_lms.lti import TOKEN_SECONDS
from sample_lms.school.records import User

Reply = dict[str, Any]


def secret() -> str:
    return secrets.token_hex(16)


@dataclass(eq=False)
class ApiKey:
    """An API developer key."""

    client_id: str
    secret: str = field(default_factory=secret)
    redirect_urls: list[str] = field(default_factory=list)
    scopes: set[str] | None = None
    """None if scopes are not enforced."""
    allow_includes: bool = True
    active: bool = True


@dataclass(eq=False)
class Token:
    user: User
    scopes: frozenset[str]
    access: str = field(default_factory=secret)
    refresh: str = field(default_factory=secret)
    expires_at: float = field(default_factory=lambda: time.time() + TOKEN_SECONDS)


@dataclass(eq=False)
class ItemSettings:
    """The settings of an assignment, quiz, module, page or file. Students are given by id."""

    quiz_type: str | None = None
    """One of Canvas's four, or "new" for New Quizzes. None leaves it to the quiz's other settings."""
    grading_type: str = "points"
    scheme: dict[str, float] = field(default_factory=dict)
    """For a letter grade or a GPA scale: the percentage that each name stands for."""
    moderated: bool = False
    grades_published: bool = False
    reviews_on_request: int = 0
    """How many each student is to write. Canvas then assigns them only when that student asks."""
    reviews_due: int | None = None
    post_manually: bool = False
    teams: dict[str, list[int]] = field(default_factory=dict)
    """With any, it is a group assignment, and a team's work is its first member's."""
    excused: set[int] = field(default_factory=set)
    late_percent: dict[int, float] = field(default_factory=dict)
    """How much of the points possible the late policy takes."""
    graders: dict[int, int] = field(default_factory=dict)
    versions: list[Reply] = field(default_factory=list)
    """The grade history, oldest first."""
    reuses_emptied_versions: bool = False
    """In older Canvas, a grade takes the place in the history of the removal before it."""
    tool_attempts: Counter[int] = field(default_factory=Counter)
    comments: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Those that came with a grade."""
    replies: defaultdict[int, list[tuple[int, str]]] = field(default_factory=lambda: defaultdict(list))
    """Further comments on a student's own submission, each with its writer."""
    scored_at: dict[int, float] = field(default_factory=dict)
    """The timestamp of a tool's last score."""
    extra_items: list[Reply] = field(default_factory=list)
    """For a New Quiz: more items to list, of kinds that the sample school has no record for."""
    overrides: Reply = field(default_factory=dict)
    """Fields to put into the API's description of it, such as `anonymize_students`."""


@dataclass(eq=False)
class BackgroundJob:
    """Background work, which the API shows as a Progress."""

    id: int
    tag: str
    work: Callable[["BackgroundJob"], None]
    wait: int
    state: str = "queued"
    message: str | None = None
    results: Reply | None = None
    created_at: float = field(default_factory=time.time)
    updated_at: float = field(default_factory=time.time)


@dataclass(frozen=True)
class Attachment:
    id: int
    course_id: int
    name: str
    data: bytes
    modified: int = 1
    published: bool = True


@dataclass(frozen=True)
class QuestionBank:
    id: int
    course_id: int
    title: str
    questions: list[Reply]


@dataclass(frozen=True)
class Report:
    id: int
    job: BackgroundJob
    file: Attachment
