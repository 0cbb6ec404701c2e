"""Finds the adapter for a platform: the module `adapter` in the package that is named after its kind."""

from collections.abc import Iterator
from importlib import import_module
from typing import Protocol, cast

from lti_tool.courses import Course
from lti_tool.lms.errors import LmsError
from lti_tool.lms.interface import Check, Lms
from lti_tool.platforms import Platform

NAMES = {"moodle": "Moodle"}


class Adapter(Protocol):
    def connect(self, course: Course) -> Lms: ...

    def checks(self, platform: Platform, course_lms_id: str | None) -> Iterator[Check]: ...


def connect(course: Course) -> Lms:
    """The course's LMS. Nothing is sent until it is asked something."""
    return _adapter(course.platform).connect(course)


def lms_name(platform: Platform) -> str:
    """What teachers call it."""
    return NAMES.get(platform.kind, "the LMS")


def checks(platform: Platform, course_lms_id: str | None) -> Iterator[Check]:
    """Try the LMS's own API. Permissions are given course by course, so they are only checked if one is named."""
    return _adapter(platform).checks(platform, course_lms_id)


def _adapter(platform: Platform) -> Adapter:
    if platform.kind not in NAMES:
        raise LmsError(
            f"CourseLens can't read courses from {platform.name}. It works with {', '.join(NAMES.values())}."
        )
    return cast(Adapter, import_module(f"lti_tool.lms.{platform.kind}.adapter"))
