"""Pages, books, files and folders, the text on the course page, and the files that are attached to any text."""

import html
import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from typing import Any
from urllib.parse import unquote

from engines.messages import _
from lti_tool.core.documents.html import html_links, html_text
from lti_tool.core.documents.order import natural_order
from lti_tool.core.documents.reader import MAX_TEXT, is_readable
from lti_tool.core.lms_errors import LmsError, LmsNotFound, LmsUnavailable
from lti_tool.lms.material import MEDIA, Audience, Item, MaterialKind
from lti_tool.lms.moodle.activity_rights import activity_url
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.needs import EVERY_ACTIVITY
from lti_tool.lms.moodle.restrictions import Restriction, StudentFacts, activity_and_section_restrictions

Record = Mapping[str, Any]
_EVERYTHING = (*EVERY_ACTIVITY, "mod/page:view", "mod/book:read", "mod/resource:view", "mod/folder:view")
_DAY = 24 * 3600
# Moodle heads a chapter with its numbered title and its parent's, which change when other chapters move.
_ADDED_HEADINGS = re.compile(rb"\A<h3>.*?</h3>(<h4>.*?</h4>)?")


class MoodleMaterial:
    def __init__(self, course: CourseClient) -> None:
        self._course = course

    def items(self) -> list[Item]:
        contents = Call("core_course_get_contents", {"courseid": self._course.id})
        (sections,) = self._course.fetch([contents], _EVERYTHING)
        of_activities, of_sections = activity_and_section_restrictions(self._course)
        items: list[Item] = []
        for name, part, visible in _in_course_order(sections):
            if "modules" in part:
                found = self._summary(part, _audience(visible, of_sections.get(part["id"])))
            else:
                found = self._activity(part, _audience(visible, of_activities.get(part["id"])))
            items += (replace(item, section=name) for item in found)
        return items

    def _summary(self, section: Record, audience: Audience) -> Iterator[Item]:
        if text := section.get("summary"):
            url = f"{self._course.client.site_url}/course/section.php?id={section['id']}"
            whole = Item(
                f"section-{section['id']}", MaterialKind.TEXT, html.unescape(section["name"]), url, audience, "", text
            )
            yield from self._text(whole, rf"\d+/course/section/{section['id']}")

    def _activity(self, module: Record, audience: Audience) -> Iterator[Item]:
        site, contents = self._course.client.site_url, module.get("contents", ())
        url = activity_url(self._course, module["modname"], module["id"])
        whole = Item(str(module["id"]), MaterialKind.PAGE, html.unescape(module["name"]), url, audience, "", "")
        if module["modname"] == "label" and module.get("description"):
            label = replace(
                whole,
                kind=MaterialKind.TEXT,
                url=f"{site}/course/view.php?id={self._course.id}#module-{module['id']}",
                audience=audience if module["visibleoncoursepage"] else Audience.HIDDEN,
                source=module["description"],
            )
            yield from self._text(label, f"{module['contextid']}/mod_label/intro")
        elif read := _READERS.get(module["modname"]):
            for item in read(whole, contents):
                yield item
                if item.kind != MaterialKind.FILE:
                    yield from self._attached(item, contents)

    def _text(self, text: Item, area: str) -> Iterator[Item]:
        """Text on the course page, and the files that it links to in its own file area, which `area` matches."""
        if html_text(text.source):
            yield replace(text, version=sha256(text.source.encode(errors="replace")).hexdigest())
        site = self._course.client.site_url
        # A label's links are those for a browser, which take no token.
        own = re.compile(rf"{re.escape(site)}(?:/webservice)?(/pluginfile\.php/{area}(/[^?#]+))")
        addresses = {unquote(match[2]): match[1] for match in map(own.match, html_links(text.source)) if match}
        for name, address in addresses.items():
            if is_readable(name) and ".." not in name.split("/"):
                # Moodle does not say when these files change, so each day is a new version.
                yield replace(
                    text,
                    id=f"{text.id}{name}",
                    kind=MaterialKind.FILE,
                    title=name.lstrip("/"),
                    version=str(int(time.time() // _DAY)),
                    source=f"{site}/webservice{address}",
                    file_name=name.rpartition("/")[2],
                )

    def _attached(self, text: Item, contents: Sequence[Record]) -> Iterator[Item]:
        """A page's or chapter's documents. One stays in Moodle after its link is deleted, where no student finds it."""
        folder = text.id.partition("/")[2]
        prefix = f"/{folder}" if folder else ""
        files = [
            {**entry, "filepath": entry["filepath"].removeprefix(prefix)}
            for entry in contents
            if entry["filepath"].startswith(f"{prefix}/") and entry.get("mimetype") and is_readable(entry["filename"])
        ]
        links = self._links(text) if files and text.audience == Audience.EVERYONE else []
        for item in _folder(text, [entry for entry in files if entry["filename"] != "index.html"]):
            # A chapter's links come relative to it, and a page's in full.
            own = re.compile(rf"(?:.*/pluginfile\.php/\d+/mod_page/content/(?:\d+/)?)?{re.escape(item.title)}")
            is_unlinked = item.audience == Audience.EVERYONE and not any(map(own.fullmatch, links))
            yield replace(item, audience=Audience.RESTRICTED) if is_unlinked else item

    def _links(self, text: Item) -> list[str]:
        try:
            data = self.content(text, MAX_TEXT) or b""
        except LmsUnavailable:
            raise
        except LmsError:
            return []  # It is reported when the text itself is read.
        return [unquote(re.split("[?#]", link)[0]) for link in html_links(data.decode(errors="replace"))]

    def content(self, item: Item, max_bytes: int) -> bytes | None:
        if item.kind in (MaterialKind.CHAPTER, MaterialKind.FILE):
            data = self._course.client.download(item.source, max_bytes)
            return _ADDED_HEADINGS.sub(b"", data) if data and item.kind == MaterialKind.CHAPTER else data
        if item.kind == MaterialKind.PAGE and item.id not in self._pages:
            raise LmsNotFound(_("Moodle no longer has this page."))
        content = (self._pages[item.id] if item.kind == MaterialKind.PAGE else item.source).encode(errors="replace")
        return content if len(content) <= max_bytes else None

    @cached_property
    def _pages(self) -> dict[str, str]:
        """All in one call, which works even where the service may not download files."""
        (reply,) = self._course.fetch([Call("mod_page_get_pages_by_courses", {"courseids": [self._course.id]})])
        return {str(page["coursemodule"]): page["content"] or "" for page in reply["pages"]}


def _audience(is_visible: bool, restriction: Restriction | None) -> Audience:
    if not is_visible:
        return Audience.HIDDEN
    return Audience.EVERYONE if restriction and restriction.admits(StudentFacts(time.time())) else Audience.RESTRICTED


def _in_course_order(sections: Sequence[Record]) -> Iterator[tuple[str, Record, bool]]:
    """Each section and activity, after its top section's name and before whether it is visible.

    Moodle lists subsections last, and shows them where their holder is.
    """
    held = {(section["component"], section["itemid"]): section for section in sections if section.get("component")}

    def inside(section: Record, visible: bool) -> Iterator[tuple[Record, bool]]:
        yield section, visible and bool(section.get("visible", True)) and not section.get("hiddenbynumsections")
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
        if not (entry.get("mimetype") or "").startswith(MEDIA):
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
