"""Gradebook columns of our own, which every LMS offers through LTI."""

import time
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, cast

from engines.messages import _, worded
from lti_tool.core.courses import Course
from lti_tool.core.lms_errors import LmsError
from lti_tool.lms.peer_review import Column, Grades, GradeSheet, OnQueued, PeerActivity, Refusal, is_close
from lti_tool.lti import nrps
from lti_tool.lti.ags import LineItems, Result, plain_tag
from lti_tool.lti.connector import ServiceRefusal
from lti_tool.lti.dialects import dialect_of

_WORK_TAG, _REVIEWING_TAG = "peer-grade", "reviewing"
_TITLE_LENGTH = 220
"""A column's name can have 255 characters, and we add a few words."""
PARALLEL_POSTS = 4
ROUNDS = 4
SECOND = timedelta(seconds=1)
LOOK_AGAIN = Refusal(_("It was changed in the gradebook while grades were being sent, and was left as it is."))


def our_columns(course: Course) -> list[Column]:
    return [
        _column(item)
        for item in LineItems(course).get_lineitems()
        if plain_tag(cast(dict[str, Any], item)) in (_WORK_TAG, _REVIEWING_TAG)
    ]


def find_column(course: Course, tag: str, resource_id: str) -> Column | None:
    item = LineItems(course).find(tag, _in_course(course, resource_id))
    return _column(item) if item else None


def column_for(course: Course, kind: str, activity: PeerActivity, reviewing: bool) -> Column:
    """Our column for an activity of this kind. It is found again by its tag, so its label's language is free."""
    title = activity.title[:_TITLE_LENGTH]
    label = worded(_("{title} (CourseLens reviewing)", title=title)) if reviewing else f"{title} (CourseLens)"
    tag, points = (_REVIEWING_TAG, activity.max_reviewing_points) if reviewing else (_WORK_TAG, activity.max_points)
    return ensure_column(course, tag, f"{kind}-{activity.id}", label, points or 100)


def ensure_column(course: Course, tag: str, resource_id: str, label: str, max_points: float) -> Column:
    """Find the column, or make it. The caller makes sure that two don't run at once."""
    if column := find_column(course, tag, resource_id):
        return column
    return _column(LineItems(course).create(tag, _in_course(course, resource_id), label, max_points))


def present_label(course: Course, column: Column) -> str:
    """The column's label now, since a teacher can rename it."""
    return str(LineItems(course).get_lineitem(column.url).get_label())


def _in_course(course: Course, resource_id: str) -> str:
    """A copy of a course carries our columns along, and an activity in it could have an old one's id."""
    return f"{resource_id}@{course.context_id}"


def _column(item: Mapping[str, Any]) -> Column:
    return Column(item["id"], item["label"], float(item["scoreMaximum"]))


@dataclass(frozen=True)
class Unlisted:
    """What the LMS holds about a column's cells, by student, and leaves out of its results."""

    feedback: Mapping[str, str] = field(default_factory=dict)
    """A score would erase it unless it repeats it."""
    refusals: Mapping[str, Refusal] = field(default_factory=dict)
    """For the cells that must get no score."""


