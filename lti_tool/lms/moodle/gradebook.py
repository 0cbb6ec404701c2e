"""The course's gradebook, read through the user report."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from typing import Any

from engines.messages import _
from lti_tool.core.courses import Course
from lti_tool.core.lms_errors import LmsError, LmsNotFound
from lti_tool.lms import columns
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.errors import INACTIVE_USER
from lti_tool.lms.moodle.needs import EVERY_GRADE
from lti_tool.lms.peer_review import Column, GradebookEntry, Grades, OnQueued, Refusal

Item = dict[str, Any]
"""One student's row for one gradebook column."""
Report = dict[str, list[Item]]
Matcher = Callable[[Item], bool]

_STUDENTS_A_REQUEST = 100
_USED = (
    *("id", "itemmodule", "iteminstance", "itemnumber", "graderaw", "grademax", "feedback", "weightraw", "status"),
    *("gradeisoverridden", "gradeislocked", "gradeishidden", "gradehiddenbydate"),
)
_UNLISTED = Refusal(_("Moodle does not list them in the gradebook."))
_LOCKED = Refusal(_("It, or its column, is locked in the gradebook."))


def items_call(course: CourseClient, user_id: int) -> Call:
    return Call("gradereport_user_get_grade_items", {"courseid": course.id, "userid": user_id}, raw=True)


class Gradebook:
    """Moodle draws a whole page for each student's row. So rows are asked for in batches, as one call for a large
    class would time out, and are kept until we write, as a job wants them again for each Workshop."""

    def __init__(self, course: CourseClient, list_students: Callable[[], list[str]]) -> None:
        self._course = course
        self.students = cache(list_students)
        self._kept: Report = {}

    def report(self, students: Collection[str]) -> Report:
        calls = [items_call(self._course, int(student)) for student in students if student not in self._kept]
        for reply in self._course.fetch(calls, EVERY_GRADE, _STUDENTS_A_REQUEST, expecting=INACTIVE_USER):
            for user in reply["usergrades"] if reply else ():
                items = [{name: item[name] for name in _USED if name in item} for item in user["gradeitems"]]
                self._kept[str(user["userid"])] = items
        return {student: self._kept[student] for student in students if student in self._kept}

    def column(self, wanted: Matcher, students: Collection[str]) -> dict[str, Item]:
        return {student: item for student, items in self.report(students).items() for item in items if wanted(item)}

    def forget(self) -> None:
        self._kept.clear()


class OurColumn(columns.ColumnSheet):
    """Only the report shows a lock, or the feedback in an empty cell."""

    def __init__(self, course: Course, column: Column, book: Gradebook) -> None:
        super().__init__(course, column)
        self._item = column_item(column)
        self._book = book

    def write(
        self, grades: Grades, expected: Grades | None = None, on_queued: OnQueued | None = None
    ) -> dict[str, Refusal]:
        with suppress(LmsError):
            self._line_items.note_emptied(self._url, all(grade is None for grade in grades.values()))
        try:
            return super().write(grades, expected)
        finally:
            self._book.forget()

    def cleared(self, students: Collection[str]) -> set[str]:
        """A cleared cell looks like one that never held a grade, so we note on the column when we clear some."""
        if not self._line_items.was_emptied(self._url):
            return set()
        return {student for student, grade in self.read(students).items() if grade is None}

    def unlisted(self, students: Collection[str]) -> columns.Unlisted:
        cells = self._cells(students)
        return columns.Unlisted(
            {student: item["feedback"] for student, item in cells.items() if item.get("feedback")},
            {student: _UNLISTED for student in students if student not in cells}
            | {student: _LOCKED for student, item in cells.items() if item.get("gradeislocked")},
        )

    def _cells(self, students: Collection[str]) -> dict[str, Item]:
        self._book.forget()
        return self._book.column(self._item, [student for student in self._book.students() if student in students])


def workshop_item(workshop_id: str, reviewing: bool = False) -> Matcher:
    key = ("workshop", int(workshop_id), int(reviewing))
    return lambda item: (item["itemmodule"], item["iteminstance"], item["itemnumber"]) == key


def column_item(column: Column) -> Matcher:
    """A line item's address holds the id of its gradebook column."""
    address = re.search(r"/lineitems/(\d+)", column.url)
    if address is None:
        raise LmsNotFound(_("The CourseLens column is not in this gradebook."))
    item_id = int(address[1])
    return lambda item: bool(item["id"] == item_id)


def entry(item: Item, max_points: float) -> GradebookEntry:
    """`max_points` serves in a course whose report is set not to show ranges."""
    if "graderaw" not in item:
        raise LmsError(
            _(
                "Moodle's report for this course shows no grades. In Moodle open Grades, choose “Course grade "
                "settings”, and under “User report” set “Show grades” to Show."
            )
        )
    points, maximum = item["graderaw"], item.get("grademax", max_points)
    return GradebookEntry(
        percent=round(100 * points / maximum, 5) if points is not None and maximum else None,
        overridden=bool(item["gradeisoverridden"]),
        locked=bool(item["gradeislocked"]),
        hidden=bool(item["gradeishidden"] or item["gradehiddenbydate"]),
    )
