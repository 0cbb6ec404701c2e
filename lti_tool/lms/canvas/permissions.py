"""The course permissions that the connecting teacher needs, and telling them which they lack."""

from collections.abc import Iterator, Mapping

from engines.messages import _, sentences
from lti_tool.core import notices
from lti_tool.core.checks import Check
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.platforms import Platform
from lti_tool.core.rights import Right

REQUIRED = ("manage_grades", "view_all_grades")
# By the label on Canvas's Permissions page: its names in each version, what is lost without it, and to which features.
_OPTIONAL = {
    _("Rubrics - add / edit / delete"): (
        ("manage_rubrics",),
        _("Without it, peer reviews can't be read."),
        ("grades",),
    ),
    _("Manage Course Content - edit"): (
        ("manage_course_content_edit", "manage_content"),
        _(
            "Without it, CourseLens can't tell whom modules and pages are assigned to, so it treats them all as "
            "restricted."
        ),
        ("practice", "concepts"),
    ),
}
NAMES = (*REQUIRED, *(name for names, *__ in _OPTIONAL.values() for name in names))


def checks(platform: Platform, allowed: Mapping[str, bool]) -> Iterator[Check]:
    for label, (names, loss, features) in _OPTIONAL.items():
        advice = sentences(
            _("The teacher who connected the course lacks Canvas's permission “{label}”.", label=label), loss
        )
        if platform.uses(*features):
            yield Check(label, any(map(allowed.get, names)), advice)


def update_notice(course: Course, allowed: Mapping[str, bool]) -> None:
    """Raise or withdraw it, and commit."""
    faults = [check.advice for check in checks(course.platform, allowed) if not check.passed]
    text = sentences(*faults, _("Ask your administrator.")) if faults else None
    notices.put(course.id, "canvas.permissions", Right.PUBLISH, text, "")
    db.commit()
