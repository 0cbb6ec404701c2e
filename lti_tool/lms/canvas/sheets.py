"""Writing grades: into the assignment itself, or into a column of ours."""

import logging
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from engines.messages import _
from lti_tool.core.lms_errors import LmsError, LmsNotFound
from lti_tool.lms import columns
from lti_tool.lms.canvas import queued_grades
from lti_tool.lms.canvas.client import Client, Record, by_id, has_ended
from lti_tool.lms.canvas.errors import ApiError, ConsentExpired, included
from lti_tool.lms.canvas.queued_grades import Batch, History, Interval, Write
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.canvas.submissions import entered_percent, entered_points, grades_together, holds, submissions_of
from lti_tool.lms.peer_review import Column, Grades, GradeSheet, OnQueued, Refusal, still_expected

log = logging.getLogger(__name__)

EXCUSED = Refusal(_("They are excused in Canvas, and a grade would end that."))
REMOVED = Refusal(_("Someone removed this grade while ours was on its way, so the cell was left empty."))
ABSENT = Refusal(_("Canvas does not give them this assignment."))
OUT_OF_RANGE = Refusal(_("The grade is outside the assignment's range."))
SPLIT_GROUP = Refusal(
    _(
        "Canvas would give this grade to the whole group, and not every member is to get it. Grade the group in "
        "Canvas, or tick “Assign grades to each student individually” on the assignment."
    )
)
NOT_TAKEN = Refusal(_("Canvas did not take the grade. Its grading period may be closed, or the course may have ended."))


