"""What every kind of Moodle activity has: a name, a link, visibility and groups."""

import html
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from lti_tool.lms.moodle.client import Call, options
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.needs import EVERY_ACTIVITY


@dataclass(frozen=True)
class Module:
    title: str
    url: str
    visible: bool
    groups: tuple[str, ...] | None
    """None if it has no group mode. With a grouping, only that grouping's groups."""
    settings: dict[str, Any]
    """Moodle's record of the activity itself."""


def modules(course: CourseClient, kind: str, listing: Call, key: str, relying_on: Collection[str] = ()) -> list[Module]:
    """The activities of one kind, in course order. `listing` is its `…_by_courses` call, which lists under `key`."""
    contents = Call("core_course_get_contents", {"courseid": course.id, "options": options(excludecontents=1)})
    sections, courses, listed = course.fetch(
        [contents, course.settings_call(), listing], (*EVERY_ACTIVITY, "moodle/site:accessallgroups", *relying_on)
    )
    records = {record["id"]: record for record in listed[key]}
    found = [
        module
        for section in sections
        for module in section["modules"]
        if module["modname"] == kind and module["instance"] in records
    ]
    groups = _groups(course, courses["courses"][0], found)
    return [
        Module(
            title=html.unescape(module["name"]),
            url=f"{course.client.site_url}/mod/{kind}/view.php?id={module['id']}",
            visible=bool(module["visible"]),
            groups=groups.get(module["id"]),
            settings=records[module["instance"]],
        )
        for module in found
    ]


def _groups(
    course: CourseClient, settings: dict[str, Any], found: Sequence[dict[str, Any]]
) -> dict[int, tuple[str, ...]]:
    # The contents give an activity's own group mode even where the course forces another.
    grouped = [module["id"] for module in found if (settings if settings["groupmodeforce"] else module)["groupmode"]]
    replies = course.fetch([Call("core_group_get_activity_allowed_groups", {"cmid": cmid}) for cmid in grouped])
    return {
        cmid: tuple(str(group["id"]) for group in reply["groups"]) for cmid, reply in zip(grouped, replies, strict=True)
    }
