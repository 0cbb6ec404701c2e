"""Writing grades: into the assignment itself, or into a column of ours."""

import math
from collections.abc import Callable, Collection, Mapping

from lti_tool.core.courses import Course
from lti_tool.core.lms_errors import LmsError, LmsNotFound
from lti_tool.lms import columns
from lti_tool.lms.canvas.client import Client, Record, by_id
from lti_tool.lms.canvas.errors import included
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.peer_review import Column, GradebookEntry, Grades, GradeSheet, OnQueued, Refusal, still_expected

EXCUSED = Refusal("They are excused in Canvas, and a grade would end that.")
ABSENT = Refusal("Canvas does not give them this assignment.")
OUT_OF_RANGE = Refusal("The grade is outside the assignment's range.")
SPLIT_GROUP = Refusal(
    "Canvas would give this grade to the whole group, and not every member is to get it. Grade the group in Canvas, "
    "or tick “Assign grades to each student individually” on the assignment."
)
NOT_TAKEN = Refusal("Canvas did not take the grade. Its grading period may be closed, or the course may have ended.")
_UNUSED_FIELDS = ("body", "preview_url", "attachments", "discussion_entries")


def submissions_of(client: Client, assignment_id: object, *includes: str) -> dict[str, Record]:
    """The assignment's submissions, by student id."""
    query = {"include[]": includes, "exclude_response_fields[]": _UNUSED_FIELDS}
    return by_id(client.rows(Api.SUBMISSIONS, assignment_id, query=query), "user_id")


def grades_together(assignment: Record) -> bool:
    return bool(assignment.get("group_category_id")) and not assignment.get("grade_group_students_individually")


def entered_percent(submission: Record, max_points: float | None) -> float | None:
    """Before any late penalty, which Canvas takes off whatever grade is entered."""
    return _percent(submission.get("entered_score", submission.get("score")), max_points)


def gradebook_entry(submission: Record, max_points: float | None) -> GradebookEntry:
    excused = bool(submission.get("excused"))
    percent = None if excused else _percent(submission.get("score"), max_points)
    penalty = 0.0 if percent is None else (entered_percent(submission, max_points) or 0.0) - percent
    return GradebookEntry(percent, overridden=excused, hidden=not submission.get("posted_at"), penalty=penalty)


def _percent(points: float | None, max_points: float | None) -> float | None:
    return None if points is None or not max_points else 100 * points / max_points


class AssignmentSheet(GradeSheet):
    def __init__(self, client: Client, assignment: Record) -> None:
        self._client, self._assignment = client, assignment
        self._id, self._max_points = assignment["id"], assignment["points_possible"]
        self.max_points = self._max_points

    def read(self, students: Collection[str]) -> dict[str, float | None]:
        present = self._grades(submissions_of(self._client, self._id))
        return {student: present[student] for student in students if student in present}

    def cleared(self, students: Collection[str]) -> set[str]:
        rows = submissions_of(self._client, self._id).items()
        return {key for key, row in rows if key in students and row.get("score") is None and row.get("graded_at")}

    def is_queued(self, receipt: str) -> bool:
        try:
            return self._client.call(Api.PROGRESS, receipt)["workflow_state"] not in ("completed", "failed")
        except LmsNotFound:
            return False

    def write(
        self, grades: Grades, expected: Grades | None = None, on_queued: OnQueued | None = None
    ) -> dict[str, Refusal]:
        if not self._max_points:
            raise LmsError("The assignment is worth no points, so it takes no grades.")
        groups = self._groups()
        submissions = submissions_of(self._client, self._id)
        present = self._grades(submissions)
        grades = still_expected(grades, expected, present)
        refusals = {
            student: refusal
            for student, grade in grades.items()
            if (refusal := _obstacle(submissions.get(student), grade))
        }
        allowed = {student: grade for student, grade in grades.items() if student not in refusals}
        # One grade reaches every member who is not excused, so it must be what each of them is to have.
        after = present | allowed
        for group in groups:
            reached = [each for each in group if each in submissions and not submissions[each].get("excused")]
            if len({self._points(after[each]) for each in reached}) > 1:
                refusals |= {each: SPLIT_GROUP for each in reached if each in allowed}
        changes = {
            student: grade
            for student, grade in allowed.items()
            if student not in refusals and self._points(grade) != self._points(present[student])
        }
        return refusals | self._post_all(changes, present, on_queued)

    def _post_all(self, changes: Grades, before: Grades, on_queued: OnQueued | None) -> dict[str, Refusal]:
        """Canvas stops at the first student that it can't grade, so a failed batch is halved until they are found."""
        if not changes or self._post(changes, on_queued):
            return {}
        if len(changes) == 1:
            return dict.fromkeys(changes, NOT_TAKEN)
        rest = list(changes)
        refusals: dict[str, Refusal] = {}
        for half in (rest[: len(rest) // 2], rest[len(rest) // 2 :]):
            unsent = still_expected({student: changes[student] for student in half}, before, self.read(half))
            refusals |= self._post_all(unsent, before, on_queued)
        return refusals

    def _post(self, grades: Grades, on_queued: OnQueued | None) -> bool:
        data = {student: {"posted_grade": self._points(grade)} for student, grade in grades.items()}
        job = self._client.call(Api.UPDATE_GRADES, self._id, body={"grade_data": data})
        if on_queued:
            on_queued(str(job["id"]))
        return bool(self._client.outcome(job["id"])["workflow_state"] == "completed")

    def _points(self, percent: float | None) -> str:
        """An empty grade clears it."""
        return "" if percent is None else f"{percent * self._max_points / 100:.6f}".rstrip("0").rstrip(".")

    def _grades(self, submissions: Mapping[str, Record]) -> dict[str, float | None]:
        return {student: entered_percent(each, self._max_points) for student, each in submissions.items()}

    def _groups(self) -> list[list[str]]:
        """As they are now, which is what Canvas goes by; a submission names the group that handed it in."""
        if not grades_together(self._assignment):
            return []
        category = str(self._assignment["group_category_id"])
        groups = self._client.rows(Api.GROUPS, query={"include[]": "users"})
        return [list(by_id(included(each, "users"))) for each in groups if str(each["group_category_id"]) == category]


def _obstacle(submission: Record | None, grade: float | None) -> Refusal | None:
    if submission is None:
        return ABSENT
    if submission.get("excused"):
        return EXCUSED
    return None if grade is None or (math.isfinite(grade) and grade >= 0) else OUT_OF_RANGE


class OurColumn(columns.ColumnSheet):
    """LTI shows an excused student as one with no grade, so the gradebook is asked too."""

    def __init__(self, course: Course, column: Column, entries: Callable[[], Mapping[str, GradebookEntry]]) -> None:
        super().__init__(course, column)
        self._entries = entries

    def unlisted(self, students: Collection[str]) -> columns.Unlisted:
        return columns.Unlisted(refusals={key: EXCUSED for key, entry in self._entries().items() if entry.overridden})
