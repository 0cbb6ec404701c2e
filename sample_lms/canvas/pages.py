"""The course's modules, their items and the gradebook. There is no login: every page is the teacher's."""

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sample_lms.canvas.api import Caller, find
from sample_lms.canvas.files import stored
from sample_lms.canvas.gradebook import Assignment, assignments
from sample_lms.canvas.launches import requested_user
from sample_lms.canvas.material import find_page, module_items
from sample_lms.canvas.site import site
from sample_lms.school.forums import Forum
from sample_lms.school.peer_work import PeerAssignment
from sample_lms.school.quizzes import Quiz
from sample_lms.school.records import Course, ToolLink
from sample_lms.school.surveys import Survey
from sample_lms.student_forms import forum_page, quiz_page, survey_page
from sample_lms.web import typed_points

blueprint = Blueprint("pages", __name__)
COURSE = "/courses/<int:course_id>"


@blueprint.url_defaults
def _name_the_course(endpoint: str, values: dict[str, int]) -> None:
    """The templates that are shared with Moodle call it `id`."""
    if "id" in values:
        values["course_id"] = values.pop("id")


def _teacher(course_id: int | None) -> Caller:
    course = find(site().school.courses, course_id or site().school.courses[0].id)
    return Caller(course.teacher, [], course.id)


@blueprint.get("/")
@blueprint.get(COURSE)
def course(course_id: int | None = None) -> str:
    teacher = _teacher(course_id)
    modules = [(name, module_items(teacher, section)) for section, name in enumerate(teacher.course.sections)]
    return render_template("canvas_course.html", course=teacher.course, modules=modules)


@blueprint.get(f"{COURSE}/external_tools")
@blueprint.get(f"{COURSE}/modules/items/<int:item_id>")
def tool(course_id: int, item_id: int | None = None) -> str:
    shown = _teacher(course_id).course
    user, link = requested_user(shown), find(shown.all(ToolLink), item_id) if item_id else None
    frame = site().launch_address(shown, user, link)
    return render_template(
        "canvas_tool.html", course=shown, title=link.title if link else site().tool.name, user=user, frame=frame
    )


@blueprint.get(f"{COURSE}/modules/add")
def select(course_id: int) -> str:
    shown, frame = _teacher(course_id).course, url_for("launches.resource_selection", course_id=course_id)
    return render_template("canvas_tool.html", course=shown, title="Select content", user=shown.teacher, frame=frame)


@blueprint.get(f"{COURSE}/pages/<slug>")
def page(course_id: int, slug: str) -> str:
    teacher = _teacher(course_id)
    shown = find_page(teacher, slug)
    return render_template("canvas_item.html", course=teacher.course, title=shown.title, html=shown.html)


@blueprint.get(f"{COURSE}/files/<int:file_id>")
def file(course_id: int, file_id: int) -> Response:
    shown = stored(file_id)
    response = Response(shown.data, mimetype="application/octet-stream")
    response.headers.set("Content-Disposition", "attachment", filename=shown.name)
    return response


@blueprint.get(f"{COURSE}/quizzes/<int:quiz_id>")
def quiz(course_id: int, quiz_id: int) -> str:
    shown = _teacher(course_id).course
    activity = find([each for each in shown.activities if isinstance(each, Quiz | Survey)], quiz_id)
    return quiz_page(shown, activity) if isinstance(activity, Quiz) else survey_page(shown, activity)


@blueprint.get(f"{COURSE}/discussion_topics/<int:topic_id>")
def discussion(course_id: int, topic_id: int) -> str:
    shown = _teacher(course_id).course
    return forum_page(shown, find(shown.all(Forum), topic_id))


@blueprint.get(f"{COURSE}/assignments/<int:assignment_id>")
@blueprint.get(f"{COURSE}/assignments/<int:assignment_id>/submissions/<int:user_id>")
def assignment(course_id: int, assignment_id: int, user_id: int | None = None) -> str:
    shown = _teacher(course_id).course
    found = find(assignments(shown), assignment_id)
    if isinstance(found.activity, Quiz | Survey):
        return quiz(course_id, found.activity.id)
    student = find(shown.students, user_id) if user_id else None
    return render_template(
        "canvas_item.html", course=shown, title=found.title, activity=found.activity, assignment=found, student=student
    )


@blueprint.post(f"{COURSE}/assignments/<int:assignment_id>/submissions/<int:user_id>")
def grade(course_id: int, assignment_id: int, user_id: int) -> ResponseReturnValue:
    shown = _teacher(course_id).course
    found, student = find(_graded(shown), assignment_id), find(shown.students, user_id)
    found.grade(student.id, typed_points(found.column.maximum), shown.teacher.id, excuse="excuse" in request.form)
    return redirect(url_for(".gradebook", course_id=course_id, _anchor=f"user-{user_id}"))


@blueprint.post(f"{COURSE}/assignments/<int:assignment_id>")
def change(course_id: int, assignment_id: int) -> ResponseReturnValue:
    found = find(_graded(_teacher(course_id).course), assignment_id)
    match request.form["change"]:
        case "counting":
            found.column.weight = 0 if found.column.weight else 1
        case "policy":
            found.terms.post_manually = not found.terms.post_manually
        case "post":
            for mark in found.column.marks.values():
                mark.hidden = False
        case _:
            abort(400)
    return redirect(url_for(".gradebook", course_id=course_id))


def _graded(shown: Course) -> list[Assignment]:
    """Those whose grades a teacher or a tool enters."""
    return [each for each in assignments(shown) if each.activity is None or isinstance(each.activity, PeerAssignment)]


@blueprint.get(f"{COURSE}/gradebook")
def gradebook(course_id: int) -> str:
    shown = _teacher(course_id).course
    listed, totals = _graded(shown), {}
    for student in shown.students:
        counted = [
            (each, score) for each in listed if each.column.weight and (score := each.score(student.id)) is not None
        ]
        totals[student.id] = sum(score for _, score in counted), sum(each.column.maximum for each, _ in counted)
    return render_template("canvas_gradebook.html", course=shown, assignments=listed, totals=totals)
