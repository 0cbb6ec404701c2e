"""The course's gradebook, read through the user report."""

import re
from collections.abc import Callable
from typing import Any

from lti_tool.lms.errors import LmsError, LmsNotFound
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.needs import EVERY_GRADE
from lti_tool.lms.peer_review import Column, GradebookEntry

Item = dict[str, Any]
"""One student's row for one gradebook column."""
Report = dict[str, list[Item]]
Matcher = Callable[[Item], bool]

REPORT_SETTINGS = "In Moodle open Grades, choose “Course grade settings”, and under “User report”"


def items_call(course: CourseClient, user_id: int = 0) -> Call:
    return Call("gradereport_user_get_grade_items", {"courseid": course.id, "userid": user_id}, raw=True)


def by_student(reply: Any) -> Report:
    return {str(user["userid"]): user["gradeitems"] for user in reply["usergrades"]}


def class_report(course: CourseClient) -> Report:
    """Leaves out suspended students."""
    (reply,) = course.fetch([items_call(course)], EVERY_GRADE)
    return by_student(reply)


def workshop_item(workshop_id: str, reviewing: bool = False) -> Matcher:
    key = ("workshop", int(workshop_id), int(reviewing))
    return lambda item: (item["itemmodule"], item["iteminstance"], item["itemnumber"]) == key


def column_item(column: Column) -> Matcher:
    """A line item's address holds the id of its gradebook column."""
    address = re.search(r"/lineitems/(\d+)", column.url)
    if address is None:
        raise LmsNotFound("The CourseLens column is not in this gradebook.")
    item_id = int(address[1])
    return lambda item: bool(item["id"] == item_id)


def rows(report: Report, wanted: Matcher) -> dict[str, Item]:
    return {student: item for student, items in report.items() for item in items if wanted(item)}


def entry(item: Item, max_points: float) -> GradebookEntry:
    """`max_points` serves in a course whose report is set not to show ranges."""
    if "graderaw" not in item:
        raise LmsError(f"Moodle's report for this course shows no grades. {REPORT_SETTINGS} set “Show grades” to Show.")
    points, maximum = item["graderaw"], item.get("grademax", max_points)
    return GradebookEntry(
        percent=round(100 * points / maximum, 5) if points is not None and maximum else None,
        overridden=bool(item["gradeisoverridden"] or item["gradeislocked"]),
        hidden=bool(item["gradeishidden"] or item["gradehiddenbydate"]),
    )
