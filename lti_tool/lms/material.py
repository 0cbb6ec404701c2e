"""What a course gives its students to read: pages, chapters, files and the text on its own page."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

MEDIA = ("image/", "audio/", "video/")
"""How the media types of files that hold no text begin."""


class MaterialKind(StrEnum):
    PAGE = "page"
    CHAPTER = "chapter"
    FILE = "file"
    TEXT = "text"
    """Written on the course page itself."""


class Audience(StrEnum):
    EVERYONE = "everyone"
    """Every student can open it now. If the LMS does not say so for sure, it is RESTRICTED."""
    RESTRICTED = "restricted"
    HIDDEN = "hidden"


@dataclass(frozen=True)
class Item:
    id: str
    """The same for as long as the item exists, wherever in the course it is moved."""
    kind: MaterialKind
    title: str
    url: str
    """Where a person who is signed in to the LMS reads it."""
    audience: Audience
    version: str
    """Changes whenever the content does."""
    source: str
    """What the adapter needs to fetch the content. It is not stored."""
    file_name: str = ""
    """For a file, whose ending tells the format. All else is HTML in UTF-8."""
    size: int = 0
    """In bytes, or 0 if it is not known."""
    section: str = ""
    """The name of the week, topic or module that holds it, if any does."""


class Material(Protocol):
    def items(self) -> list[Item]:
        """In course order, hidden ones too, but no pictures, sound or video. One that is missing counts as deleted."""

    def content(self, item: Item, max_bytes: int) -> bytes | None:
        """None if it is larger than `max_bytes`. An LmsError other than LmsUnavailable concerns this item alone."""
