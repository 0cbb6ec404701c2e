"""What every kind of Moodle activity has: a name, a link, visibility and groups."""

import html
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from lti_tool.lms.moodle.activity_rights import SERVICE_ACCOUNT, activity_url, rights_call
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient, activities_call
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
    restricted: bool = False
    """Whether it or its section has a condition on who may open it."""
    granted: Collection[str] = ()
    """Those of the plugin's capabilities, asked for with `wanting`, that the service account has in it."""


def modules(
    course: CourseClient,
    kind: str,
    listing: Call,
    key: str | None,
    relying_on: Collection[str] = (),
    wanting: Sequence[str] = (),
) -> list[Module]:
    """One kind's activities, in course order. `listing` is its `…_by_courses` call, which lists under `key`, if any."""
    asking = [rights_call(course, SERVICE_ACCOUNT, wanting, [kind])] if wanting else []
    sections, courses, listed, *rights = course.fetch(
        [activities_call(course), course.settings_call(), listing, *asking],
        (*EVERY_ACTIVITY, "moodle/site:accessallgroups", *relying_on),
    )
    granted = {each["cmid"]: each["capabilities"] for reply in rights for each in reply or ()}
    records = {record["id"]: record for record in (listed[key] if key else listed)}
    found = [
        module | {"restricted": _has_conditions(module) or _has_conditions(section)}
        for section in sections
        for module in section["modules"]
        if module["modname"] == kind and module["instance"] in records
    ]
    groups = _groups(course, courses["courses"][0], found)
    return [
        Module(
            title=html.unescape(module["name"]),
            url=activity_url(course, kind, module["id"]),
            visible=bool(module["visible"]),
            groups=groups.get(module["id"]),
            settings=records[module["instance"]],
            restricted=module["restricted"],
            granted=granted.get(module["id"], ()),
        )
        for module in found
    ]


def _has_conditions(record: dict[str, Any]) -> bool:
    """A date holds for everyone. The conditions themselves are sent only for activities, and not to every account."""
    if conditions := record.get("availability"):
        return bool(set(re.findall(r'"type": ?"(\w+)"', conditions)) - {"date"})
    return bool(record.get("availabilityinfo"))


def _groups(
    course: CourseClient, settings: dict[str, Any], found: Sequence[dict[str, Any]]
) -> dict[int, tuple[str, ...]]:
    # The contents give an activity's own group mode even where the course forces another.
    grouped = [module["id"] for module in found if (settings if settings["groupmodeforce"] else module)["groupmode"]]
    replies = course.fetch([Call("core_group_get_activity_allowed_groups", {"cmid": cmid}) for cmid in grouped])
    return {
        cmid: tuple(str(group["id"]) for group in reply["groups"]) for cmid, reply in zip(grouped, replies, strict=True)
    }
