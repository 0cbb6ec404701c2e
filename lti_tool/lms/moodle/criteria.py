"""The rubric, and the score and the comment for each criterion, from a Workshop's assessment form."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from engines.messages import _
from lti_tool.core.documents.html import html_text
from lti_tool.core.documents.lines import shortened
from lti_tool.lms.feedback import ReviewComment
from lti_tool.lms.marking import Criterion, Level, Rubric
from lti_tool.lms.peer_review import CriterionScore

SUMMED_STRATEGIES = ("accumulative", "rubric")
_NAME_LENGTH = 80
_OF_THE_FORM = re.compile(r"(dimensionid|description|levelid|grade)__idx_\d+(__idy_\d+)?")


def form_digest(form: Mapping[str, Any]) -> str:
    """The same for every review of a Workshop, until its form is edited."""
    fields = sorted(
        (pair["name"], str(pair["value"])) for pair in form["fields"] if _OF_THE_FORM.fullmatch(pair["name"])
    )
    ranges = sorted(str(each) for each in form["dimensionsinfo"])
    return hashlib.blake2b(repr((fields, ranges)).encode(), digest_size=8).hexdigest()


def rubric_of(form: Mapping[str, Any]) -> Rubric:
    return Rubric(tuple(criterion for __, criterion in _criteria(form)))


def criteria(form: Mapping[str, Any], percent: float) -> tuple[CriterionScore, ...]:
    """Scaled to add up as Moodle adds them. Empty if they don't give `percent`, as after an edit of the form."""
    fields, answers = _pairs(form["fields"]), _pairs(form["current"])
    scores = []
    for index, criterion in _criteria(form):
        if (given := _given(fields, answers, index)) is None:
            return ()
        share = (given - criterion.low) / (criterion.high - criterion.low)
        scores.append(CriterionScore(criterion.key, criterion.weight * share, criterion.weight))
    possible = sum(score.max_score for score in scores)
    adds_up = math.isclose(100 * sum(score.score for score in scores), percent * possible, abs_tol=0.001 * possible)
    return tuple(scores) if adds_up and all(0 <= score.score <= score.max_score for score in scores) else ()


def criterion_names(form: Mapping[str, Any]) -> dict[str, str]:
    """By the id that a comment has, for those that don't count too."""
    fields = _pairs(form["fields"])
    return {str(fields[f"dimensionid__idx_{at}"]): _name(fields, at) for at in range(form["dimenssionscount"])}


def comments_in(form: Mapping[str, Any]) -> tuple[ReviewComment, ...]:
    """Each is from a plain text box."""
    fields, answers = _pairs(form["fields"]), _pairs(form["current"])
    return tuple(
        ReviewComment(str(fields[f"dimensionid__idx_{index}"]), text.replace("\r\n", "\n"))
        for index in range(form["dimenssionscount"])
        if (text := str(answers.get(f"peercomment__idx_{index}") or "").strip())
    )


def _name(fields: Mapping[str, Any], index: int) -> str:
    line = _text(fields[f"description__idx_{index}"] or "").partition("\n")[0]
    return shortened(line, _NAME_LENGTH) or _("Criterion {number}", number=index + 1)


def _pairs(listed: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {pair["name"]: pair["value"] for pair in listed}


def _criteria(form: Mapping[str, Any]) -> list[tuple[int, Criterion]]:
    """Those that count, each with its place in the form."""
    fields = _pairs(form["fields"])
    # This list can come in another order than the fields.
    ranges = {str(dimension["id"]): dimension for dimension in form["dimensionsinfo"]}
    found = []
    seen: Counter[str] = Counter()
    for index in range(form["dimenssionscount"]):
        dimension = ranges.get(str(fields[f"dimensionid__idx_{index}"]))
        if dimension is None:
            return []
        low, high, weight = (float(dimension[key]) for key in ("min", "max", "weight"))
        text = _text(fields[f"description__idx_{index}"] or "")
        line, __, rest = text.partition("\n")
        name = _name(fields, index)
        seen[name] += 1
        if high > low and weight > 0:
            # A rubric adds points up. Accumulative grading averages shares, by weight.
            worth = high - low if f"numoflevels__idx_{index}" in fields else weight
            label = name if seen[name] == 1 else f"{name} ({seen[name]})"
            levels, description = _levels(fields, dimension, index), rest if name == line else text
            found.append((index, Criterion(label, label, low, high, worth, description, levels, bool(levels))))
    return found


def _levels(fields: Mapping[str, Any], dimension: Mapping[str, Any], index: int) -> tuple[Level, ...]:
    if scale := dimension.get("scale"):
        return tuple(Level(float(place), item.strip()) for place, item in enumerate(scale.split(","), 1))
    places = (f"idx_{index}__idy_{level}" for level in range(int(fields.get(f"numoflevels__idx_{index}", 0))))
    return tuple(Level(float(fields[f"grade__{at}"]), _text(fields.get(f"definition__{at}") or "")) for at in places)


def _given(fields: Mapping[str, Any], answers: Mapping[str, Any], index: int) -> float | None:
    if (points := answers.get(f"grade__idx_{index}")) is not None:
        return float(points)
    chosen = str(answers.get(f"chosenlevelid__idx_{index}"))
    for level in range(int(fields.get(f"numoflevels__idx_{index}", 0))):
        if str(fields[f"levelid__idx_{index}__idy_{level}"]) == chosen:
            return float(fields[f"grade__idx_{index}__idy_{level}"])
    return None


@lru_cache(maxsize=1024)
def _text(html: str) -> str:
    """Every review comes with the same descriptions."""
    return html_text(html)
