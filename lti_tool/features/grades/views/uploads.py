"""Uploading a peer-assessment sheet; replacing, deleting and restoring it."""

from dataclasses import replace
from pathlib import PurePath
from typing import Any

from flask import abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from engines.errors import UserError
from engines.messages import _, ngettext, sentences
from lti_tool.core.database import db
from lti_tool.core.rights import Right, Role
from lti_tool.core.roster import Member, store_roster
from lti_tool.core.spelling import folded
from lti_tool.features.grades import jobs
from lti_tool.features.grades.models import Activity, grading_of
from lti_tool.features.grades.rows import activities_of
from lti_tool.features.grades.uploads import storing
from lti_tool.features.grades.uploads.matching import REVIEWER, Roster, match
from lti_tool.features.grades.uploads.models import upload_in_use, uploaded_activities, uploads_of
from lti_tool.features.grades.views.common import blueprint, for_course_managers, open_activity, page
from lti_tool.lms.connect import connect
from lti_tool.web import lms_calls
from lti_tool.web.access import current_course, current_person
from lti_tool.web.forms import notify, number_field, text_field
from lti_tool.web.sorting import by_name
from lti_tool.web.undo import Undo, require_unchanged, undo_by
from lti_tool.web.uploads import SentTable, sent_file, sent_table

MAX_TITLE, MAX_POINTS = 200, 10_000
_ROLES = {
    "submission": _("Whose work it is"),
    "grader": _("The reviewer"),
    "score": _("A score"),
    "comment": _("A written comment"),
    "max_score": _("What the score is out of"),
    "criterion": _("The criterion"),
    "assignment": _("The assignment"),
    "skip": _("Leave out"),
}


@blueprint.post("/uploads")
@for_course_managers
def upload() -> ResponseReturnValue:
    return _confirm_or_store(None)


@blueprint.post("/<int:activity_id>/file")
@for_course_managers
def replace_file(activity_id: int) -> ResponseReturnValue:
    return _confirm_or_store(_uploaded(activity_id))


def _uploaded(activity_id: int) -> Activity:
    activity = open_activity(activity_id, even_deleted=True)
    return activity if uploads_of(activity) else abort(404)


def _confirm_or_store(activity: Activity | None) -> ResponseReturnValue:
    from lti_tool.core.spreadsheets import UnclearColumns, showing_columns
    from lti_tool.features.grades.peer_sheets import MissingMaximum
    from lti_tool.features.grades.uploads.reading import read_reviews, read_teams

    sent, teams = _sent_sheet(), sent_file("teams")
    if activity:
        title, points = activity.details.title, activity.max_points()
    else:
        title = text_field("title", _("The name"), MAX_TITLE) or PurePath(sent.file.name).stem[:MAX_TITLE]
        points = number_field("points", _("The grade"), 1, MAX_POINTS)
    shown: dict[str, Any] = {"title": title, "points": points, "replacing": activity, "teams": teams and teams.name}
    try:
        read = read_reviews(sent.file, sent.overrides, _maximum("max_score"), request.form.get("assignment", ""))
        roster = Roster(_members(), current_person().may(Right.IDENTITY))
        with showing_columns(lambda: read.uses):
            earlier = storing.earlier_matches(activity)
            matches = match(read.names, roster, request.form, earlier, read_teams(teams), read.own_teams)
            labels = sorted(map(roster.label, roster.members.values()), key=by_name) if matches.questions else []
            shown |= {"matches": matches, "labels": labels, "assignments": read.assignments, "notices": read.notices}
            unmatched = sum((REVIEWER, each.grader) not in matches.members for each in read.reviews)
            # A made-up name could be a student's second vote, so guests count unasked only where there is nobody else.
            only_guests = unmatched == len(read.reviews)
            counts_guests = only_guests or "guests" in request.form
            shown |= {"unmatched": unmatched, "only_guests": only_guests}
            sheet = storing.matched_sheet(read.reviews, read.comments, matches, counts_guests)
            if activity is None:
                _require_unused(title)
    except UnclearColumns as unclear:
        shown["lacks_maximum"] = isinstance(unclear, MissingMaximum)
        return page("confirm_upload", **shown, **sent.for_page(unclear.uses, problem=unclear.problem))
    if not sent.is_confirmed(read.uses, sheet.outcome()):
        students = {each for each in roster.members.values() if each.role == Role.STUDENT and each.active}
        shown |= {"sheet": sheet, "left_out": len(read.reviews) - len(sheet.reviews)}
        shown["comments_left_out"] = len(read.comments) - len(sheet.comments)
        shown["without_work"] = sorted(map(roster.label, students - sheet.students), key=by_name)
        return page("confirm_upload", **shown, **sent.for_page(read.uses, sheet.outcome()))

    course, before = current_course(), upload_in_use(activity) if activity else None
    people = store_roster(course, roster.members.values())
    activity = activity or storing.new_activity(course, title, points)
    upload_id = storing.store(activity, sent.file.name, sheet, roster, people)
    works = ngettext("{count} submission", "{count} submissions", len(sheet.works))
    message = ngettext(
        "Read {count} review of {works}.", "Read {count} reviews of {works}.", len(sheet.reviews), works=works
    )
    return _changed(activity, message, _undo(activity, upload_id, before.id) if before else None)


