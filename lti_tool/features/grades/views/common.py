"""What every grades view starts from: the blueprint, and only the rows that this visitor may see."""

from typing import Any

from flask import Blueprint, abort, render_template

from lti_tool.core.database import db
from lti_tool.core.notices import Notice, notices_for
from lti_tool.core.rights import Right
from lti_tool.features.grades import passback, wording
from lti_tool.features.grades.concerns import concerns_of, judgement
from lti_tool.features.grades.models import Activity, grading_of
from lti_tool.features.grades.rows import GradeRow, activities_of, may_open, rows_of, sees_everyone
from lti_tool.features.grades.scale import scale_note
from lti_tool.web.access import current_course, current_person, for_staff

blueprint = Blueprint("grades", __name__)

for_graders = for_staff(Right.GRADE)
for_publishers = for_staff(Right.GRADE, Right.PUBLISH)
for_course_managers = for_staff(*passback.RIGHTS)


def open_activity(activity_id: int, even_deleted: bool = False) -> Activity:
    activity = db.get(Activity, activity_id)
    if activity is None or activity.course_id != current_course().id or (activity.deleted and not even_deleted):
        abort(404)
    return activity if may_open(current_person(), activity) else abort(404)


def open_row(activity_id: int, student_id: int) -> GradeRow:
    rows = rows_of([open_activity(activity_id)], current_person(), student_id)
    return rows[0] if rows else abort(404)


def notices_about(activity: Activity, *causes: str) -> list[Notice]:
    """All of them, or those whose cause starts with one of these."""
    keys = tuple(f"grades.{activity.id}.{cause}" for cause in causes or [""])
    return [notice for notice in notices_for(current_person()) if notice.key.startswith(keys)]


def sees_whole_course() -> bool:
    return sees_everyone(current_person(), activities_of(current_course().id))


def page(template: str, **values: Any) -> str:
    return render_template(
        f"grades/{template}.html",
        grading=grading_of(current_course().id),
        wording=wording,
        concerns_of=concerns_of,
        judgement=judgement,
        scale_note=scale_note,
        manages_course=all(map(current_person().may, for_course_managers.rights)),
        **values,
    )
