"""Marks a response as the question's LMS would: the weighted mean of its parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from html import escape

from engines.questions import numbers, texts
from engines.questions.layout import PlacedPart, lay_out
from engines.questions.orders import mark_order
from engines.questions.presenting import ImageUrl, shown
from engines.questions.records import FULL_MARKS, Answer, Control, Grading, Html, Part, Question, with_images

MAX_TYPED = 500
# PHP trims only these.
_SPACES = " \t\n\r\0\v"
# Each field's values by its name, as `request.form.to_dict(flat=False)` gives them. Other names are ignored.
Response = Mapping[str, Sequence[str]]


class Reason(StrEnum):
    UNANSWERED = "unanswered"
    NOT_A_NUMBER = "not_a_number"
    THOUSANDS_SEPARATOR = "thousands_separator"
    UNIT_NOT_WANTED = "unit_not_wanted"
    UNIT_NOT_CHOSEN = "unit_not_chosen"
    REPEATED_ITEM = "repeated_item"
    TOO_LONG = "too_long"
    CANNOT_CHECK = "cannot_check"


@dataclass(frozen=True, slots=True)
class Invalid:
    """Not a try: the student is told why, and answers again. It reveals nothing of the key."""

    reason: Reason
    field: str


@dataclass(frozen=True, slots=True)
class MarkedOption:
    """`right` says that the option belongs to the key or, in an ordering, that the item was in its place."""

    id: str
    html: Html
    chosen: bool
    right: bool
    feedback: Html = ""


@dataclass(frozen=True, slots=True)
class MarkedPart:
    name: str
    control: Control
    label: Html
    fraction: float
    given: tuple[Html, ...]
    right_answer: tuple[Html, ...]
    feedback: tuple[Html, ...]
    options: tuple[MarkedOption, ...]

    @property
    def right(self) -> bool:
        return self.fraction > FULL_MARKS


@dataclass(frozen=True, slots=True)
class Marked:
    """`fraction` is the LMS's, and may be negative. `summary` is the response as plain text, whatever the shuffle."""

    fraction: float
    parts: tuple[MarkedPart, ...]
    feedback: tuple[Html, ...]
    summary: str

    @property
    def right(self) -> bool:
        return self.fraction > FULL_MARKS

    @property
    def score(self) -> float:
        return 1.0 if self.right else max(self.fraction, 0.0)


@dataclass(frozen=True, slots=True)
class _Outcome:
    fraction: float = 0.0
    # The options chosen, in the response's order, or the answer that typed text matched.
    answers: tuple[Answer, ...] = ()
    typed: str = ""
    invalid: Reason | None = None


def mark(
    question: Question,
    seed: int,
    response: Response,
    *,
    image_url: ImageUrl = str,
    language: str = "en",
    final: bool = False,
) -> Marked | Invalid:
    """With `final`, nothing is invalid and what is missing scores 0, as at the end of a quiz or after giving up."""
    variant, placed = lay_out(question, seed, language)
    outcomes = [(each, _outcome(each, response, language)) for each in placed]
    for each, outcome in outcomes:
        if outcome.invalid and not final:
            return Invalid(outcome.invalid, each.name)
    total = sum(each.part.weight for each in placed)
    fraction = sum(each.part.weight * outcome.fraction for each, outcome in outcomes) / total
    right = fraction > FULL_MARKS
    if variant.all_or_nothing:
        fraction = float(right)
    verdict = variant.if_right if right else variant.if_partly_right if fraction > 1 - FULL_MARKS else variant.if_wrong
    return Marked(
        fraction,
        tuple(_marked(each, outcome, image_url, language) for each, outcome in outcomes),
        tuple(with_images(each, image_url) for each in (verdict, variant.feedback) if each),
        "; ".join(_summary(each.part, outcome) for each, outcome in sorted(outcomes, key=lambda e: e[0].number)),
    )


def right_response(question: Question, seed: int) -> dict[str, list[str]]:
    """As it would be typed in English."""
    response = {}
    for placed in lay_out(question, seed, "en")[1]:
        part, key = placed.part, _key(placed.part)
        if placed.options:
            ids = {id(answer): id_ for id_, answer in placed.options.items()}
            response[placed.name] = [ids[id(each)] for each in key]
        elif part.units and part.units.chosen:
            response[placed.name] = [key[0].text]
            response[placed.unit_name] = [part.units.multipliers[0][0]]
        else:
            response[placed.name] = [_to_type(key[0], part, "en")]
    return response


def _outcome(placed: PlacedPart, response: Response, language: str) -> _Outcome:
    part, values = placed.part, [each.strip(_SPACES) for each in response.get(placed.name, ())]
    if placed.options:
        return _chosen(part, placed.options, [each for each in values if each in placed.options])
    typed = " ".join("".join(values[:1]).replace("\0", "").splitlines())
    if not typed:
        return _Outcome(invalid=Reason.UNANSWERED)
    if len(typed) > MAX_TYPED:
        return _Outcome(typed=typed[:MAX_TYPED], invalid=Reason.TOO_LONG)
    if part.control is Control.NUMBER:
        return _number(part, typed, "".join(response.get(placed.unit_name, ())[:1]), language)
    try:
        answer = next((each for each in part.answers if texts.matches(typed, each, part.case_sensitive)), None)
    except TimeoutError:
        return _Outcome(typed=typed, invalid=Reason.CANNOT_CHECK)
    return _Outcome(answer.fraction, (answer,), typed) if answer else _Outcome(typed=typed)


