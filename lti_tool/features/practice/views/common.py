"""What every practice view starts from."""

from typing import Any

from flask import Blueprint, render_template

from engines.practice.records import MasteryLevel
from lti_tool.core.rights import Right, Role
from lti_tool.features.practice import wording
from lti_tool.features.practice.models import practice_of
from lti_tool.web.access import current_course, current_person, current_visit, for_staff

blueprint = Blueprint("practice", __name__)

for_teachers = for_staff(Right.QUIZZES)
for_editors = for_staff(Right.QUIZZES, Right.EDIT)


def page(template: str, **values: Any) -> str:
    return render_template(
        f"practice/{template}.html",
        # The student's widget has no use for it, and is the page that is asked for most.
        practice=practice_of(current_course().id) if current_visit().role == Role.STAFF else None,
        wording=wording,
        MasteryLevel=MasteryLevel,
        edits=current_person().may(Right.EDIT),
        **values,
    )
