"""Calls about one course. A missing capability raises an error, where Moodle would silently return less."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

from engines.messages import _
from lti_tool.core.lms_errors import LmsError, LmsNotFound
from lti_tool.lms.moodle.client import BATCH_SIZE, Call, Client, options
from lti_tool.lms.moodle.errors import CallFailure, missing_capabilities
from lti_tool.lms.moodle.needs import CAPABILITIES

_NAMESAKES = 20
READS_AHEAD = 2
"""Nearly all of a pull's time is Moodle's, and one request keeps only one of its processes busy."""


class CourseClient:
    def __init__(self, client: Client, course_id: str, title: str = "") -> None:
        self.client = client
        self.id = int(course_id)
        self._title = title
        self._held: set[str] = set()

    def fetch(
        self,
        calls: Sequence[Call],
        relying_on: Collection[str] = (),
        size: int = BATCH_SIZE,
        expecting: Collection[str] = (),
    ) -> Iterator[Any]:
        """Each reading call's data, in order. The capabilities in `relying_on` are checked in the same request.

        A fault is raised, unless its code is in `expecting`: then that call gives None.
        """
        unchecked = sorted(set(relying_on) - self._held)
        check = [_search(self._title, unchecked, _NAMESAKES)] if unchecked and _words(self._title) else []
        replies = self.client.attempt([*check, *calls], size, READS_AHEAD)
        # The title is only a short cut: the course may have been renamed, or have too many namesakes.
        if unchecked and not (check and self._found(next(replies))) and (missing := self.missing(unchecked)):
            raise missing_capabilities(missing)
        self._held.update(unchecked)
        for call, reply in zip(calls, replies, strict=True):
            if not isinstance(reply, CallFailure):
                yield reply
            elif reply.code in expecting or (call.optional and reply.withheld):
                yield None
            else:
                raise self.explain(reply)

    @cached_property
    def account_id(self) -> int:
        """The service account's."""
        return int(self.client.site_info()["userid"])

    def settings_call(self) -> Call:
        return Call("core_course_get_courses_by_field", {"field": "id", "value": self.id}, raw=True)

    def missing(self, capabilities: Sequence[str]) -> list[str]:
        """Those that the service account lacks in the course.

        No function reports them, but a search for courses can be narrowed to those in which the caller has some.
        """
        (listed,) = self._replies([self.settings_call()])
        if not listed["courses"]:
            raise LmsNotFound(
                _(
                    "Moodle does not show course {course} to CourseLens. Unless it was deleted, the service "
                    "account lacks moodle/category:viewcourselist, or moodle/course:viewhiddencourses if the "
                    "course is hidden.",
                    course=str(self.id),
                )
            )
        course = listed["courses"][0]
        names = f"{course['shortname']} {course['fullname']}"
        searches = [_search(names, []), *(_search(names, [capability]) for capability in capabilities)]
        findable, *held = (self._found(reply) for reply in self.client.attempt(searches))
        if not findable:
            return ["moodle/category:viewcourselist"]
        return [capability for capability, found in zip(capabilities, held, strict=True) if not found]

    def explain(self, failure: CallFailure) -> LmsError:
        """Moodle's refusals give a capability's description at best, so we find out its name."""
        if not failure.forbidden:
            return failure.error()
        if missing := self.missing([name for name, need in CAPABILITIES.items() if not need.optional]):
            return missing_capabilities(missing)
        return LmsError(
            _(
                "Moodle refused {function}: {message} Ask your Moodle administrator to look for a permission "
                "override on the service account's role in this activity.",
                function=failure.function,
                message=failure.message,
            )
        )

    def _replies(self, calls: Sequence[Call]) -> Iterator[Any]:
        for reply in self.client.attempt(calls):
            if isinstance(reply, CallFailure):
                raise reply.error()
            yield reply

    def _found(self, reply: Any) -> bool:
        if not isinstance(reply, CallFailure):
            return any(course["id"] == self.id for course in reply["courses"])
        # The capability is unknown, because its plugin is not installed.
        if reply.code == "invalidparameter":
            return False
        raise reply.error()


def activities_call(course: CourseClient) -> Call:
    """The sections and their activities, without their files."""
    return Call("core_course_get_contents", {"courseid": course.id, "options": options(excludecontents=1)})


def _words(title: str) -> str:
    """Without the signs that Moodle's search takes for operators."""
    return " ".join(re.findall(r"\w+", title))


def _search(title: str, capabilities: Sequence[str], limit: int = 0) -> Call:
    arguments = {"criterianame": "search", "criteriavalue": _words(title), "perpage": limit}
    return Call("core_course_search_courses", {**arguments, "requiredcapabilities": capabilities}, raw=True)
