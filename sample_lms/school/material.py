"""Pages, books and files."""

from dataclasses import dataclass, field

from sample_lms.school.records import Activity

ATTACHED = "@@PLUGINFILE@@/"
"""In a text, this and a path make the address of one of its own files."""


@dataclass(eq=False)
class File:
    path: str
    data: bytes
    modified: int = 1


@dataclass(eq=False, kw_only=True)
class Label(Activity):
    """Its description stands on Moodle's course page."""

    files: list[File] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class Page(Activity):
    html: str
    modified: int = 1
    files: list[File] = field(default_factory=list)


@dataclass(eq=False)
class Chapter:
    id: int
    title: str
    html: str
    hidden: bool = False
    is_subchapter: bool = False
    modified: int = 1
    files: list[File] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class Book(Activity):
    chapters: list[Chapter] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class FileResource(Activity):
    files: list[File]
    """The first is the one that opens."""


@dataclass(eq=False, kw_only=True)
class Folder(Activity):
    files: list[File]
