"""Gradebook columns of our own, through LTI Assignment and Grade Services."""

import math
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any, cast

from pydantic import AwareDatetime, Field
from pylti1p3.assignments_grades import AssignmentsGradesService, TAssignmentsGradersData
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem
from pylti1p3.utils import add_param_to_url

from lti_tool.core.courses import Course
from lti_tool.core.database import now
from lti_tool.core.lms_errors import LmsError
from lti_tool.lms.peer_review import Column, Grades, Refusal, still_expected
from lti_tool.lti import nrps
from lti_tool.lti.claims import AGS_SCOPE, Message
from lti_tool.lti.connector import Connector, ServiceRefusal
from lti_tool.lti.dialects import dialect_of

PARALLEL_POSTS = 4
TRIES = 3
SECOND = timedelta(seconds=1)


class _Result(Message):
    """Empty for a student who has no grade."""

    user_id: str = Field(default="", validation_alias="userId")
    points: float | None = Field(default=None, validation_alias="resultScore")
    maximum: float | None = Field(default=None, validation_alias="resultMaximum")
    comment: str | None = None
    timestamp: AwareDatetime | None = None


class _Gradebook(AssignmentsGradesService):
    """Never sends `limit`: Moodle answers it with an error page or a broken Link header."""

    def __init__(self, course: Course, retries: int = 3) -> None:
        service = course.services.get("ags", {})
        needed = {AGS_SCOPE + name for name in ("lineitem", "result.readonly", "score")}
        if not service.get("lineitems") or not needed <= set(service["scope"]):
            raise LmsError(
                "The LMS does not let CourseLens manage gradebook columns. Ask your administrator to allow grade "
                "sync and column management in the tool's settings, then open CourseLens again."
            )
        super().__init__(Connector(course.platform, retries), cast(TAssignmentsGradersData, service))

    def find(self, tag: str, resource_id: str) -> dict[str, Any] | None:
        ours = (
            item for item in self.get_lineitems() if (item.get("tag"), item.get("resourceId")) == (tag, resource_id)
        )
        return next(ours, None)

    def create(self, item: LineItem) -> dict[str, Any]:
        media_type = "application/vnd.ims.lis.v2.lineitem+json"
        reply = self._service_connector.make_service_request(
            self._service_data["scope"],
            self._service_data["lineitems"],
            is_post=True,
            data=item.get_value(),
            content_type=media_type,
            accept=media_type,
        )
        return cast(dict[str, Any], reply["body"])

    def results(self, column_url: str, user_id: str | None = None) -> dict[str, _Result]:
        """The library's own method stops after the first page."""
        first = self._add_url_path_ending(column_url, "results")
        url: str | None = add_param_to_url(first, "user_id", user_id) if user_id else first
        results: list[_Result] = []
        while url:
            reply = self._service_connector.make_service_request(
                self._service_data["scope"], url, accept="application/vnd.ims.lis.v2.resultcontainer+json"
            )
            results += map(_Result.model_validate, cast(list[object], reply["body"]))
            url = reply["next_page_url"]
        return {result.user_id: result for result in results}


def find_column(course: Course, tag: str, resource_id: str) -> Column | None:
    item = _Gradebook(course).find(tag, _in_course(course, resource_id))
    return _column(item) if item else None


def ensure_column(course: Course, tag: str, resource_id: str, label: str, max_points: float) -> Column:
    """Find the column, or make it. The caller makes sure that two don't run at once."""
    if column := find_column(course, tag, resource_id):
        return column
    item = LineItem().set_tag(tag).set_resource_id(_in_course(course, resource_id))
    # A repeated request would make a second column.
    return _column(_Gradebook(course, retries=0).create(item.set_label(label).set_score_maximum(max_points)))


def present_label(course: Course, column: Column) -> str:
    """A teacher can rename a column."""
    return str(_Gradebook(course).get_lineitem(column.url).get_label())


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
        self._gradebook = _Gradebook(course)

    def read(self, students: Collection[str]) -> dict[str, float | None]:
        maximum, results = self._maximum(), self._gradebook.results(self._url)
        return {student: _percent(results.get(user), maximum) for student, user in self._users(students).items()}

    def write(self, grades: Grades, expected: Grades | None = None) -> dict[str, Refusal]:
        users, maximum = self._users(grades), self._maximum()
        # Scores are dated from before this reading, so Moodle refuses any that would replace a teacher's later edit.
        read_at = now()
        feedback, results = self._unlisted_feedback(), self._gradebook.results(self._url)
        present = {student: _percent(results.get(user), maximum) for student, user in users.items()}
        grades = still_expected(grades, expected, present)

        def write_one(student: str) -> Refusal | None:
            percent = grades[student]
            if student not in users:
                return Refusal("They are not an active member of the course.")
            if percent is not None and not 0 <= percent <= 100:
                return Refusal("The grade is outside the column's range.")
            seen = results.get(users[student], _Result())
            score = self._score(users[student], percent, seen.comment or feedback.get(student))
            return self._post(score, seen, maximum, read_at)

        with ThreadPoolExecutor(PARALLEL_POSTS) as pool:
            outcomes = dict(zip(grades, pool.map(write_one, grades), strict=True))
        return {student: refusal for student, refusal in outcomes.items() if refusal}

    def _post(self, score: Grade, seen: _Result, maximum: float | None, moment: datetime) -> Refusal | None:
        user_id, present = str(score.get_user_id()), seen
        for _ in range(TRIES):
            if _same(_percent(present, maximum), score.get_score_given()):
                return None
            if (present.points, present.comment) != (seen.points, seen.comment):
                break
            # Moodle wants a whole second between two changes of a grade.
            moment = max(moment, present.timestamp + SECOND) if present.timestamp else moment
            score.set_timestamp(moment.isoformat(timespec="milliseconds"))
            try:
                self._gradebook.put_grade(score, LineItem({"id": self._url}))
                return None
            except ServiceRefusal as refusal:
                status, date = refusal.reply.status_code, refusal.reply.headers.get("Date")
                if status != 409:
                    return Refusal(self._dialect.score_refusals.get(status, str(refusal)))
            # Either someone changed the grade, or our own request arrived twice, or the grade was cleared a moment
            # ago, which leaves no time to read. Only the last calls for another try.
            moment = max(moment, parsedate_to_datetime(date) if date else now()) + SECOND
            present = self._gradebook.results(self._url, user_id).get(user_id, _Result())
        return Refusal("It was changed in the gradebook while grades were being sent, and was left as it is.")

    def _score(self, user_id: str, percent: float | None, comment: str | None) -> Grade:
        score = Grade().set_user_id(user_id).set_activity_progress("Completed")
        score.set_grading_progress("NotReady" if percent is None else "FullyGraded")
        if percent is not None:
            score.set_score_given(percent).set_score_maximum(100)
        if comment and (repeated := self._dialect.comment_to_repeat(comment)):
            score.set_comment(repeated)
        return score.set_extra_claims(self._dialect.score_extras)

    def _maximum(self) -> float | None:
        """What every result is out of, where they don't say so reliably. Asked afresh: a teacher can change it."""
        if not self._dialect.results_on_column_scale:
            return None
        maximum = self._gradebook.get_lineitem(self._url).get_score_maximum()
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


def _percent(result: _Result | None, maximum: float | None) -> float | None:
    if result is None or result.points is None:
        return None
    return result.points * 100 / (maximum or result.maximum or 1)


def _same(first: float | None, second: float | None) -> bool:
    return first is second if first is None or second is None else math.isclose(first, second, abs_tol=1e-4)
