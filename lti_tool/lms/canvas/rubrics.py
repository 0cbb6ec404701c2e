"""Reviews, from the assessments that are stored under an assignment's rubric."""

import logging
from collections import defaultdict
from collections.abc import Mapping

from engines.messages import _
from lti_tool.core.documents.html import html_text
from lti_tool.core.lms_errors import LmsError, LmsNotFound
from lti_tool.lms.canvas.client import Client, Record, by_id
from lti_tool.lms.canvas.errors import ApiError, IncludesNotAllowed, included
from lti_tool.lms.canvas.scopes import Api
from lti_tool.lms.marking import Criterion, Level, Rubric
from lti_tool.lms.peer_review import CriterionScore, Review

log = logging.getLogger(__name__)

LEAST_FILLED = {"peer_review": 0.5, "self_assessment": 0.5, "grading": 1.0}
"""By type of assessment, the share of the rubric's points that must be filled in. A teacher's is taken as the grade."""


def scored_criteria(assignment: Record) -> dict[str, Record]:
    criteria = assignment.get("rubric") or []
    return by_id([each for each in criteria if each.get("points") and not each.get("ignore_for_scoring")])


def rubric_of(assignment: Record) -> Rubric:
    free_form = (assignment.get("rubric_settings") or {}).get("free_form_criterion_comments")
    return Rubric(tuple(_criterion(key, each, not free_form) for key, each in scored_criteria(assignment).items()))


def _criterion(key: str, criterion: Record, rated: bool) -> Criterion:
    ratings = (criterion.get("ratings") or ()) if rated else ()
    levels = tuple(
        Level(float(each["points"]), ": ".join(filter(None, (each.get("description"), each.get("long_description")))))
        for each in ratings
    )
    points, description = float(criterion["points"]), html_text(criterion.get("long_description") or "")
    levels_only = len(levels) > 1 and not criterion.get("criterion_use_range")
    return Criterion(
        key, criterion.get("description") or _("Criterion"), 0.0, points, points, description, levels, levels_only
    )


def assessments_of(client: Client, assignment: Record) -> list[Record]:
    query = {"include[]": ["assessments", "assignment_associations"], "style": "full"}
    try:
        rubric = client.call(Api.RUBRIC, assignment["rubric_settings"]["id"], query=query)
    except ApiError as refusal:
        # `style` is refused once the includes have been dropped.
        raise IncludesNotAllowed if refusal.status == 400 else refusal from None
    except LmsNotFound:
        raise LmsError(
            _(
                "Canvas does not show the rubric of {title}. Add it to this course's Rubrics page.",
                title=assignment["name"],
            )
        ) from None
    # The reply covers every assignment that shares the rubric.
    ours = {
        str(each["id"])
        for each in included(rubric, "associations")
        if (each["association_type"], str(each["association_id"])) == ("Assignment", str(assignment["id"]))
    }
    return [
        each
        for each in included(rubric, "assessments")
        if str(each["rubric_association_id"]) in ours and each["artifact_type"] == "Submission"
    ]


def reviews(assignment: Record, assessments: list[Record], work_ids: Mapping[str, str]) -> list[Review]:
    """`work_ids` gives, for each of Canvas's submissions, the id that a group's members share."""
    criteria = scored_criteria(assignment)
    possible = sum(each["points"] for each in criteria.values())
    found: dict[tuple[str, str], Review] = {}
    orphans = 0
    for each in sorted(assessments, key=lambda each: int(each["id"])):
        work, reviewer = work_ids.get(str(each["artifact_id"])), str(each["assessor_id"])
        if work is None:
            orphans += 1
            continue
        scores = tuple(score for score in _scores(each, criteria) if not _is_impossible(score))
        filled = sum(score.max_score for score in scores)
        if (total := _with_extra_credit(each, criteria)) is not None:
            found.setdefault((work, reviewer), Review(str(each["id"]), work, reviewer, total, 1.0))
        elif scores and filled / possible + 1e-9 >= LEAST_FILLED.get(each["assessment_type"], 2):
            # Canvas's own total counts an empty criterion as nought.
            percent = 100 * sum(score.score for score in scores) / filled
            # A group's review is copied to every member's submission.
            found.setdefault((work, reviewer), Review(str(each["id"]), work, reviewer, percent, 1.0, scores))
    if orphans:
        log.info("assessments of no submission", extra={"fields": {"assignment": assignment["id"], "count": orphans}})
    return list(found.values())


def impossible_points(assignment: Record, assessments: list[Record], work_ids: Mapping[str, str]) -> dict[str, str]:
    """For the teacher, by work: the points that were left out. Canvas takes any number in a rubric."""
    criteria = scored_criteria(assignment)
    found: defaultdict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for each in assessments:
        work = work_ids.get(str(each["artifact_id"]))
        if work and each["assessment_type"] in LEAST_FILLED and _with_extra_credit(each, criteria) is None:
            for score in filter(_is_impossible, _scores(each, criteria)):
                name = criteria[score.criterion]["description"]
                text = _(
                    "{points} out of {maximum} for “{name}”", points=score.score, maximum=score.max_score, name=name
                )
                found[work][str(each["assessor_id"]), score.criterion] = text
    return {work: _("Left out as impossible: {scores}.", scores=list(texts.values())) for work, texts in found.items()}


def _is_impossible(score: CriterionScore) -> bool:
    return not 0 <= score.score <= score.max_score


def _with_extra_credit(assessment: Record, criteria: Mapping[str, Record]) -> float | None:
    """The percentage of a teacher's full rubric that goes past a criterion's range, while its total is possible."""
    scores = _scores(assessment, criteria)
    if (
        assessment["assessment_type"] != "grading"
        or len(scores) < len(criteria)
        or not any(map(_is_impossible, scores))
    ):
        return None
    percent = 100 * sum(each.score for each in scores) / sum(each.max_score for each in scores)
    return percent if 0 <= percent <= 100 else None


def _scores(assessment: Record, criteria: Mapping[str, Record]) -> tuple[CriterionScore, ...]:
    given = {str(each["criterion_id"]): each.get("points") for each in assessment.get("data") or []}
    return tuple(
        CriterionScore(key, float(points), float(criterion["points"]))
        for key, criterion in criteria.items()
        if (points := given.get(key)) is not None
    )
