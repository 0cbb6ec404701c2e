"""The course page, an activity's page and the gradebook. There is no login: every page is the teacher's."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sample_lms.moodle.api import module_of
from sample_lms.moodle.site import site
from sample_lms.school.gradebook import Column, course_total
from sample_lms.school.records import Activity, Course, Kind
from sample_lms.web import typed_points

blueprint = Blueprint("pages", __name__)


def requested_course(parameter: str = "id") -> Course:
    school = site().school
    return school.course(request.args.get(parameter, school.courses[0].id, type=int)) or abort(404)


def requested_activity(kind: type[Kind]) -> tuple[Course, Kind]:
    return site().school.with_course(kind, request.args.get("id", type=int)) or abort(404)


@blueprint.get("/")
@blueprint.get("/course/view.php")
def course() -> str:
    shown = requested_course()
    has_tool = any(tool.active for tool in site().lti.tools.values())
    return render_template("course.html", course=shown, link=site().link(shown) if has_tool else None)


@blueprint.get("/mod/<module>/view.php")
def activity(module: str) -> ResponseReturnValue:
    course, shown = requested_activity(Activity)
    if module_of(shown).name != module:
        abort(404)
    view = module_of(shown).view
    return view(course, shown) if view else render_template("activity.html", course=course, activity=shown)


@blueprint.get("/grade/report/grader/index.php")
def gradebook() -> str:
    return render_template("gradebook.html", course=requested_course(), course_total=course_total)


def _requested_column(course: Course) -> Column:
    column_id = request.args.get("column", type=int)
    return next((column for column in course.columns if column.id == column_id), None) or abort(404)


@blueprint.post("/grade/edit/tree/index.php")
def weights() -> ResponseReturnValue:
    course = requested_course()
    _requested_column(course).weight = 1 if request.form["weight"] == "1" else 0
    return redirect(url_for(".gradebook", id=course.id))


@blueprint.route("/grade/edit/tree/grade.php", methods=["GET", "POST"])
def grade() -> ResponseReturnValue:
    course = requested_course()
    column = _requested_column(course)
    student = (course.enrolments.get(request.args.get("user", 0, type=int)) or abort(404)).user
    if request.method == "GET":
        return render_template("grade.html", course=course, column=column, student=student)
    column.edit(student.id, typed_points(column.maximum))
    return redirect(url_for(".gradebook", id=course.id, _anchor=f"user-{student.id}"))
