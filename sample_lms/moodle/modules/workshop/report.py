"""The grades report and the gradebook's values. Grades here are points, and the report rounds them."""

from collections import defaultdict
from typing import Literal

from sample_lms.moodle.api import Caller, MoodleError, Reply, function, number
from sample_lms.moodle.modules.workshop.lookup import can
from sample_lms.school.peer_work import WORK, PeerAssignment, Phase, Review, Submission


@function("mod_workshop_get_grades_report")
def get_grades_report(
    caller: Caller,
    /,
    workshopid: int,
    groupid: int = 0,
    sortby: Literal["lastname", "firstname"] = "lastname",
    sortdirection: Literal["ASC", "DESC"] = "ASC",
    page: int = 0,
    perpage: int = 0,
) -> Reply:
    course, workshop = caller.activity(PeerAssignment, workshopid)
    caller.require("mod/workshop:viewallassessments", course)
    in_group = caller.group_filter(course, workshop, groupid)
    # Suspended students and teachers have no row, though their reviews are listed in other rows.
    students = [user for user in course.students if in_group(user.id)]
    if workshop.phase == Phase.SETUP or not students:
        raise MoodleError("nothingfound", "Nothing to display")
    if caller.language != "en" and workshop.decimals:
        message = "Invalid response value detected"
        raise MoodleError("invalidresponse", message, "core\\exception\\invalid_response_exception")
    students.sort(
        key=lambda user: user.family_name if sortby == "lastname" else user.name, reverse=sortdirection == "DESC"
    )

    reviewers_named, authors_named = can(caller, course, "viewreviewernames"), can(caller, course, "viewauthornames")
    received: defaultdict[int, list[Reply]] = defaultdict(list)
    given: defaultdict[int, list[Reply]] = defaultdict(list)
    for submission in workshop.submissions:
        for review in submission.reviews:
            cell = _cell(workshop, submission, review)
            received[submission.author_id].append({"userid": review.reviewer_id if reviewers_named else 0, **cell})
            given[review.reviewer_id].append({"userid": submission.author_id if authors_named else 0, **cell})

    work = {submission.author_id: submission for submission in workshop.submissions}
    rows = []
    for user in students[page * perpage :][: perpage or None]:
        row = _row(workshop, user.id, work.get(user.id))
        if workshop.phase >= Phase.ASSESSMENT:
            row |= {"reviewedby": received[user.id], "reviewerof": given[user.id]}
        rows.append(row)
    return {"report": {"grades": rows, "totalcount": len(students)}, "warnings": []}


def _points(workshop: PeerAssignment, percent: float | None, reviewing: bool = False) -> float | None:
    maximum = workshop.max_reviewing_points if reviewing else workshop.max_points
    return None if percent is None else number(percent * maximum / 100, workshop.decimals)


def _cell(workshop: PeerAssignment, submission: Submission, review: Review) -> Reply:
    return {
        "assessmentid": review.id,
        "submissionid": submission.id,
        "grade": _points(workshop, workshop.percent(review)),
        "gradinggrade": _points(workshop, review.grade, reviewing=True),
        "gradinggradeover": _points(workshop, review.override, reviewing=True),
        "weight": review.weight,
    }


def _row(workshop: PeerAssignment, user_id: int, work: Submission | None) -> Reply:
    row: Reply = {
        "userid": user_id,
        "submissionid": work.id if work else None,
        "submissiontitle": work.title if work else None,
        "submissionmodified": work.handed_in_at if work else None,
    }
    if workshop.phase >= Phase.ASSESSMENT:
        row["submissiongradeoverby"] = work.overridden_by if work else None
        row["submissionpublished"] = int(work.published) if work else None
    if workshop.phase >= Phase.EVALUATION:
        row["submissiongrade"] = _points(workshop, work.grade if work else None)
        row["submissiongradeover"] = _points(workshop, work.override if work else None)
        row["gradinggrade"] = _points(workshop, workshop.reviewing_grades.get(user_id), reviewing=True)
    return row


@function("mod_workshop_get_grades")
def get_grades(caller: Caller, /, workshopid: int, userid: int = 0) -> Reply:
    course, workshop = caller.activity(PeerAssignment, workshopid)
    user_id = userid or caller.user.id
    if user_id != caller.user.id:
        caller.require("mod/workshop:viewallassessments", course)
        caller.require_shared_group(course, workshop, caller.other_user(user_id).id)
    reply: Reply = {"warnings": []}
    for column in course.columns_of(workshop):
        points, hidden = column.points(user_id), column.is_hidden(user_id)
        if points is not None and (not hidden or caller.can("moodle/grade:viewhidden", course)):
            part = "submission" if column.part == WORK else "assessment"
            reply[f"{part}rawgrade"], reply[f"{part}gradehidden"] = number(points), hidden
            reply[f"{part}longstrgrade"] = f"{points:.2f} / {column.maximum:.2f}"
    return reply
