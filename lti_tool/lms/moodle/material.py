"""Pages, books, files and folders."""

import html
import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from lti_tool.core.documents.order import natural_order
from lti_tool.core.lms_errors import LmsNotFound
from lti_tool.lms.material import Audience, Item, MaterialKind
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.needs import EVERY_ACTIVITY
from lti_tool.lms.moodle.restrictions import StudentFacts, restrictions

Record = Mapping[str, Any]
_EVERYTHING = (*EVERY_ACTIVITY, "mod/page:view", "mod/book:read", "mod/resource:view", "mod/folder:view")
_MEDIA = ("image/", "audio/", "video/")
# Moodle heads a chapter with its numbered title and its parent's, which change when other chapters move.
_ADDED_HEADINGS = re.compile(rb"\A<h3>.*?</h3>(<h4>.*?</h4>)?")


class MoodleMaterial:
    def __init__(self, course: CourseClient) -> None:
        self._course = course

    def items(self) -> list[Item]:
        contents = Call("core_course_get_contents", {"courseid": self._course.id})
        (sections,) = self._course.fetch([contents], _EVERYTHING)
        limits, anyone = restrictions(self._course), StudentFacts(time.time())
        items: list[Item] = []
        for section, module, visible in _in_course_order(sections):
            if read := _READERS.get(module["modname"]):
                is_free = module["id"] in limits and limits[module["id"]].admits(anyone)
                audience = (Audience.EVERYONE if is_free else Audience.RESTRICTED) if visible else Audience.HIDDEN
                url = f"{self._course.client.site_url}/mod/{module['modname']}/view.php?id={module['id']}"
                whole = Item(str(module["id"]), MaterialKind.PAGE, html.unescape(module["name"]), url, audience, "", "")
                items += read(replace(whole, section=section), module.get("contents", ()))
        return items

    def content(self, item: Item, max_bytes: int) -> bytes | None:
        if item.kind != MaterialKind.PAGE:
            data = self._course.client.download(item.source, max_bytes)
            return _ADDED_HEADINGS.sub(b"", data) if data and item.kind == MaterialKind.CHAPTER else data
        if item.id not in self._pages:
            raise LmsNotFound("Moodle no longer has this page.")
        content = self._pages[item.id].encode(errors="replace")
        return content if len(content) <= max_bytes else None

    @cached_property
    def _pages(self) -> dict[str, str]:
        """All in one call, which works even where the service may not download files."""
        (reply,) = self._course.fetch([Call("mod_page_get_pages_by_courses", {"courseids": [self._course.id]})])
        return {str(page["coursemodule"]): page["content"] or "" for page in reply["pages"]}


def _in_course_order(sections: Sequence[Record]) -> Iterator[tuple[str, Record, bool]]:
    """Each activity, after its top section's name and before whether it is visible.

    Moodle lists subsections last, and shows them where their holder is.
    """
    held = {(section["component"], section["itemid"]): section for section in sections if section.get("component")}

    def inside(section: Record, visible: bool) -> Iterator[tuple[Record, bool]]:
        for module in section["modules"]:
            yield module, visible and bool(module["visible"])
            if subsection := held.get((f"mod_{module['modname']}", module["instance"])):
                yield from inside(subsection, visible and bool(module["visible"]))

    for section in sections:
        if not section.get("component"):
            # An activity in a hidden section can be available, but students are not told that section's name.
            name = html.unescape(section["name"]) if section.get("visible", True) else ""
            yield from ((name, *each) for each in inside(section, True))


def _page(whole: Item, contents: Sequence[Record]) -> Iterator[Item]:
    # The page's own entry comes after its pictures.
    yield replace(whole, version=str(contents[-1]["timemodified"]) if contents else "")


def _chapters(whole: Item, contents: Sequence[Record]) -> Iterator[Item]:
    files = {entry["filepath"] + entry["filename"]: entry for entry in contents}
    for top in json.loads(files["/structure"]["content"]) if contents else ():
        # Of a chapter that the service account may not see, only the list of its subchapters is left.
        is_hidden = int(top.get("hidden", 1))
        for chapter in (top, *top["subitems"]):
            if entry := files.get(f"/{chapter.get('href')}"):
                number = entry["filepath"].strip("/")
                yield replace(
                    whole,
                    id=f"{whole.id}/{number}",
                    kind=MaterialKind.CHAPTER,
                    title=html.unescape(chapter["title"]),
                    url=f"{whole.url}&chapterid={number}",
                    audience=Audience.HIDDEN if is_hidden or int(chapter["hidden"]) else whole.audience,
                    version=str(entry["timemodified"]),
                    source=entry["fileurl"],
                )


def _resource(whole: Item, contents: Sequence[Record]) -> Iterator[Item]:
    """Students get the main file, which comes first. The others are its pictures, or older versions."""
    for item in _folder(whole, contents[:1]):
        yield replace(item, id=whole.id, title=whole.title)


def _folder(whole: Item, contents: Sequence[Record]) -> Iterator[Item]:
    paths = {entry["filepath"] + entry["filename"]: entry for entry in contents}
    for path in sorted(paths, key=natural_order):
        entry = paths[path]
        if not (entry.get("mimetype") or "").startswith(_MEDIA):
            yield replace(
                whole,
                id=f"{whole.id}{path}",
                kind=MaterialKind.FILE,
                title=path.lstrip("/"),
                version=f"{entry['timemodified']} {entry['filesize']} {entry['filename']}",
                source=html.unescape(entry["fileurl"]),
                file_name=entry["filename"],
                size=entry["filesize"],
            )


_READERS = {"page": _page, "book": _chapters, "resource": _resource, "folder": _folder}
