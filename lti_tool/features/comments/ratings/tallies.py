"""Counting the answers to a rating or choice question. These records are all that is kept of them."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from engines.messages import _
from lti_tool.core.scales import by_first_number, is_aside, scale_of
from lti_tool.core.stored_messages import StoredMessage
from lti_tool.lms.surveys import RatingQuestion, Response

MIN_RESPONSES = 5
"""Nothing is shown of a survey with fewer responses, and no count is kept of a question with fewer answers."""
_MOST_POINTS = 13
_RANGES = 6
_LIKE_AN_ID = 10_000
_NUMBER = re.compile(r"[-+]?\d{1,15}(?:[.,]\d{1,17})?")
_NUMBERED = re.compile(r"(\d{1,2})(?:\s*[-–=:]\s*[^\W\d].*|\s*\(\D+\)|\s?(?:分|星|stars?))?|\D+\((\d{1,2})\)")
# The whole question must be about the respondent: "Gender was handled well" is a rating.
_GENDER_OR_AGE = re.compile(
    r"(?i)\W*(?:q?\d+\W*)?(?:"
    r"(?:(?:what is|what.s|please \w+|select) )?(?:your )?(?:gender|sex|age)(?: identity| group| range| in years)?"
    r"|how old are you|(?:what|which) (?:gender|age group) (?:are you|do you (?:identify|belong))(?: \w+)?"
    r"|(?:cuál es )?(?:[ts]u )?(?:género|sexo|edad)|cuántos años tienes?"
    r"|(?:请问|请选择)?(?:[你您]的)?(?:性别|年龄段?)[是为]?"
    r")\W*(?:[(（][^()（）]*[)）]\W*)?"
)


@dataclass(frozen=True)
class Choice:
    label: StoredMessage
    count: int
    headline: bool = False
    """Whether it is one of those that sum the question up, as Agree and Strongly agree do."""


@dataclass(frozen=True)
class Rating:
    question: str
    answered: int = 0
    """0 where there were too few to keep."""
    choices: tuple[Choice, ...] = ()
    several: bool = False
    """Whether one response could tick several."""
    aside: int = 0
    """How many more declined to rate, with "Not applicable" or the like."""
    rare: int = 0
    """How many gave an answer that is not among `choices`, such as one that they typed."""
    mean: float | None = None
    variance: float = 0.0
    median: float | None = None
    """For numbers with no upper limit, where one wild answer would ruin the mean."""
    limits: tuple[float, float] | None = None
    """The ends of its scale, where the LMS says what they are."""
    in_ranges: bool = False
    """Whether its `choices` are ranges of a number, such as hours."""


@dataclass(frozen=True)
class Ratings:
    responses: int | None = None
    """With or without a written answer. None for a file that does not say which answers go together."""
    questions: tuple[Rating, ...] = ()
    uncounted: int = 0
    """How many more responses there are than `questions` count. Below 0, they count some that have been deleted."""


def asks_gender_or_age(question: str) -> bool:
    """Its answers rate nothing, and in a small class their counts could point to a person."""
    return bool(_GENDER_OR_AGE.fullmatch(question[:200]))


def tally_responses(rated: Mapping[str, RatingQuestion], responses: Sequence[Response]) -> Ratings:
    found = []
    for key, question in rated.items():
        if asks_gender_or_age(question.text):
            continue
        answers = [chosen for each in responses if (chosen := each.ratings.get(key))]
        counts = Counter(label for chosen in answers for label in set(chosen))
        found.append(tally(question, counts, len(answers)))
    return Ratings(len(responses), tuple(filter(None, found)))


def tally(question: RatingQuestion, counts: Mapping[str, int], answered: int, listed: bool = True) -> Rating | None:
    """`listed` says that its choices are all that were offered, in order. None for what holds no rating."""
    rating = _of_choices(question, counts, answered, listed) if question.choices else _of_numbers(question, counts)
    return rating and (rating if rating.answered >= MIN_RESPONSES else Rating(question.text))


def number_in(text: str) -> float | None:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _of_choices(question: RatingQuestion, counts: Mapping[str, int], answered: int, listed: bool) -> Rating:
    labels = list(dict.fromkeys(question.choices))
    points = [] if question.several else [label for label in labels if not is_aside(label)]
    scale, values = scale_of(points), _values(question, points)
    if scale or values:
        aside, labels = sum(counts.get(label, 0) for label in labels if label not in points), points
    else:
        aside = 0
    if not listed:
        by_count = sorted(labels, key=lambda label: (-counts[label], label))
        by_value = sorted(values, key=lambda label: -values[label])
        labels = by_value or (list(scale.labels) if scale else by_first_number(by_count) or by_count)
    headline = scale.headline if scale else ()
    choices = tuple(Choice(label, counts.get(label, 0), label in headline) for label in labels)
    rating = Rating(question.text, answered - aside, choices, question.several, aside)
    if values and listed:
        rating = replace(rating, limits=(min(values.values()), max(values.values())))
    return _with_mean(rating, [(value, counts.get(label, 0)) for label, value in values.items()])


def _values(question: RatingQuestion, points: list[str]) -> dict[str, float]:
    """The weights that the LMS gives the choices, or the numbers in labels such as "5 - Very good"."""
    if question.weights:
        weights = dict(zip(question.choices, question.weights, strict=True))
        values = {label: weights[label] for label in points}
    else:
        matches = {label: _NUMBERED.fullmatch(label[:80]) for label in points}
        values = {label: float(match[1] or match[2]) for label, match in matches.items() if match}
    return values if len(values) == len(points) and len(set(values.values())) > 1 else {}


def _with_mean(rating: Rating, counts: list[tuple[float, int]]) -> Rating:
    if not (total := sum(count for _value, count in counts)):
        return rating
    mean = sum(value * count for value, count in counts) / total
    return replace(rating, mean=mean, variance=sum((value - mean) ** 2 * count for value, count in counts) / total)


def _of_numbers(question: RatingQuestion, given: Mapping[str, int]) -> Rating | None:
    counts: Counter[float] = Counter()
    for text, count in given.items():
        if (value := number_in(text)) is not None:
            counts[value] += count
    if not counts:
        return Rating(question.text)
    values = sorted(counts.elements())
    median = (values[len(values) // 2] + values[~(len(values) // 2)]) / 2
    if median >= _LIKE_AN_ID:
        return None
    low, high = min(values[:1] + list(question.limits or ())), max(values[-1:] + list(question.limits or ()))
    if in_ranges := high - low >= _MOST_POINTS or not all(value.is_integer() for value in (low, high, *counts)):
        choices = _ranges(values)
    else:
        choices = tuple(Choice(str(point), counts[point]) for point in range(int(high), int(low) - 1, -1))
    rating = Rating(question.text, len(values), choices, limits=question.limits, in_ranges=in_ranges)
    if question.limits or 0 <= low <= high <= 100:
        return _with_mean(rating, sorted(counts.items()))
    return replace(rating, median=median)


def _ranges(values: list[float]) -> tuple[Choice, ...]:
    """Round ranges over the middle nine tenths. The first and last are open, so no one answer can be read off."""
    low, high = values[len(values) // 20], values[~(len(values) // 20)]
    rough = (high - low) / _RANGES or 1
    unit = 10.0 ** math.floor(math.log10(rough))
    whole = all(value.is_integer() for value in values)
    step = max(next(unit * each for each in (1, 2, 5, 10) if unit * each >= rough), whole)
    first = math.floor(low / step) + 1
    edges = [round(each * step, 9) for each in range(first, max(first + 1, math.ceil(high / step)))]
    between = (
        _("{start:g} to under {end:g}", start=start, end=end)
        if not whole
        else f"{start:g}"
        if step == 1
        else _("{start:g} to {end:g}", start=start, end=end - 1)
        for start, end in pairwise(edges)
    )
    labels = [_("Under {end:g}", end=edges[0]), *between, _("{start:g} or more", start=edges[-1])]
    bounds = pairwise([-math.inf, *edges, math.inf])
    return tuple(
        Choice(label, sum(start <= value < end for value in values))
        for label, (start, end) in zip(labels, bounds, strict=True)
    )