def _chosen(part: Part, options: dict[str, Answer], ids: list[str]) -> _Outcome:
    chosen = tuple(options[each] for each in dict.fromkeys(ids))
    if part.control is Control.ORDER:
        if len(chosen) < len(options):
            return _Outcome(invalid=Reason.REPEATED_ITEM if len(ids) >= len(options) else Reason.UNANSWERED)
        return _Outcome(mark_order(_places(chosen, part), part.grading), chosen)
    if not chosen:
        return _Outcome(invalid=Reason.UNANSWERED)
    if part.control is not Control.CHECKBOXES:
        return _Outcome(chosen[0].fraction, chosen[:1])
    if part.grading is Grading.ALL_OR_NOTHING:
        return _Outcome(float(set(chosen) == set(_key(part))), chosen)
    return _Outcome(min(max(sum(each.fraction for each in chosen), 0.0), 1.0), chosen)


def _places(items: tuple[Answer, ...], part: Part) -> list[int]:
    """Items that look the same are interchangeable."""
    free: list[Answer | None] = list(part.answers)
    places = []
    for item in items:
        places.append(free.index(item))
        free[places[-1]] = None
    return places


def _number(part: Part, typed: str, chosen_unit: str, language: str) -> _Outcome:
    if (number := numbers.read_number(typed, part, language)) is None:
        return _Outcome(typed=typed, invalid=Reason.NOT_A_NUMBER)
    (value, unit), invalid = number, None
    if numbers.is_ambiguous(typed, part, language):
        invalid = Reason.THOUSANDS_SEPARATOR
    if unit and not (part.units and part.units.typed):
        invalid = Reason.UNIT_NOT_WANTED if unit[0].isalpha() or len(unit) == 1 else Reason.NOT_A_NUMBER
    if part.units and part.units.chosen:
        unit = chosen_unit if chosen_unit in dict(part.units.multipliers) else ""
        typed, invalid = f"{typed} {unit}".strip(), invalid or (None if unit else Reason.UNIT_NOT_CHOSEN)
    fraction, answer = numbers.mark_number(value, unit, part)
    return _Outcome(fraction, (answer,) if answer else (), typed, invalid)


def _key(part: Part) -> tuple[Answer, ...]:
    if part.control is Control.ORDER:
        return part.answers
    if part.control is Control.CHECKBOXES:
        return tuple(each for each in part.answers if each.fraction > 0)
    return (max(part.answers, key=lambda each: each.fraction),)


def _to_type(answer: Answer, part: Part, language: str) -> str:
    if part.control is Control.TEXT:
        return texts.example(answer)
    number = numbers.in_language(answer.text, language)
    if not (part.units and part.units.multipliers and (part.units.typed or part.units.chosen)):
        return number
    unit = part.units.multipliers[0][0]
    return f"{unit} {number}" if part.units.before else f"{number} {unit}"


def _marked(placed: PlacedPart, outcome: _Outcome, url: ImageUrl, language: str) -> MarkedPart:
    part, key = placed.part, _key(placed.part)
    if placed.options:
        given, right = tuple(shown(each, url) for each in outcome.answers), tuple(shown(each, url) for each in key)
    else:
        given = (escape(outcome.typed),) if outcome.typed else ()
        right = (with_images(key[0].html, url) or escape(_to_type(key[0], part, language)),)
    feedback = tuple(with_images(each.feedback, url) for each in outcome.answers if each.feedback)
    label = with_images(part.label, url)
    options = _options(placed, outcome, url)
    return MarkedPart(placed.name, part.control, label, outcome.fraction, given, right, feedback, options)


def _options(placed: PlacedPart, outcome: _Outcome, url: ImageUrl) -> tuple[MarkedOption, ...]:
    """In the order shown, or for an ordering in the student's order."""
    part, ids = placed.part, {id(answer): id_ for id_, answer in placed.options.items()}
    if part.control is Control.ORDER:
        pairs = zip(outcome.answers, part.answers, strict=False)
        return tuple(MarkedOption(ids[id(each)], shown(each, url), True, each == wanted) for each, wanted in pairs)
    chosen, best = {id(each) for each in outcome.answers}, max(each.fraction for each in part.answers)
    return tuple(
        MarkedOption(
            id_,
            shown(each, url),
            id(each) in chosen,
            each.fraction > 0 if part.control is Control.CHECKBOXES else each.fraction == best,
            with_images(each.feedback, url) if id(each) in chosen else "",
        )
        for id_, each in placed.options.items()
    )


def _summary(part: Part, outcome: _Outcome) -> str:
    if part.control is Control.ORDER:
        return " → ".join(each.text for each in outcome.answers)
    return outcome.typed or " + ".join(each.text for each in part.answers if each in outcome.answers) or "–"