def _sent_sheet() -> SentTable:
    sent = sent_table("file", _ROLES, several=["score", "comment"])
    fields = [name for name in request.form if name.startswith("max-")]
    maxima = {name.removeprefix("max-"): maximum for name in fields if (maximum := _maximum(name))}
    return replace(sent, overrides=replace(sent.overrides, maxima=maxima))


def _maximum(field: str) -> float | None:
    return number_field(field, _("What a score is out of"), 0.01, MAX_POINTS) if request.form.get(field) else None


def _members() -> list[Member]:
    """From the LMS, since we keep nobody's address or student number."""
    course = current_course()
    db.commit()
    with lms_calls.calling(course.platform):
        return connect(course).roster()


def _require_unused(title: str) -> None:
    """Its column takes its name, and Canvas tells columns apart by nothing else."""
    course_id = current_course().id
    for other in {*activities_of(course_id), *uploaded_activities(course_id)}:
        if folded(other.details.title) == folded(title):
            if other.deleted:
                taken = _("A deleted upload is called “{title}” already.", title=title)
            else:
                taken = _("An activity is called “{title}” already.", title=title)
            if other.details.uploaded:
                advice = _("Choose another name, or replace that one's file on its own page.")
            else:
                advice = _("Choose another name.")
            raise UserError(sentences(taken, advice))


def _undo(activity: Activity, in_use: int | None, earlier: int | None) -> Undo:
    return undo_by(url_for(".use_file", activity_id=activity.id), in_use, upload=earlier or "")


def _changed(activity: Activity, message: str, undo: Undo | None = None) -> ResponseReturnValue:
    grading_of(activity.course_id)
    jobs.pull.enqueue(activity.course_id)
    notify(message, undo=undo)
    return redirect(url_for(".index") if activity.deleted else url_for(".activity", activity_id=activity.id), 303)


@blueprint.post("/<int:activity_id>/file/use")
@for_course_managers
def use_file(activity_id: int) -> ResponseReturnValue:
    """Go back to one of its files or, with none, delete it."""
    activity, wanted = _uploaded(activity_id), request.form.get("upload", type=int)
    present, title = upload_in_use(activity), activity.details.title
    require_unchanged(present and present.id, _("“{name}”", name=title))
    chosen = next((each for each in uploads_of(activity) if each.id == wanted), None)
    if wanted and chosen is None:
        abort(404)
    storing.use(activity, wanted)
    if chosen:
        message = _("“{title}” uses {file} again.", title=title, file=chosen.file_name)
    else:
        message = _("“{title}” is deleted. Sent grades stay.", title=title)
    return _changed(activity, message, _undo(activity, wanted, present.id if present else None))


@blueprint.post("/<int:activity_id>/file/erase")
@for_course_managers
def erase_upload(activity_id: int) -> ResponseReturnValue:
    activity = _uploaded(activity_id)
    if upload_in_use(activity):
        raise UserError(_("“{title}” is in use again, so it was not erased.", title=activity.details.title))
    notify(_("“{title}” is erased for good.", title=activity.details.title))
    storing.erase(activity)
    return redirect(url_for(".index"), 303)
