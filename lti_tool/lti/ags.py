"""LTI Assignment and Grade Services: a course's line items, their results, and posting a score."""

import json
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any, cast

from pydantic import AwareDatetime, Field
from pylti1p3.assignments_grades import AssignmentsGradesService, TAssignmentsGradersData
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem
from pylti1p3.utils import add_param_to_url

from engines.messages import _
from lti_tool.core.courses import Course
from lti_tool.core.database import now
from lti_tool.core.lms_errors import LmsError
from lti_tool.lti.claims import AGS_SCOPE, Message
from lti_tool.lti.connector import Connector
from lti_tool.lti.dialects import dialect_of

_LINE_ITEM = "application/vnd.ims.lis.v2.lineitem+json"
_EMPTIED = " emptied"
_SCORE = "application/vnd.ims.lis.v1.score+json"


class Result(Message):
    """Empty for a student who has no grade."""

    user_id: str = Field(default="", validation_alias="userId")
    points: float | None = Field(default=None, validation_alias="resultScore")
    maximum: float | None = Field(default=None, validation_alias="resultMaximum")
    comment: str | None = None
    timestamp: AwareDatetime | None = None


def plain_tag(item: dict[str, Any]) -> str:
    return str(item.get("tag") or "").removesuffix(_EMPTIED)


class LineItems(AssignmentsGradesService):
    """Never sends `limit`: Moodle answers it with an error page or a broken Link header."""

    def __init__(self, course: Course) -> None:
        service = course.services.get("ags", {})
        needed = {AGS_SCOPE + name for name in ("lineitem", "result.readonly", "score")}
        if not service.get("lineitems") or not needed <= set(service["scope"]):
            raise LmsError(
                _(
                    "The LMS does not let CourseLens manage gradebook columns. Ask your administrator to allow "
                    "grade sync and column management in the tool's settings, then open CourseLens again."
                )
            )
        self._dialect = dialect_of(course.platform.kind)
        self._connector = Connector(course.platform)
        super().__init__(self._connector, cast(TAssignmentsGradersData, service))

    def find(self, tag: str, resource_id: str) -> dict[str, Any] | None:
        ours = (
            item for item in self.get_lineitems() if (plain_tag(item), item.get("resourceId")) == (tag, resource_id)
        )
        return next(ours, None)

    def create(self, tag: str, resource_id: str, label: str, max_points: float) -> dict[str, Any]:
        item = LineItem().set_tag(tag).set_resource_id(resource_id).set_label(label).set_score_maximum(max_points)
        scopes, url = self._service_data["scope"], self._service_data["lineitems"]
        reply = self._connector.write_once(scopes, url, item.get_value(), _LINE_ITEM, accept=_LINE_ITEM)
        return cast(dict[str, Any], reply.json())

    def was_emptied(self, column_url: str) -> bool:
        return str(self.get_lineitem(column_url).get_tag()).endswith(_EMPTIED)

    def note_emptied(self, column_url: str, emptied: bool) -> None:
        """In the column's tag, which no person sees."""
        scopes = self._service_data["scope"]
        item = cast(dict[str, Any], self._connector.make_service_request(scopes, column_url, accept=_LINE_ITEM)["body"])
        if (tag := plain_tag(item) + _EMPTIED * emptied) != item.get("tag"):
            self._connector.write_once(
                scopes, column_url, json.dumps(item | {"tag": tag}), _LINE_ITEM, _LINE_ITEM, "PUT"
            )

    def maximum_and_time(self, column_url: str) -> tuple[float, datetime]:
        """The column's maximum, and the time by the LMS's own clock."""
        reply = self._connector.make_service_request(self._service_data["scope"], column_url, accept=_LINE_ITEM)
        date, item = reply["headers"].get("Date"), cast(dict[str, Any], reply["body"])
        return float(item.get("scoreMaximum") or 0), parsedate_to_datetime(date) if date else now()

    def results(self, column_url: str, user_id: str | None = None) -> dict[str, Result]:
        """The library's own method stops after the first page."""
        first = self._add_url_path_ending(column_url, "results")
        url: str | None = add_param_to_url(first, "user_id", user_id) if user_id else first
        results: list[Result] = []
        while url:
            reply = self._service_connector.make_service_request(
                self._service_data["scope"], url, accept="application/vnd.ims.lis.v2.resultcontainer+json"
            )
            results += map(Result.model_validate, cast(list[object], reply["body"]))
            url = reply["next_page_url"]
        return {result.user_id: result for result in results}

    def post_score(
        self, column_url: str, user_id: str, percent: float | None, comment: str | None, timestamp: datetime
    ) -> None:
        """None clears the grade."""
        score = Grade().set_user_id(user_id).set_activity_progress("Completed")
        score.set_grading_progress("NotReady" if percent is None else "FullyGraded")
        score.set_timestamp(timestamp.isoformat(timespec="milliseconds"))
        if percent is not None:
            score.set_score_given(percent).set_score_maximum(100)
        if comment and (repeated := self._dialect.comment_to_repeat(comment)):
            score.set_comment(repeated)
        body = score.set_extra_claims(self._dialect.score_extras).get_value()
        url = self._add_url_path_ending(column_url, "scores")
        self._connector.write_once(self._service_data["scope"], url, body, _SCORE, accept="application/json")
