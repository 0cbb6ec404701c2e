"""Rubrics and peer reviews. Assignments that have the same criteria share one rubric."""

import math
from collections.abc import Iterator

from flask import request
from jinja2.filters import do_striptags

from sample_lms.canvas.api import COURSE, Caller, endpoint, fail, find, missing
from sample_lms.canvas.gradebook import Assignment, assignments
from sample_lms.canvas.records import Reply
from sample_lms.canvas.site import site
from sample_lms.school.peer_work import Criterion, Form, Level, PeerAssignment, Review
from sample_lms.school.records import Course

ASSESSMENT_TYPES = {
    "assessments": ("peer_review", "grading", "self_assessment"),
    "peer_assessments": ("peer_review",),
    "graded_assessments": ("grading",),
}


def _rubric_id(activity: PeerAssignment) -> int | None:
    return None if activity.form == Form.COMMENTS else site().id_of("rubric", activity.criteria[0].id)


def _criterion(criterion: Criterion) -> Reply:
    levels = criterion.levels or [Level(0, 0, "No Marks"), Level(1, criterion.maximum, "Full Marks")]
    return {
        "id": f"_{criterion.id}",
        "description": criterion.description,
        "points": float(criterion.maximum),
        "criterion_use_range": not criterion.levels,
        "ignore_for_scoring": not criterion.weight,
        "ratings": [
            {"id": f"r{each.id}", "points": float(each.points), "description": each.description}
            for each in reversed(levels)
        ],
    }


def _settings(activity: PeerAssignment) -> Reply:
    points = sum(criterion.maximum for criterion in activity.criteria if criterion.weight)
    return {"id": _rubric_id(activity), "title": f"Rubric for {activity.title}", "points_possible": float(points)}


def rubric_fields(activity: PeerAssignment) -> Reply:
    if _rubric_id(activity) is None:
        return {}
    return {
        "rubric": [_criterion(each) for each in activity.criteria],
        "rubric_settings": _settings(activity),
        "use_rubric_for_grading": False,
    }


def _reviews(course: Course, assignment: Assignment) -> Iterator[tuple[int, Review, str]]:
    """Each review with its author and type. A team's is copied to every member."""
    for user_id in course.enrolments:
        work = assignment.work_of(user_id)
        for review in work.reviews if work else ():
            reviewer = site().school.users[review.reviewer_id]
            if site().allows(reviewer, "manage_grades", course):
                yield user_id, review, "grading"
            elif work and reviewer.id == work.author_id:
                yield user_id, review, "self_assessment"
            else:
                yield user_id, review, "peer_review"


def _assessment(assignment: Assignment, activity: PeerAssignment, user_id: int, review: Review) -> Reply:
    """A short list of scores leaves the last criteria out, and NaN leaves one without points."""
    scored = list(zip(activity.criteria, review.scores or (), strict=False))
    counted = [float(score) for criterion, score in scored if criterion.weight and not math.isnan(score)]
    reply: Reply = {
        "id": site().id_of("assessment", review.id, user_id),
        "rubric_id": _rubric_id(activity),
        "rubric_association_id": site().id_of("association", activity.id),
        "assessor_id": review.reviewer_id,
        "artifact_type": "Submission",
        "artifact_id": assignment.submission_id(user_id),
        "artifact_attempt": 1,
        "score": sum(counted) if counted else None,
    }
    if request.args.get("style") == "full":
        reply["data"] = [
            {"criterion_id": f"_{criterion.id}", "id": None, "description": "No details"}
            | {"comments": review.criterion_comments.get(place, "")}
            | ({} if math.isnan(score) else {"points": float(score)})
            for place, (criterion, score) in enumerate(scored)
        ]
    return reply


@endpoint("GET", f"{COURSE}/rubrics/:id", "manage_rubrics")
def show_rubric(caller: Caller, rubric_id: int) -> Reply:
    """Not paged, and not divided by assignment or section."""
    using = [
        (each, each.activity)
        for each in assignments(caller.course)
        if isinstance(each.activity, PeerAssignment) and _rubric_id(each.activity) == rubric_id
    ] or missing()
    wanted = [ASSESSMENT_TYPES[each] for each in caller.includes if each in ASSESSMENT_TYPES]
    if len(wanted) > 1:
        fail(400, "cannot list multiple assessment includes.")
    if "style" in request.args and not wanted:
        fail(400, "invalid parameters. Style parameter passed without requesting assessments")
    first = using[0][1]
    reply = _settings(first) | {"context_id": caller.course.id, "context_type": "Course"}
    reply["data"] = [_criterion(each) for each in first.criteria]
    if wanted:
        reply["assessments"] = [
            _assessment(assignment, activity, user_id, review) | {"assessment_type": kind}
            for assignment, activity in using
            for user_id, review, kind in _reviews(caller.course, assignment)
            if review.scores is not None and kind in wanted[0]
        ]
    if {"associations", "assignment_associations"} & {*caller.includes}:
        reply["associations"] = [
            {
                "id": site().id_of("association", assignment.id),
                "rubric_id": rubric_id,
                "association_type": "Assignment",
                "association_id": assignment.id,
                "purpose": "grading",
                "use_for_grading": False,
            }
            for assignment, _ in using
        ]
    return reply


def comments(assignment: Assignment, user_id: int) -> list[Reply]:
    work = assignment.work_of(user_id)
    # Without a rubric, there is nowhere else to answer the form's questions.
    unscored = isinstance(assignment.activity, PeerAssignment) and _rubric_id(assignment.activity) is None
    written: list[tuple[int | None, str]] = [
        (review.reviewer_id, text)
        for review in (work.reviews if work else ())
        for text in (*(review.criterion_comments.values() if unscored else ()), do_striptags(review.comment))
        if text
    ]
    written += assignment.terms.replies[user_id]
    written += [(assignment.terms.graders.get(user_id), text) for text in assignment.terms.comments[user_id]]
    return [
        {"id": site().id_of("comment", assignment.id, user_id, place), "author_id": author_id, "comment": text}
        for place, (author_id, text) in enumerate(written)
    ]


@endpoint("GET", f"{COURSE}/assignments/:assignment_id/peer_reviews", "manage_grades")
def list_peer_reviews(caller: Caller, assignment_id: int) -> list[Reply]:
    """Each row repeats all of its submission's comments."""
    assignment = find(assignments(caller.course), assignment_id)
    started = {review.reviewer_id for _, review, _ in _reviews(caller.course, assignment) if review.scores is not None}
    return [
        {
            "id": review.id,
            "assessor_id": review.reviewer_id,
            "user_id": user_id,
            "asset_id": assignment.submission_id(user_id),
            "asset_type": "Submission",
            "workflow_state": "assigned" if review.scores is None else "completed",
        }
        | ({"submission_comments": comments(assignment, user_id)} if "submission_comments" in caller.includes else {})
        for user_id, review, kind in _reviews(caller.course, assignment)
        if kind == "peer_review" and user_id == assignment.graded_with(user_id)[0]
        if review.reviewer_id in started or not assignment.terms.reviews_on_request
    ]
