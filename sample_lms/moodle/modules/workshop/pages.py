"""A Workshop's page and a submission's page, as its teacher has them."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sample_lms.moodle.modules.workshop.lookup import locate
from sample_lms.moodle.pages import requested_activity
from sample_lms.school.peer_work import PeerAssignment, Phase
from sample_lms.school.records import Course
from sample_lms.web import typed_points

blueprint = Blueprint("workshop", __name__, url_prefix="/mod/workshop")


def view(course: Course, workshop: PeerAssignment) -> str:
    return render_template("workshop.html", course=course, workshop=workshop)


@blueprint.post("/switchphase.php")
def switch_phase() -> ResponseReturnValue:
    course, workshop = requested_activity(PeerAssignment)
    phase = request.form.get("phase", type=lambda value: Phase(int(value))) or abort(400)
    # In Moodle this is a button of its own, which a teacher presses before closing.
    if phase >= Phase.EVALUATION:
        workshop.recalculate()
    workshop.switch_phase(course, phase)
    if "from_course" in request.form:
        return redirect(url_for("pages.course", id=course.id, _anchor=f"module-{workshop.module_id}"))
    return redirect(url_for("pages.activity", module="workshop", id=workshop.module_id))


@blueprint.route("/submission.php", methods=["GET", "POST"])
def submission() -> ResponseReturnValue:
    course, workshop, work = locate(request.args.get("id", 0, type=int)) or abort(404)
    if request.method == "GET":
        return render_template("submission.html", course=course, workshop=workshop, work=work)
    if workshop.phase != Phase.EVALUATION:
        abort(409, "A grade can be overridden only in the evaluation phase.")
    points = typed_points(workshop.max_points)
    work.override = None if points is None else 100 * points / workshop.max_points
    work.overridden_by, work.feedback = course.teacher.id, request.form["feedback"]
    return redirect(url_for("pages.activity", module="workshop", id=workshop.module_id, _anchor=f"work-{work.id}"))
