"""Revising for a date."""

from datetime import date

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import delete

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.database import db
from lti_tool.features.practice.bank.offering import open_categories
from lti_tool.features.practice.player import goals
from lti_tool.features.practice.player.models import Goal
from lti_tool.features.practice.player.records import Mode
from lti_tool.features.practice.views.common import blueprint, page
from lti_tool.features.practice.views.rounds import begin
from lti_tool.web.access import current_person, for_students
from lti_tool.web.forms import notify


@blueprint.get("/mine/revision")
@for_students
def revision() -> str:
    student, earliest = current_person(), goals.earliest_day()
    goal = goals.goal_of(student)
    return page(
        "player/revision",
        categories=open_categories(student.course_id),
        goal=goal,
        readiness=goal and goals.readiness(student, goal),
        earliest=earliest,
        latest=earliest + goals.FURTHEST,
    )


@blueprint.post("/mine/revision")
@for_students
def save_revision() -> ResponseReturnValue:
    student, earliest = current_person(), goals.earliest_day()
    day = request.form.get("day", type=date.fromisoformat)
    if day is None or not earliest <= day <= earliest + goals.FURTHEST:
        raise UserError(_("Choose a date from today to a year from now."))
    ticked = set(request.form.getlist("category", type=int))
    goals.set_goal(student, day, [each.id for each in open_categories(student.course_id) if each.id in ticked])
    return begin(Mode.REVISE)


@blueprint.post("/mine/revision/end")
@for_students
def end_revision() -> ResponseReturnValue:
    db.execute(delete(Goal).filter_by(student_id=current_person().id))
    notify(_("You are no longer revising for a date. Your progress is kept."))
    return redirect(url_for(".mine"), 303)
