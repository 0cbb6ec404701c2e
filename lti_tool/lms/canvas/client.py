"""Calls to one Canvas course: paging, throttling, tokens, and waiting for Canvas's own jobs."""

import re
import time
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any
from urllib.parse import quote

import requests
from werkzeug.http import parse_date

from engines.messages import _, sentences
from lti_tool.core.courses import Course
from lti_tool.core.http import READ_SECONDS, LmsSession
from lti_tool.core.lms_errors import LmsError, LmsNotFound, LmsUnavailable
from lti_tool.lms import consent
from lti_tool.lms.canvas import permissions, tokens
from lti_tool.lms.canvas.errors import MISSING_SCOPES, NOT_CONNECTED, ApiError, ConsentExpired, JobTooSlow, ScopeMissing
from lti_tool.lms.canvas.scopes import OPTIONAL, Api

Record = dict[str, Any]
Query = Mapping[str, Any]

STAFF_TYPES = ("TeacherEnrollment", "TaEnrollment", "DesignerEnrollment")
THROTTLE_PAUSES = (1.0, 4.0, 15.0)
JOB_SECONDS = 600


def seconds(moment: str | None) -> float | None:
    return datetime.fromisoformat(moment).timestamp() if moment else None


def by_id(records: list[Record], key: str = "id") -> dict[str, Record]:
    return {str(record[key]): record for record in records}


def has_ended(job: Record) -> bool:
    return job["workflow_state"] in ("completed", "failed")


def poll_intervals(patience: float | None = None) -> Iterator[None]:
    """Yields once for each poll of a background job in Canvas, and sleeps in between."""
    give_up, pause = time.monotonic() + (patience or JOB_SECONDS), 0.1
    while time.monotonic() < give_up:
        yield
        time.sleep(pause)
        pause = min(pause * 2, 5)
    raise JobTooSlow


class Client:
    """Calls the API with one access token."""

    def __init__(self, course: Course, token: str = "", read_seconds: float = READ_SECONDS, retries: int = 3) -> None:
        self.course, self._token = course, token
        self._session = LmsSession(*course.platform.origins, read_seconds=read_seconds, retries=retries)
        self._session.headers["Accept"] = "application/json+canvas-string-ids"
        self._once = LmsSession(*course.platform.origins, read_seconds=read_seconds, retries=0)
        self._once.headers = self._session.headers
        self._pauses = THROTTLE_PAUSES[:retries]
        self.permissions: Mapping[str, bool] = {}
        """Those of the token's owner, once `sees_whole_course` has asked."""
        self.answered_at = time.time()
        """When Canvas last answered, by its own clock."""

    def address(self, path: str) -> str:
        """Of a page in the course, for a browser."""
        return f"{self.course.platform.site_url}/courses/{self.course.lms_id}/{path}"

    def call(self, api: Api, *ids: object, query: Query | None = None, body: Record | None = None) -> Any:
        return _json(self._send(api, self._url(api, ids), query, body))

    def rows(self, api: Api, *ids: object, query: Query | None = None, key: str = "id") -> list[Record]:
        """Every page. Canvas can repeat a row on the next page, so each is kept once."""
        return list(by_id([row for page in self.pages(api, *ids, query=query) for row in page], key).values())

    def pages(self, api: Api, *ids: object, query: Query | None = None) -> Iterator[list[Record]]:
        url: str | None = self._url(api, ids)
        first: Query | None = {"per_page": 100, **(query or {})}
        seen = set()
        while url and url not in seen:
            seen.add(url)
            reply = self._send(api, url, first, None)
            yield _json(reply)
            url, first = reply.links.get("next", {}).get("url"), None

    def outcome(self, progress_id: object, patience: float | None = None) -> Record:
        """The job's last state: completed or failed."""
        states: Iterator[Record] = (self.call(Api.PROGRESS, progress_id) for __ in poll_intervals(patience))
        return next(filter(has_ended, states))

    def enrolments_of(self, user_id: str) -> list[Record]:
        """As staff. Canvas can want an administrator's rights for the `user_id` filter, so it is not used."""
        rows = self.rows(Api.ENROLMENTS, query={"type[]": STAFF_TYPES})
        # The list holds at least whoever asks, so an empty one is a fault, and must not end anyone's consent.
        if not rows:
            raise LmsUnavailable(_("Canvas lists no teacher in this course."))
        return [row for row in rows if (str(row["user_id"]), row["enrollment_state"]) == (user_id, "active")]

    def sees_whole_course(self, user_id: str) -> bool:
        """Canvas gives anyone else a part of the class without saying so, and the rest would count as deleted."""
        try:
            enrolments = self.enrolments_of(user_id)
            self.permissions = self.call(Api.PERMISSIONS, query={"permissions[]": permissions.NAMES})
        except ApiError as refusal:
            if refusal.status in (401, 403):
                return False
            raise
        teaches = any(each["type"] == "TeacherEnrollment" for each in enrolments)
        return teaches and not is_limited(enrolments) and all(self.permissions[name] for name in permissions.REQUIRED)

    @property
    def authorization(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._token}"}

    def _url(self, api: Api, ids: tuple[object, ...]) -> str:
        values = iter(ids)
        path = api.path.replace(":course_id", self.course.lms_id)
        return self.course.platform.site_url + re.sub(r":\w+", lambda _: quote(str(next(values)), safe=""), path)

    def _send(self, api: Api, url: str, query: Query | None, body: Record | None) -> requests.Response:
        reply = self._unthrottled(api, url, query, body)
        if _refuses_token(reply):
            self._renew()
            if api is Api.UPDATE_GRADES:
                raise LmsUnavailable(_("Canvas's access token ran out just before the grades were sent."))
            reply = self._unthrottled(api, url, query, body)
            if _refuses_token(reply):
                raise LmsUnavailable(_("Canvas refused a new access token. A proxy may drop the Authorization header."))
        if reply.ok:
            date = parse_date(reply.headers.get("Date"))
            self.answered_at = date.timestamp() if date else time.time()
            return reply
        status = reply.status_code
        if "Insufficient scopes" in reply.text:
            raise ScopeMissing(api) if api in OPTIONAL else ConsentExpired(MISSING_SCOPES)
        if status == 404:
            raise LmsNotFound(_("Canvas no longer has what CourseLens needs to {purpose}.", purpose=api.purpose))
        if status >= 500:
            raise LmsUnavailable(
                _(
                    "Canvas broke when CourseLens tried to {purpose} (HTTP {status}).",
                    purpose=api.purpose,
                    status=status,
                )
            )
        # The body is left out: it is translated, and can name students.
        advice = _("Check the permissions of the teacher who connected it.") if status in (401, 403) else ""
        raise ApiError(
            sentences(
                _("Canvas did not let CourseLens {purpose} (HTTP {status}).", purpose=api.purpose, status=status),
                advice,
            ),
            status,
        )

    def _unthrottled(self, api: Api, url: str, query: Query | None, body: Record | None) -> requests.Response:
        """The session waits out a 429. Older versions of Canvas throttle with a 403."""
        # Grades are sent once. Before a second try they must be read again, in case a teacher has changed one.
        session, pauses = (self._once, ()) if api is Api.UPDATE_GRADES else (self._session, self._pauses)
        for pause in (0, *pauses):
            time.sleep(pause)
            reply = session.request(api.method, url, params=query, json=body, headers=self.authorization)
            if reply.status_code != 403 or "Rate Limit Exceeded" not in reply.text:
                return reply
        raise LmsUnavailable(_("Canvas is limiting how fast CourseLens may ask."))

    def _renew(self) -> None:
        raise ConsentExpired(_("Canvas refused the access token that it had just given. Connect again."))


