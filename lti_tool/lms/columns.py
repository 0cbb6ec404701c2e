"""LineItems columns of our own, which every LMS offers through LTI."""

import math
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any

from lti_tool.core.courses import Course
from lti_tool.core.database import now
from lti_tool.core.lms_errors import LmsError
from lti_tool.lms.peer_review import Column, Grades, Refusal, still_expected
from lti_tool.lti import nrps
from lti_tool.lti.ags import LineItems, Result
from lti_tool.lti.connector import ServiceRefusal
from lti_tool.lti.dialects import dialect_of

PARALLEL_POSTS = 4
TRIES = 3
SECOND = timedelta(seconds=1)


def find_column(course: Course, tag: str, resource_id: str) -> Column | None:
    item = LineItems(course).find(tag, _in_course(course, resource_id))
    return _column(item) if item else None


def ensure_column(course: Course, tag: str, resource_id: str, label: str, max_points: float) -> Column:
    """Find the column, or make it. The caller makes sure that two don't run at once."""
    if column := find_column(course, tag, resource_id):
        return column
    # A repeated request would make a second column.
    return _column(LineItems(course, retries=0).create(tag, _in_course(course, resource_id), label, max_points))


def present_label(course: Course, column: Column) -> str:
    """The column's label now, since a teacher can rename it."""
    return str(LineItems(course).get_lineitem(column.url).get_label())


def _in_course(course: Course, resource_id: str) -> str:
    """A copy of a course carries our columns along, and an activity in it could have an old one's id."""
    return f"{resource_id}@{course.context_id}"


def _column(item: Mapping[str, Any]) -> Column:
    return Column(item["id"], item["label"], float(item["scoreMaximum"]))


class ColumnSheet:
    """A `GradeSheet` over one of our columns.

    `unlisted_feedback` gives the comments, by student, that the LMS holds but leaves out of its results, as Moodle
    does where there is no grade. A score would erase them unless it repeats them.
    """

    def __init__(
        self, course: Course, column: Column, unlisted_feedback: Callable[[], Mapping[str, str]] = dict
    ) -> None:
        self._course = course
        self._url = column.url
        self._unlisted_feedback = unlisted_feedback
        self._dialect = dialect_of(course.platform.kind)
        self._line_items = LineItems(course)

    def read(self, students: Collection[str]) -> dict[str, float | None]:
        maximum, results = self._maximum(), self._line_items.results(self._url)
        return {student: _percent(results.get(user), maximum) for student, user in self._users(students).items()}

    def write(self, grades: Grades, expected: Grades | None = None) -> dict[str, Refusal]:
        users, maximum = self._users(grades), self._maximum()
        # Scores are dated from before this reading, so Moodle refuses any that would replace a teacher's later edit.
        read_at = now()
        feedback, results = self._unlisted_feedback(), self._line_items.results(self._url)
        present = {student: _percent(results.get(user), maximum) for student, user in users.items()}
        grades = still_expected(grades, expected, present)

        def write_one(student: str) -> Refusal | None:
            percent = grades[student]
            if student not in users:
                return Refusal("They are not an active member of the course.")
            if percent is not None and not 0 <= percent <= 100:
                return Refusal("The grade is outside the column's range.")
            seen = results.get(users[student], Result())
            return self._post(users[student], percent, seen.comment or feedback.get(student), seen, maximum, read_at)

        with ThreadPoolExecutor(PARALLEL_POSTS) as pool:
            outcomes = dict(zip(grades, pool.map(write_one, grades), strict=True))
        return {student: refusal for student, refusal in outcomes.items() if refusal}

    def _post(
        self,
        user_id: str,
        percent: float | None,
        comment: str | None,
        seen: Result,
        maximum: float | None,
        moment: datetime,
    ) -> Refusal | None:
        present = seen
        for _ in range(TRIES):
            if _same(_percent(present, maximum), percent):
                return None
            if (present.points, present.comment) != (seen.points, seen.comment):
                break
            # Moodle wants a whole second between two changes of a grade.
            moment = max(moment, present.timestamp + SECOND) if present.timestamp else moment
            try:
                self._line_items.post_score(self._url, user_id, percent, comment, moment)
                return None
            except ServiceRefusal as refusal:
                status, date = refusal.reply.status_code, refusal.reply.headers.get("Date")
                if status != 409:
                    return Refusal(self._dialect.score_refusals.get(status, str(refusal)))
            # Either someone changed the grade, or our own request arrived twice, or the grade was cleared a moment
            # ago, which leaves no time to read. Only the last calls for another try.
            moment = max(moment, parsedate_to_datetime(date) if date else now()) + SECOND
            present = self._line_items.results(self._url, user_id).get(user_id, Result())
        return Refusal("It was changed in the gradebook while grades were being sent, and was left as it is.")

    def _maximum(self) -> float | None:
        """What every result is out of, where they don't say so reliably. Asked afresh: a teacher can change it."""
        if not self._dialect.results_on_column_scale:
            return None
        maximum = self._line_items.get_lineitem(self._url).get_score_maximum()
        if not maximum:
            raise LmsError("The CourseLens column in the gradebook is worth no points. Give it a maximum grade.")
        return float(maximum)

    def _users(self, students: Collection[str]) -> dict[str, str]:
        """The students' ids in LTI."""
        if self._dialect.user_id_parameter is None:
            return {student: student for student in students}
        return {student: self._lti_ids[student] for student in students if student in self._lti_ids}

    @cached_property
    def _lti_ids(self) -> dict[str, str]:
        return {member.lms_id: member.lti_id for member in nrps.members(self._course)}


def _percent(result: Result | None, maximum: float | None) -> float | None:
    if result is None or result.points is None:
        return None
    return result.points * 100 / (maximum or result.maximum or 1)


def _same(first: float | None, second: float | None) -> bool:
    return first is second if first is None or second is None else math.isclose(first, second, abs_tol=1e-4)
