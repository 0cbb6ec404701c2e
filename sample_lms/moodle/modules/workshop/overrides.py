"""The two writes. Each takes points, and resets every field that the request leaves out."""

import re
from typing import Annotated

from pydantic import Field

from sample_lms.moodle.api import Caller, Flag, Reply, function, no_permission
from sample_lms.moodle.modules.workshop.lookup import can, find_review, find_submission
from sample_lms.school.peer_work import Phase

# A decimal point does not pass, but "615e-1" does.
Points = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]*$")]
MAX_WEIGHT = 16


def _read(points: str) -> float | None:
    return float(points) if re.fullmatch(r"-?\d+([eE]-?\d+)?", points) else None


def _percent(points: float | None, maximum: float) -> float | None:
    if points is None:
        return None
    return round(100 * max(points, 0) / maximum, 5) if maximum else 0


def _refusal(field: str, message: str) -> Reply:
    return {
        "status": False,
        "warnings": [{"item": field, "itemid": 0, "warningcode": "fielderror", "message": message}],
    }


@function("mod_workshop_evaluate_submission")
def evaluate_submission(
    caller: Caller,
    /,
    submissionid: int,
    feedbacktext: str = "",
    feedbackformat: int = 0,
    published: Flag = False,
    gradeover: Points = "",
) -> Reply:
    course, workshop, submission = find_submission(caller, submissionid)
    involved = (submission.author_id, *(review.reviewer_id for review in submission.reviews))
    if caller.user.id not in involved and not can(caller, course, "viewallsubmissions"):
        raise no_permission("view submission")
    caller.require_shared_group(course, workshop, submission.author_id)
    may_publish = can(caller, course, "publishsubmissions")
    may_override = workshop.phase == Phase.EVALUATION and can(caller, course, "overridegrades")
    if not (may_publish or may_override):
        raise no_permission("evaluate submission")
    points = _read(gradeover)
    if (points or 0) > workshop.max_points:
        return _refusal("gradeover", "The new grade cannot be higher than the maximum grade for submission.")
    # Someone who may publish is told that all went well even when the phase allows no override.
    if may_override:
        submission.override, submission.overridden_by = _percent(points, workshop.max_points), caller.user.id
        submission.feedback, submission.feedback_format = feedbacktext, feedbackformat
    if may_publish:
        submission.published = published
    return {"status": True, "warnings": []}


@function("mod_workshop_evaluate_assessment")
def evaluate_assessment(
    caller: Caller,
    /,
    assessmentid: int,
    feedbacktext: str = "",
    feedbackformat: int = 0,
    weight: int = 1,
    gradinggradeover: Points = "",
) -> Reply:
    (course, workshop, _), review = find_review(caller, assessmentid)
    may_weight, may_override = can(caller, course, "allocate"), can(caller, course, "overridegrades")
    if not (may_weight or may_override):
        raise no_permission("evaluate assessments")
    points = _read(gradinggradeover)
    if not 0 <= weight <= MAX_WEIGHT:
        return _refusal("weight", f"The new weight must be between 0 and {MAX_WEIGHT}.")
    if not 0 <= (points or 0) <= workshop.max_reviewing_points:
        return _refusal("gradinggradeover", "The new grade must be between 0 and the maximum grade for assessment.")
    if may_weight:
        review.weight = weight
    if may_override:
        review.override, review.overridden_by = _percent(points, workshop.max_reviewing_points), caller.user.id
        review.feedback, review.feedback_format = feedbacktext, feedbackformat
    return {"status": True, "warnings": []}
