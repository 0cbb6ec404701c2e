"""“Restrict access” on an activity and on the sections around it. No function applies it to another user, so we do."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient, activities_call
from lti_tool.lms.moodle.needs import EVERY_ACTIVITY

Condition = Mapping[str, Any]
SECTION = "section"
"""Moodle tells that a section is restricted, and not by what."""
_INCOMPLETE, _COMPLETE, _PASSED, _FAILED = range(4)
_STATES_THAT_MEET = {_INCOMPLETE: (_INCOMPLETE, _FAILED), _COMPLETE: (_COMPLETE, _PASSED)}


@dataclass(frozen=True)
class StudentFacts:
    """What access restrictions are evaluated against. With only `now`, it stands for any student."""

    now: float
    groups: Collection[str] | None = None
    completion: Mapping[int, int] = field(default_factory=dict)
    """The state of each activity, by its course-module id."""
    grades: Mapping[int, float | None] = field(default_factory=dict)
    """The percentage in each gradebook column, by its id."""


@dataclass(frozen=True)
class Restriction:
    conditions: tuple[Condition, ...] = ()
    """All must hold."""

    def admits(self, facts: StudentFacts) -> bool | None:
        """None if it depends on something that `facts` does not hold."""
        return _holds({"op": "&", "c": self.conditions}, facts)

    def next_date(self, now: float) -> float | None:
        """When the clock may next change the answer."""
        return min((leaf["t"] for leaf in self.leaves() if leaf["type"] == "date" and leaf["t"] > now), default=None)

    def leaves(self) -> Iterator[Condition]:
        for condition in self.conditions:
            yield from Restriction(tuple(condition["c"])).leaves() if "op" in condition else (condition,)


def restrictions(course: CourseClient) -> dict[int, Restriction]:
    """By course-module id, for every activity."""
    return activity_and_section_restrictions(course)[0]


def activity_and_section_restrictions(course: CourseClient) -> tuple[dict[int, Restriction], dict[int, Restriction]]:
    """By course-module id, and by section id."""
    outline = Call("core_courseformat_get_state", {"courseid": course.id})
    sections, state = course.fetch([activities_call(course), outline], EVERY_ACTIVITY)
    # A hidden section is said to have no restrictions even if it has.
    free = {int(each["id"]) for each in json.loads(state)["section"] if each["visible"] and not each["hasrestrictions"]}
    placed = [(section, module) for section in sections for module in section["modules"]]
    holders = {(f"mod_{module['modname']}", module["instance"]): (section, module) for section, module in placed}

    def around(section: Condition, module: Condition) -> Iterator[Condition]:
        if module.get("availability"):
            yield json.loads(module["availability"])
        holder = holders.get((section.get("component") or "", section.get("itemid")))
        if section["id"] not in free or (section.get("component") and not (holder and holder[1]["visible"])):
            yield {"type": SECTION}
        if holder:
            yield from around(*holder)

    return (
        {module["id"]: Restriction(tuple(around(section, module))) for section, module in placed},
        {section["id"]: Restriction(tuple(around(section, {}))) for section in sections},
    )


def _holds(condition: Condition, facts: StudentFacts) -> bool | None:
    if "op" not in condition:
        return _leaf_holds(condition, facts)
    answers = {_holds(child, facts) for child in condition["c"]}
    if not answers:
        return True
    deciding = "|" in condition["op"]
    answer = deciding if deciding in answers else None if None in answers else not deciding
    return None if answer is None else answer != condition["op"].startswith("!")


def _leaf_holds(leaf: Condition, facts: StudentFacts) -> bool | None:
    match leaf["type"]:
        case "date":
            return bool((facts.now >= leaf["t"]) == (leaf["d"] == ">="))
        case "group" if facts.groups is not None:
            return str(leaf["id"]) in facts.groups if leaf.get("id") else bool(facts.groups)
        case "completion" if leaf["cm"] in facts.completion:
            return facts.completion[leaf["cm"]] in _STATES_THAT_MEET.get(leaf["e"], (leaf["e"],))
        case "grade" if leaf["id"] in facts.grades:
            grade = facts.grades[leaf["id"]]
            return grade is not None and bool(leaf.get("min", grade) <= grade < leaf.get("max", grade + 1))
    return None
