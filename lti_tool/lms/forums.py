"""Forums, which Canvas calls discussions, and their posts."""

from dataclasses import dataclass
from typing import Protocol

from lti_tool.core.lms_errors import LmsError
from lti_tool.core.stored_messages import StoredMessage


class ForumsWithheld(LmsError):
    """The site has not given CourseLens the optional rights to read forums."""


@dataclass(frozen=True)
class Forum:
    id: str
    title: str
    url: str
    visible: bool
    groups: tuple[str, ...] | None
    """The groups that staff are divided by in it, or None if it has no group mode."""
    obstacle: StoredMessage | None = None
    """For the teacher: why its posts can't be read."""


@dataclass(frozen=True)
class Post:
    id: str
    parent: str | None
    author: str | None
    """None for a post that was deleted, which stays for the sake of its replies."""
    posted_at: float
    subject: str
    html: str
    url: str
    group: str | None = None
    """The one of the forum's groups that its thread belongs to."""


class Forums(Protocol):
    def forums(self) -> list[Forum]:
        """In course order. Raises `ForumsWithheld`."""

    def posts(self, forum: Forum, since: float) -> list[Post]:
        """All of each thread that has had a post since then, and perhaps other threads."""