class AssignmentSheet(GradeSheet):
    def __init__(self, client: Client, assignment: Record) -> None:
        self._client, self._assignment = client, assignment
        self._id, self._max_points = str(assignment["id"]), assignment["points_possible"]
        self.max_points = self._max_points
        self._taken_back: dict[str, Refusal] = {}
        """Those whose excuse or empty cell was put back."""

    def read(self, students: Collection[str]) -> dict[str, float | None]:
        self.restore_edits()
        present = self._grades(submissions_of(self._client, self._id))
        return {student: present[student] for student in students if student in present}

    def cleared(self, students: Collection[str]) -> set[str]:
        rows = submissions_of(self._client, self._id).items()
        return {key for key, row in rows if key in students and row.get("score") is None and row.get("graded_at")}

    def is_queued(self, receipt: str) -> bool:
        job = self._job(receipt)
        return job is not None and not has_ended(job)

    def restore_edits(self) -> None:
        """Put back each edit that a teacher made while one of our writes, which has now arrived, waited."""
        course, done, waiting = self._client.course, set[str](), set[str]()
        # Putting an edit back is another job, which is checked in its turn.
        while batches := [each for each in queued_grades.unchecked(course, self._id) if each.progress_id not in done]:
            batch = batches[0]
            done.add(batch.progress_id)
            job = self._job(batch.progress_id) if batch.acknowledged else None
            if job and not has_ended(job):
                waiting |= batch.writes.keys()
            elif writes := {student: write for student, write in batch.writes.items() if student not in waiting}:
                self._restore(replace(batch, writes=writes), Interval.of_job(job) if job else None)

    @contextmanager
    def restoring_edits(self, grades: Grades) -> Iterator[dict[str, Refusal]]:
        """Around grades that are written another way. Afterwards, it holds those that were taken back."""
        course, seen = self._client.course, submissions_of(self._client, self._id)
        own_id = queued_grades.remember(course, self._id, self._client.answered_at, self._writes(grades, seen))
        yield self._taken_back
        for batch in queued_grades.unchecked(course, self._id):
            if batch.progress_id == own_id:
                self._restore(batch, batch.longest_interval)
        self.restore_edits()

    def write(
        self, grades: Grades, expected: Grades | None = None, on_queued: OnQueued | None = None
    ) -> dict[str, Refusal]:
        if not self._max_points:
            raise LmsError(_("The assignment is worth no points, so it takes no grades."))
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
        refusals |= self._post_all(changes, submissions, on_queued)
        return refusals | {student: refusal for student, refusal in self._taken_back.items() if student in changes}

    def _post_all(self, changes: Grades, seen: Mapping[str, Record], on_queued: OnQueued | None) -> dict[str, Refusal]:
        """Canvas stops at the first student that it can't grade, so a failed batch is halved until they are found."""
        if not changes:
            return {}
        completed = self._post(changes, seen, on_queued)
        self.restore_edits()
        if completed:
            return {}
        if len(changes) == 1:
            return dict.fromkeys(changes, NOT_TAKEN)
        rest = list(changes)
        refusals: dict[str, Refusal] = {}
        for half in (rest[: len(rest) // 2], rest[len(rest) // 2 :]):
            present = submissions_of(self._client, self._id)
            refusals |= {student: EXCUSED for student in half if present.get(student, {}).get("excused")}
            unsent = {
                key: changes[key] for key in half if key in present and holds(present[key], entered_points(seen[key]))
            }
            refusals |= self._post_all(unsent, present, on_queued)
        return refusals

    def _post(
        self,
        grades: Grades,
        seen: Mapping[str, Record],
        on_queued: OnQueued | None = None,
        excuse: Collection[str] = (),
    ) -> bool:
        data: Record = {student: {"posted_grade": self._posted_grade(grade)} for student, grade in grades.items()}
        data |= {student: {"excuse": True} for student in excuse}
        writes = self._writes(grades, seen)
        own_id = queued_grades.remember(self._client.course, self._id, self._client.answered_at, writes)
        try:
            progress_id = str(self._client.call(Api.UPDATE_GRADES, self._id, body={"grade_data": data})["id"])
        except (ApiError, ConsentExpired, LmsNotFound):
            queued_grades.withdraw(own_id)
            raise
        queued_grades.acknowledge(own_id, progress_id)
        if on_queued:
            on_queued(progress_id)
        return bool(self._client.outcome(progress_id)["workflow_state"] == "completed")

    def _writes(self, grades: Grades, seen: Mapping[str, Record]) -> dict[str, Write]:
        return {
            student: Write.over(seen[student], None if grade is None else grade * self._max_points / 100)
            for student, grade in grades.items()
            if student in seen
        }

    def _restore(self, batch: Batch, interval: Interval | None) -> None:
        """Without the interval of a write that has ended, those that have not arrived are left for the next time."""
        writes = batch.writes
        try:
            history = History(self._client, self._id, grades_together(self._assignment))
            if interval is None and self._client.answered_at < batch.longest_interval.end:
                writes = {student: writes[student] for student in history.arrived(writes)}
            if edits := history.replaced_edits(writes, interval or batch.longest_interval):
                self._put_back(edits, writes)
        except (ApiError, LmsNotFound) as error:
            # A missing scope or an ended course would refuse again, and must not stop every later read.
            log.warning("edits not put back", extra={"fields": {"assignment": self._id, "cause": str(error)}})
        queued_grades.forget(self._client.course, self._id, batch.progress_id, writes)

    def _put_back(self, edits: Mapping[str, Record], writes: Mapping[str, Write]) -> None:
        present = submissions_of(self._client, self._id)
        edits = {key: edit for key, edit in edits.items() if key in present and holds(present[key], writes[key].points)}
        excused = {student for student, edit in edits.items() if edit.get("excused")}
        theirs = self._grades({student: edit for student, edit in edits.items() if student not in excused})
        self._taken_back |= dict.fromkeys(excused, EXCUSED)
        self._taken_back |= {student: REMOVED for student, grade in theirs.items() if grade is None}
        if edits and not self._post(theirs, present, excuse=excused):
            raise ApiError(NOT_TAKEN.cause, 200)

    def _job(self, progress_id: str) -> Record | None:
        try:
            job: Record = self._client.call(Api.PROGRESS, progress_id)
        except LmsNotFound:
            return None
        return job

    def _posted_grade(self, percent: float | None) -> str:
        """In a grading scheme, Canvas first looks a bare number up as a grade's name: 5 of 20 could become 20."""
        if percent is not None and self._assignment["grading_type"] in ("letter_grade", "gpa_scale"):
            return f"{percent:.8f}%"
        return self._points(percent)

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

    def __init__(self, client: Client, column: Column, namesakes: Callable[[], list[Record]]) -> None:
        """`namesakes` lists the assignments that have the column's name, one of which is the column."""
        super().__init__(client.course, column)
        self._client, self._namesakes = client, namesakes

    def write(
        self, grades: Grades, expected: Grades | None = None, on_queued: OnQueued | None = None
    ) -> dict[str, Refusal]:
        if (behind := self._assignment_sheet()) is None:
            return super().write(grades, expected, on_queued)
        with behind.restoring_edits(grades) as taken_back:
            refusals = super().write(grades, expected, on_queued)
        return refusals | taken_back

    def read(self, students: Collection[str]) -> dict[str, float | None]:
        if queued_grades.any_unchecked(self._client.course) and (behind := self._assignment_sheet()):
            behind.restore_edits()
        return super().read(students)

    def _assignment_sheet(self) -> AssignmentSheet | None:
        named = self._namesakes()
        return AssignmentSheet(self._client, named[0]) if len(named) == 1 and named[0]["points_possible"] else None

    def unlisted(self, students: Collection[str]) -> columns.Unlisted:
        rows = (row for each in self._namesakes() for row in submissions_of(self._client, each["id"]).items())
        return columns.Unlisted(refusals={student: EXCUSED for student, row in rows if row.get("excused")})