class ColumnSheet(GradeSheet):
    """One of our columns."""

    def __init__(self, course: Course, column: Column) -> None:
        self._course = course
        self._url = column.url
        self._dialect = dialect_of(course.platform.kind)
        self._line_items = LineItems(course)

    def read(self, students: Collection[str]) -> dict[str, float | None]:
        self._read_column()
        results = self._results()
        return {student: self._percent(results.get(user)) for student, user in self._users(students).items()}

    def cleared(self, students: Collection[str]) -> set[str]:
        results = self._line_items.results(self._url)
        users = self._users(students).items()
        return {student for student, user in users if user in results and results[user].points is None}

    def write(
        self, grades: Grades, expected: Grades | None = None, on_queued: OnQueued | None = None
    ) -> dict[str, Refusal]:
        users, refusals = self._users(grades), {}
        for student, percent in grades.items():
            if student not in users:
                refusals[student] = Refusal(_("They are not an active member of the course."))
            elif percent is not None and not 0 <= percent <= 100:
                refusals[student] = Refusal(_("The grade is outside the column's range."))
        waiting = {student: percent for student, percent in grades.items() if student not in refusals}
        before = dict(expected or {})
        for attempt in range(ROUNDS):
            if not waiting:
                break
            # Moodle wants a whole second between two changes of a grade.
            time.sleep(1 if attempt else 0)
            outcomes = self._write_round(waiting, before)
            refusals |= {student: refusal for student, refusal in outcomes.items() if refusal is not LOOK_AGAIN}
            waiting = {student: waiting[student] for student, refusal in outcomes.items() if refusal is LOOK_AGAIN}
        return refusals | dict.fromkeys(waiting, LOOK_AGAIN)

    def unlisted(self, students: Collection[str]) -> Unlisted:
        return Unlisted()

    def _write_round(self, grades: Grades, expected: dict[str, float | None]) -> dict[str, Refusal]:
        """Read the column, then send each score once. A grade that is not in `expected` is put there as read."""
        users = self._users(grades)
        # Scores are dated from before the look, by the LMS's clock, so Moodle refuses any that would replace an edit.
        looked_at = self._read_column()
        unlisted, results = self.unlisted(grades), self._results()

        def write_one(student: str) -> Refusal | None:
            user, moment = users[student], looked_at
            seen = results.get(user, Result())
            expected.setdefault(student, self._percent(seen))
            # A grade that is dated in the future yields only to a later date still, which protects no edit.
            if seen.timestamp and seen.timestamp > looked_at + 2 * SECOND:
                moment = seen.timestamp + SECOND
            if moment > looked_at or not self._dialect.refuses_outdated_scores:
                seen = self._line_items.results(self._url, user).get(user, Result())
            if student in unlisted.refusals:
                return unlisted.refusals[student]
            present = self._percent(seen)
            if is_close(present, grades[student]) or not is_close(present, expected[student]):
                return None
            return self._post(user, grades[student], seen.comment or unlisted.feedback.get(student), moment)

        with ThreadPoolExecutor(PARALLEL_POSTS) as pool:
            outcomes = zip(grades, pool.map(write_one, grades), strict=True)
            return {student: refusal for student, refusal in outcomes if refusal}

    def _post(self, user_id: str, percent: float | None, comment: str | None, moment: datetime) -> Refusal | None:
        try:
            self._line_items.post_score(self._url, user_id, percent, comment, moment)
        except ServiceRefusal as refusal:
            status = refusal.reply.status_code
            if status in (401, self._dialect.outdated_score_status):
                return LOOK_AGAIN
            if status >= 500:
                return Refusal(_("The LMS broke over this grade (HTTP {status}).", status=status), certain=False)
            return Refusal(self._dialect.score_refusals.get(status, str(refusal)))
        return None

    def _results(self) -> dict[str, Result]:
        """An empty list would say that no teacher has entered anything, so it is asked for a second time."""
        return self._line_items.results(self._url) or self._line_items.results(self._url)

    def _read_column(self) -> datetime:
        """Note its maximum, which a teacher can change. Returns the LMS's time."""
        self.max_points, moment = self._line_items.maximum_and_time(self._url)
        if not self.max_points:
            raise LmsError(_("The CourseLens column in the gradebook is worth no points. Give it a maximum grade."))
        return moment

    def _percent(self, result: Result | None) -> float | None:
        if result is None or result.points is None:
            return None
        maximum = self.max_points if self._dialect.results_on_column_scale else result.maximum
        return result.points * 100 / (maximum or 1)

    def _users(self, students: Collection[str]) -> dict[str, str]:
        """The students' ids in LTI."""
        if self._dialect.user_id_parameter is None:
            return {student: student for student in students}
        return {student: self._lti_ids[student] for student in students if student in self._lti_ids}

    @cached_property
    def _lti_ids(self) -> dict[str, str]:
        return {member.lms_id: member.lti_id for member in nrps.members(self._course)}
