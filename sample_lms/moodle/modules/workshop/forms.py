"""An assessment form and its answers, as lists of names and values."""

from collections.abc import Iterator
from typing import Literal

from sample_lms.moodle.api import Caller, Reply, function, number
from sample_lms.moodle.modules.workshop.lookup import can, find_review
from sample_lms.school.peer_work import Criterion, Form, PeerAssignment, Review

Pair = tuple[str, str | int]


@function("mod_workshop_get_assessment_form_definition")
def get_assessment_form_definition(
    caller: Caller, /, assessmentid: int, mode: Literal["assessment", "preview"] = "assessment"
) -> Reply:
    (course, workshop, _), review = find_review(caller, assessmentid)
    options: list[Pair] = [("editableweight", "1" if can(caller, course, "allocate") else ""), ("pending", "")]
    lists = {"options": iter(options), "fields": _fields(workshop), "current": _answers(workshop, review)}
    return {
        "dimenssionscount": len(workshop.criteria),
        "descriptionfiles": [],
        **{key: [{"name": name, "value": value} for name, value in pairs] for key, pairs in lists.items()},
        # This list need not be in the form's order.
        "dimensionsinfo": [_summary(criterion) for criterion in reversed(workshop.criteria)],
        "warnings": [],
    }


def _summary(criterion: Criterion) -> Reply:
    limits = {"min": number(criterion.minimum), "max": number(criterion.maximum)}
    return {"id": criterion.id, **limits, "weight": str(criterion.weight)}


def _fields(workshop: PeerAssignment) -> Iterator[Pair]:
    for index, criterion in enumerate(workshop.criteria):
        yield f"dimensionid__idx_{index}", str(criterion.id)
        yield f"description__idx_{index}", f"<p>{criterion.description}</p>"
        yield f"description__idx_{index}format", "1"
        if workshop.form == Form.ACCUMULATIVE:
            yield f"grade__idx_{index}", f"{criterion.maximum:g}"
            yield f"weight__idx_{index}", str(criterion.weight)
        if workshop.form == Form.RUBRIC:
            yield f"numoflevels__idx_{index}", len(criterion.levels)
        for rank, level in enumerate(criterion.levels):
            yield f"levelid__idx_{index}__idy_{rank}", str(level.id)
            yield f"grade__idx_{index}__idy_{rank}", f"{level.points:.5f}"
            yield f"definition__idx_{index}__idy_{rank}", level.description
            yield f"definition__idx_{index}__idy_{rank}format", "1"
    for index in range(len(workshop.criteria)):
        yield f"gradeid__idx_{index}", 0
        yield f"peercomment__idx_{index}", ""


def _answers(workshop: PeerAssignment, review: Review) -> Iterator[Pair]:
    for index, (criterion, score) in enumerate(zip(workshop.criteria, review.scores or (), strict=False)):
        yield f"gradeid__idx_{index}", str(review.id * 10 + index)
        if workshop.form == Form.RUBRIC:
            yield f"chosenlevelid__idx_{index}", str(next(each.id for each in criterion.levels if each.points == score))
            continue
        if workshop.form == Form.ACCUMULATIVE:
            yield f"grade__idx_{index}", f"{score:.5f}"
        yield f"peercomment__idx_{index}", review.criterion_comments.get(index, "")
