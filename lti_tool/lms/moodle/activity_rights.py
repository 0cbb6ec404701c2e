"""What a person may do in each activity, which only the plugin can tell."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from lti_tool.core.rights import Right
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient

KINDS = ("workshop", "quiz", "qbank", "feedback", "forum")
SERVICE_ACCOUNT = 0
READ_QUESTIONS = "moodle/question:viewall"
"""In an activity, all that we do with the right to edit is to import its questions."""
TO_READ_A_FORUM = ("mod/forum:viewdiscussion", "mod/forum:viewqandawithoutposting")


def rights_call(course: CourseClient, user_id: int, capabilities: Sequence[str], kinds: Sequence[str] = KINDS) -> Call:
    arguments = {"courseid": course.id, "userid": user_id, "modnames": kinds, "capabilities": capabilities}
    return Call("local_courselens_get_activity_rights", arguments, optional=True)


def activity_url(course: CourseClient, kind: str, cmid: int) -> str:
    return f"{course.client.site_url}/mod/{kind}/view.php?id={cmid}"


def rights_by_activity(
    course: CourseClient, reply: Sequence[Mapping[str, Any]], in_course: Mapping[Right, Collection[str]]
) -> dict[str, frozenset[Right]]:
    """`in_course` are the person's rights in the course, with the capabilities that each takes."""
    found = {}
    for activity in reply:
        held = frozenset(right for right, needed in in_course.items() if {*needed} <= {*activity["capabilities"]})
        held = held if Right.GRADE in held else held - {Right.PUBLISH}
        held = held if READ_QUESTIONS in activity["capabilities"] else held - {Right.EDIT}
        # Pages divide students by the course's right to all groups, so they would show too many of this activity's.
        confined = activity["groupmode"] and Right.ALL_GROUPS in set(in_course) - held
        url = activity_url(course, activity["modname"], activity["cmid"])
        unreadable = activity["modname"] == "forum" and not {*TO_READ_A_FORUM} <= {*activity["capabilities"]}
        found[url] = held if activity["uservisible"] and not (confined or unreadable) else frozenset()
    return found
