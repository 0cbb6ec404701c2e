"""A typed number and its unit, read and marked as Moodle does."""

import re

from engines.questions.records import Answer, Part, Units

_POWER = re.compile(r"(?:e|E|[x*×]10(?:\^|\*\*))([+-]?[0-9]+)")
_NUMBER = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_UNIT_AFTER = re.compile(f"(?P<number>{_NUMBER})(?P<unit>.*)", re.DOTALL)
_UNIT_BEFORE = re.compile(f"(?P<unit>.*?)(?P<number>{_NUMBER})", re.DOTALL)
_DECIMAL_COMMA = re.compile(
    "af|az|be|bg|bs|ca|cs|da|de|el|es|et|eu|fi|fr|gl|hr|hu|hy|id|is|it|ka|kk|lt|lv|mk|nb|nl|nn|no|pl|pt|ro|ru|sk|sl|sq"
    "|sr|sv|tr|uk|uz|vi"
)


def is_ambiguous(typed: str, part: Part, language: str) -> bool:
    """Whether it has a mark that may either group thousands or start decimals."""
    if _has_decimal_comma(language):
        return bool(re.search(r"(?<![0-9])[1-9][0-9]{0,2}\.[0-9]{3}(?![0-9])|\..*,|,.*[.,]", typed))
    return "," in (re.sub(r",(?=[0-9]{3}(?![0-9]))", "", typed) if part.thousands_allowed else typed)


def read_number(typed: str, part: Part, language: str) -> tuple[float, str] | None:
    text = _POWER.sub(r"e\1", typed.replace(" ", ""))
    is_decimal = _has_decimal_comma(language) and "." not in text and text.count(",") == 1
    pattern = _UNIT_BEFORE if part.units and part.units.before else _UNIT_AFTER
    found = pattern.fullmatch(text.replace(",", "." if is_decimal else ""))
    return (float(found["number"]), found["unit"]) if found else None


def mark_number(value: float, unit: str, part: Part) -> tuple[float, Answer | None]:
    """The first answer that fits, with or without its unit, less the penalty for a wrong unit."""
    units = part.units or Units()
    # Spaces have been taken out of what was typed, so "N m" has to lose its own.
    multiplier = {name.replace(" ", ""): each for name, each in units.multipliers}.get(unit.replace(" ", ""))
    scaled = value * (1 / multiplier) if multiplier else value
    answer = next((each for each in part.answers if _holds(each, scaled) or _holds(each, value)), None)
    if answer is None:
        return 0.0, None
    if multiplier and _holds(answer, scaled):
        return answer.fraction, answer
    return max(answer.fraction - units.penalty * (1 if units.penalty_of_maximum else answer.fraction), 0.0), answer


def in_language(number: str, language: str) -> str:
    return number.replace(".", ",") if _has_decimal_comma(language) else number


def _has_decimal_comma(language: str) -> bool:
    code = language.lower().replace("-", "_")
    return code != "es_mx" and _DECIMAL_COMMA.fullmatch(code.split("_")[0]) is not None


def _holds(answer: Answer, value: float) -> bool:
    return answer.interval is None or answer.interval[0] <= value <= answer.interval[1]
