"""Finds the adapter for a platform: the module `adapter` in the package that is named after its kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol, cast

from engines.messages import ENGLISH, _, speaking
from lti_tool.core.checks import Check
from lti_tool.core.courses import Course
from lti_tool.core.lms_errors import LmsError
from lti_tool.core.platforms import Platform
from lti_tool.lms.consent import Authorizer
from lti_tool.lms.interface import Lms

NAMES = {"moodle": "Moodle", "canvas": "Canvas"}


@dataclass(frozen=True)
class Need:
    """A function, capability or scope that an administrator must allow."""

    name: str
    purpose: str
    """Completes "Needed to …"."""
    optional: bool = False


@dataclass(frozen=True)
class Credential:
    """What opens the LMS's own API, and the `platform` command that stores it."""

    name: str
    command: str


class LmsAdapter(Protocol):
    CREDENTIAL: Credential
    NEEDS: Sequence[Need]
    SURVEY_CONDITION: str | None

    def features_needing(self, name: str) -> tuple[str, ...]:
        """The only features that have this need. With none, they all do."""

    def connect(self, course: Course) -> Lms: ...

    def authorizer(self, course: Course) -> Authorizer | None: ...

    def checks(self, platform: Platform, course_lms_id: str | None) -> Iterator[Check]: ...


def connect(course: Course) -> Lms:
    """The course's LMS. Nothing is sent until it is asked something."""
    return _adapter(course.platform.kind).connect(course)


def authorizer(course: Course) -> Authorizer | None:
    """None if the LMS needs no teacher's consent."""
    return _adapter(course.platform.kind).authorizer(course)


def lms_name(platform: Platform) -> str:
    """What teachers call it."""
    return NAMES.get(platform.kind, _("the LMS"))


def checks(platform: Platform, course_lms_id: str | None) -> Iterator[Check]:
    """Try the LMS's own API. Permissions are given course by course, so they are only checked if one is named."""
    yield from _adapter(platform.kind).checks(platform, course_lms_id)
    if platform.uses("comments") and (condition := survey_condition(platform)):
        advice = f"None is read yet. {condition} Then run “courselens platform allow-surveys {platform.id}”."
        yield Check("Surveys", may_read_surveys(platform), advice, optional=True)


def survey_condition(platform: Platform) -> str | None:
    """What the administrator must see to, in an LMS where a survey can have permissions that we can't ask about."""
    return _adapter(platform.kind).SURVEY_CONDITION


def may_read_surveys(platform: Platform) -> bool:
    return (
        platform.tells_activity_rights
        or platform.surveys_confirmed_at is not None
        or survey_condition(platform) is None
    )


def credential(platform: Platform) -> Credential:
    return _adapter(platform.kind).CREDENTIAL


def needs(kind: str) -> Sequence[Need]:
    return _adapter(kind).NEEDS


def needs_of(platform: Platform) -> list[Need]:
    """Without those that only serve features which are switched off."""
    adapter = _adapter(platform.kind)
    return [need for need in adapter.NEEDS if platform.uses(*adapter.features_needing(need.name))]


def _adapter(kind: str) -> LmsAdapter:
    if kind not in NAMES:
        raise LmsError(
            _(
                "CourseLens can't read courses from “{kind}”. It works with {known}.",
                kind=kind,
                known=list(NAMES.values()),
            )
        )
    # Its constants are compared with stored ones, so they must not take the language of whoever comes first.
    with speaking(ENGLISH):
        return cast(LmsAdapter, import_module(f"lti_tool.lms.{kind}.adapter"))
