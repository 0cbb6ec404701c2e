"""What every practice view starts from."""

from typing import Any

from flask import Blueprint, g, render_template

from engines.practice.records import MasteryLevel
from lti_tool.core.courses import Person
from lti_tool.core.rights import Right, Role
from lti_tool.features.practice import wording
from lti_tool.features.practice.bank import excerpts
from lti_tool.features.practice.classroom import Classroom, ListedStudent
from lti_tool.features.practice.models import practice_of
from lti_tool.features.practice.widget_content import excerpt
from lti_tool.lms.connect import connect
from lti_tool.lms.interface import Lms
from lti_tool.web.access import current_course, current_person, current_visit, for_staff

blueprint = Blueprint("practice", __name__)

for_teachers = for_staff(Right.QUIZZES)
for_editors = for_staff(Right.QUIZZES, Right.EDIT)


def _message_url(student: Person | ListedStudent) -> str:
    if "lms_connection" not in g:
        g.lms_connection = connect(current_course())
    lms: Lms = g.lms_connection
    return lms.message_url(student.lms_id, student.name)


def page(template: str, **values: Any) -> str:
    return render_template(
        f"practice/{template}.html",
        # The student's widget has no use for it, and is the page that is asked for most.
        practice=practice_of(current_course().id) if current_visit().role == Role.STAFF else None,
        wording=wording,
        MasteryLevel=MasteryLevel,
        is_barred=lambda: current_person().activity_rights and Classroom(current_person()).barred,
        edits=current_person().may(Right.EDIT),
        message_url=_message_url,
        excerpt=excerpt,
        excerpts=excerpts,
        **values,
    )