class CourseClient(Client):
    """Calls the API with the course's newest valid grant, and ends any grant that has expired."""

    _grant: consent.Grant | None = None

    def _send(self, api: Api, url: str, query: Query | None, body: Record | None) -> requests.Response:
        while True:
            while self._grant is None:
                self._adopt_grant()
            grant = self._grant
            try:
                return super()._send(api, url, query, body)
            except ConsentExpired:
                consent.end(self.course, grant)
                self._grant = None

    def _adopt_grant(self) -> None:
        grant = consent.active_grant(self.course)
        if grant is None:
            consent.update_pause(self.course)
            raise ConsentExpired(NOT_CONNECTED)
        self.try_grant(grant)

    def try_grant(self, grant: consent.Grant) -> None:
        """Use it from here on, if its teacher sees the whole course."""
        self._grant, self._token = grant, grant.access_token or ""
        good = False
        try:
            good = self.sees_whole_course(grant.person.lms_id)
        finally:
            if not good:
                self._grant = None
        if good == bool(grant.absent_since):
            consent.note_presence(self.course, grant, present=good)

    def _renew(self) -> None:
        if self._grant:
            self._token = tokens.renewed(self.course.platform, self._grant, self._token)


def is_limited(enrolments: list[Record]) -> bool:
    """Canvas limits someone to their sections only if every one of their enrolments says so."""
    return all(each.get("limit_privileges_to_course_section") for each in enrolments)


def _refuses_token(reply: requests.Response) -> bool:
    """A 401 without the header is a missing permission."""
    return reply.status_code == 401 and "WWW-Authenticate" in reply.headers and "Insufficient scopes" not in reply.text


def _json(reply: requests.Response) -> Any:
    try:
        return reply.json()
    except requests.JSONDecodeError:
        raise LmsError(_("Canvas answered with a page in place of data. Check its address in CourseLens.")) from None
