"""Preview, publish, regrade, keep and undo, and their history."""

import json
from collections import Counter
from collections.abc import Iterable
from datetime import timedelta

from flask import abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Text, cast, func, select
from sqlalchemy.orm import joinedload

from engines.errors import UserError
from engines.messages import _, ngettext
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.grades import alerts, corrections, counting, jobs, passback, plans
from lti_tool.features.grades.concerns import odd_marks
from lti_tool.features.grades.enums import Action, Outcome, Sheet
from lti_tool.features.grades.models import Activity, Delivery, Publication, grading_of
from lti_tool.features.grades.rows import GradeRow, class_rows, rows_of, sees_everyone
from lti_tool.features.grades.snapshots import people_by_id, snapshots
from lti_tool.features.grades.standing import was_released
from lti_tool.features.grades.views.common import (
    blueprint,
    for_course_managers,
    for_graders,
    for_publishers,
    notices_about,
    open_activity,
    page,
)
from lti_tool.jobs.freshness import is_old
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import back
from lti_tool.web.names import searched
from lti_tool.web.paging import page_of
from lti_tool.web.sorting import by_name

SHEET = "/<int:activity_id>/publish/<any(activity, column, reviewing):sheet>"
REGRADE = SHEET.replace("publish", "regrade")
PREVIEW_FRESH = timedelta(seconds=30)


def _rows(activity: Activity) -> list[GradeRow]:
    return rows_of([activity], current_person()) if request.method == "POST" else class_rows(activity, current_person())


def _publishing(activity_id: int, sheet: str, regrade: bool = False) -> plans.PublicationPlan:
    activity = open_activity(activity_id)
    if activity.details.unscored_note:
        abort(404)
    return plans.publishing(activity, Sheet(sheet), _rows(activity), regrade)


def _undoing(activity_id: int) -> tuple[Activity, plans.PublicationPlan | None]:
    activity, chosen = open_activity(activity_id), request.args.get("publication", type=int)
    return activity, plans.undoing(activity, _rows(activity), chosen)


def _preview(plan: plans.PublicationPlan, obstacle: str | None) -> str:
    order = {action: place for place, action in enumerate(Action)}
    grades = sorted(plan.grades, key=lambda planned: (order[planned.action], by_name(planned.row.student.name)))
    counts = Counter(planned.action for planned in grades)
    table = page_of(searched(grades, lambda planned: planned.row.student.name))
    reopened = any(was_released(planned.row.entry) for planned in grades) and plan.activity.details.close_step
    return page(
        "preview",
        activity=plan.activity,
        plan=plan,
        table=table,
        counts=counts,
        obstacle=obstacle,
        close_again=reopened,
        odd=[] if plan.undo or plan.sheet == Sheet.REVIEWING else odd_marks(each.row for each in plan.to_send),
    )


@blueprint.post(f"{SHEET}/prepare")
@for_publishers
def prepare(activity_id: int, sheet: str) -> ResponseReturnValue:
    """A preview should show the LMS as it is now."""
    activity = open_activity(activity_id)
    if "read" in request.form or is_old(activity.pulled_at, PREVIEW_FRESH):
        jobs.pull.enqueue(activity.course_id)
    endpoint = ".preview_regrade" if "regrade" in request.form else ".preview"
    return redirect(url_for(endpoint, activity_id=activity_id, sheet=sheet), 303)


@blueprint.get(SHEET)
@for_publishers
def preview(activity_id: int, sheet: str) -> str:
    plan = _publishing(activity_id, sheet)
    return _preview(plan, plans.obstacle(plan.activity, plan.sheet))


@blueprint.post(SHEET)
@for_publishers
def publish(activity_id: int, sheet: str) -> ResponseReturnValue:
    plan = _publishing(activity_id, sheet)
    return _keep(plan) if "keep" in request.form else _publish(plan)


@blueprint.get(REGRADE)
@for_publishers
def preview_regrade(activity_id: int, sheet: str) -> str:
    plan = _publishing(activity_id, sheet, regrade=True)
    return _preview(plan, plans.obstacle(plan.activity, plan.sheet))


