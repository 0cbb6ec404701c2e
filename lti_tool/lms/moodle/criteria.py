"""The score for each criterion, from a Workshop's assessment form."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from lti_tool.core.documents.html import html_text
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


def criteria(form: Mapping[str, Any], percent: float) -> tuple[CriterionScore, ...]:
    """Scaled to add up as Moodle adds them. Empty if they don't give `percent`, as after an edit of the form."""
    fields, answers = ({pair["name"]: pair["value"] for pair in form[part]} for part in ("fields", "current"))
    # This list can come in another order than the fields.
    ranges = {str(dimension["id"]): dimension for dimension in form["dimensionsinfo"]}
    scores = []
    seen: Counter[str] = Counter()
    for index in range(form["dimenssionscount"]):
        dimension = ranges.get(str(fields[f"dimensionid__idx_{index}"]))
        given = _given(fields, answers, index)
        if dimension is None or given is None:
            return ()
        low, weight = float(dimension["min"]), float(dimension["weight"])
        span = float(dimension["max"]) - low
        name = _name(fields[f"description__idx_{index}"] or "") or f"Criterion {index + 1}"
        seen[name] += 1
        if span > 0 and weight > 0:
            # A rubric adds points up. Accumulative grading averages shares, by weight.
            worth = span if f"numoflevels__idx_{index}" in fields else weight
            label = name if seen[name] == 1 else f"{name} ({seen[name]})"
            scores.append(CriterionScore(label, worth * (given - low) / span, worth))
    possible = sum(score.max_score for score in scores)
    adds_up = math.isclose(100 * sum(score.score for score in scores), percent * possible, abs_tol=0.001 * possible)
    return tuple(scores) if adds_up and all(0 <= score.score <= score.max_score for score in scores) else ()


def _given(fields: Mapping[str, Any], answers: Mapping[str, Any], index: int) -> float | None:
    if (points := answers.get(f"grade__idx_{index}")) is not None:
        return float(points)
    chosen = str(answers.get(f"chosenlevelid__idx_{index}"))
    for level in range(int(fields.get(f"numoflevels__idx_{index}", 0))):
        if str(fields[f"levelid__idx_{index}__idy_{level}"]) == chosen:
            return float(fields[f"grade__idx_{index}__idy_{level}"])
    return None


@lru_cache(maxsize=256)
def _name(description: str) -> str:
    line = html_text(description).partition("\n")[0]
    return line if len(line) <= _NAME_LENGTH else line[: _NAME_LENGTH - 1] + "…"