@blueprint.post(REGRADE)
@for_publishers
def regrade(activity_id: int, sheet: str) -> ResponseReturnValue:
    return _publish(_publishing(activity_id, sheet, regrade=True))


def _as_chosen(plan: plans.PublicationPlan) -> plans.PublicationPlan:
    """The plan that was on the screen: all of it, or its ticked rows."""
    if request.form.get("digest") != plan.digest:
        raise UserError(_("The grades changed after this preview was made, so nothing was done. Look at it again."))
    if "ticked" not in request.form:
        return plan
    chosen = plan.only(set(request.form.getlist("student", type=int)))
    if not chosen.to_send:
        raise UserError(_("Tick at least one student first."))
    return chosen


def _keep(plan: plans.PublicationPlan) -> ResponseReturnValue:
    if not plan.keepable or not (plan := _as_chosen(plan)).keepable:
        return back(
            _("There is no such change to decline. To keep the sent grade in place of a mark, remove the mark.")
        )
    kept = ngettext(
        "{count} grade stays as sent, until you mark the work or regrade the class.",
        "{count} grades stay as sent, until you mark the work or regrade the class.",
        len(plan.keepable),
    )
    plans.keep(plan)
    jobs.pass_back.enqueue(plan.activity.course_id)
    return back(kept)


def _publish(plan: plans.PublicationPlan) -> ResponseReturnValue:
    if problem := plans.obstacle(plan.activity, plan.sheet):
        raise UserError(problem)
    if plan.sheet not in (plan.activity.route, Sheet.REVIEWING) and not sees_everyone(
        current_person(), [plan.activity]
    ):
        raise UserError(_("That would change where the whole class's grades go. Ask a teacher who sees every group."))
    if grading_of(plan.activity.course_id).stale:
        raise UserError(_("The grades are being worked out again. Publish when that has finished."))
    return _start_publication(plan)


@blueprint.get("/<int:activity_id>/undo")
@for_publishers
def preview_undo(activity_id: int) -> ResponseReturnValue:
    activity, plan = _undoing(activity_id)
    if plan is None:
        flash(_("There is nothing to undo."))
        return redirect(url_for(".activity", activity_id=activity_id))
    if "read" not in request.args:
        # A preview should show the LMS as it is now, and only a read tells what became of an unconfirmed grade.
        if is_old(activity.pulled_at, PREVIEW_FRESH) or any(each.action == Action.UNCONFIRMED for each in plan.grades):
            jobs.pull.enqueue(activity.course_id)
        chosen = request.args.get("publication", type=int)
        return redirect(url_for(".preview_undo", activity_id=activity_id, publication=chosen, read=1))
    return _preview(plan, plans.undo_obstacle(activity, plan.sheet))


@blueprint.post("/<int:activity_id>/undo")
@for_publishers
def undo(activity_id: int) -> ResponseReturnValue:
    activity, plan = _undoing(activity_id)
    if plan is None:
        return back()
    if problem := plans.undo_obstacle(activity, plan.sheet):
        raise UserError(problem)
    return _start_publication(plan)


def _start_publication(plan: plans.PublicationPlan) -> ResponseReturnValue:
    activity, grading = plan.activity, grading_of(plan.activity.course_id)
    activity_id = activity.id
    if not plan.to_send:
        return back(_("There is nothing new to send."))
    publication = plans.record(_as_chosen(plan), grading, current_person())
    if publication is None:
        flash(_("This activity's grades are being sent already."))
        return redirect(url_for(".history", activity_id=activity_id), 303)
    if not plan.undo and plan.sheet != Sheet.REVIEWING:
        activity.route = plan.sheet
    if plan.undo and plan.sheet == activity.route and passback.is_on(activity, grading):
        activity.automatic = False
        flash(_("Automatic passback is now off for this activity, or it would send the grades again."))
    jobs.send.enqueue(activity.course_id, publication=publication.id)
    return redirect(url_for(".outcome", activity_id=activity_id, publication_id=publication.id), 303)


@blueprint.post("/<int:activity_id>/column")
@for_course_managers
def make_column(activity_id: int) -> ResponseReturnValue:
    activity = open_activity(activity_id)
    if request.form.get("counts_once") == "yes":
        activity.counts_once_confirmed = True
    jobs.make_column.enqueue(activity.course_id, activity=activity_id)
    return back()


@blueprint.post("/<int:activity_id>/counting")
@for_course_managers
def accept_miscount(activity_id: int) -> ResponseReturnValue:
    activity = open_activity(activity_id)
    activity.accepted_miscount = request.form.get("miscount")
    counting.report_miscount(activity)
    return back(_("CourseLens will tell you again only if the way that this work counts changes."))


@blueprint.post("/orphans")
@for_course_managers
def keep_orphan() -> ResponseReturnValue:
    grading, url = grading_of(current_course().id), request.form.get("column", "")
    if url in counting.orphans_of(grading):
        grading.kept_orphans = [*(grading.kept_orphans or ()), url]
    counting.report_orphans(grading)
    jobs.pass_back.enqueue(grading.course_id)
    return back(_("The column stays in the course total."))


@blueprint.get("/<int:activity_id>/history")
@for_graders
def history(activity_id: int) -> str:
    activity = open_activity(activity_id, even_deleted=True)
    query = select(Publication).filter_by(activity_id=activity_id).options(joinedload(Publication.actor))
    table = page_of(db.scalars(query.order_by(Publication.id.desc())).all())
    # PostgreSQL can't group by JSON.
    keys = Delivery.publication_id, Delivery.outcome, cast(Person.groups, Text)
    tally = select(*keys, func.count()).join(Delivery.student).group_by(*keys)
    counts: Counter[tuple[int, str]] = Counter()
    shown = Delivery.publication_id.in_([each.id for each in table.rows])
    for publication_id, outcome, groups, count in db.execute(tally.where(shown)):
        if current_person().can_see_member_of(json.loads(groups), activity.details.groups):
            counts[publication_id, outcome] += count
    undoable = plans.undoable(_rows(activity))
    return page("history", activity=activity, table=table, counts=counts, undoable=undoable)


@blueprint.get("/<int:activity_id>/history/<any(unsent, unconfirmed):cause>")
@for_graders
def outstanding(activity_id: int, cause: str) -> str:
    """The very grades that a notice counts. They may come from several publications."""
    activity = open_activity(activity_id)
    deliveries = _visible(activity, alerts.outstanding(activity)[cause])
    table = page_of(searched(deliveries, lambda each: each.student.name))
    return page("outstanding", activity=activity, table=table, count=len(deliveries), cause=cause)


def _visible(activity: Activity, deliveries: Iterable[Delivery]) -> list[Delivery]:
    own = (each for each in deliveries if current_person().can_see(each.student, activity.details.groups))
    return sorted(own, key=lambda each: (each.outcome == Outcome.SENT, by_name(each.student.name)))


@blueprint.get("/<int:activity_id>/history/<int:publication_id>")
@for_graders
def outcome(activity_id: int, publication_id: int) -> str:
    activity, publication = open_activity(activity_id, even_deleted=True), db.get(Publication, publication_id)
    if publication is None or publication.activity_id != activity_id:
        abort(404)
    deliveries, people = (
        snapshots(Delivery, Delivery.publication_id == publication_id),
        people_by_id(activity.course_id),
    )
    for delivery in deliveries:
        delivery.publication, delivery.student = publication, people[delivery.student_id]
    deliveries = _visible(activity, deliveries)
    counts = Counter(each.outcome for each in deliveries)
    table = page_of(searched(deliveries, lambda each: each.student.name))
    # Only grades that went into the activity have a next step.
    rows = _rows(activity) if publication.sheet == Sheet.ACTIVITY and not publication.undo else []
    planned = [] if activity.details.released else plans.publishing(activity, Sheet.ACTIVITY, rows).to_send
    unsent = [each for each in planned if each.current is None]
    return page(
        "outcome",
        activity=activity,
        publication=publication,
        table=table,
        counts=counts,
        notices=notices_about(activity, "closing.", "counts."),
        reopening=corrections.reopening(activity, rows),
        unsent=len(unsent),
    )
