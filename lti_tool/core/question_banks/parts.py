"""Parts that every format builds in the same way."""

import math
import re
from collections.abc import Iterable, Sequence

from engines.questions.records import Answer, Control, Part
from lti_tool.core.question_banks.records import BrokenQuestion, Cause

_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")


def number(text: object) -> float:
    written = str(text).strip()
    if len(written) > 100 or not _NUMBER.fullmatch(written) or math.isinf(value := float(written.replace(",", "."))):
        raise BrokenQuestion(Cause.NOT_A_NUMBER, written)
    return value


def written(value: float) -> str:
    return f"{value:.14g}"


def option(html: str, fraction: float = 0.0, feedback: str = "") -> Answer:
    return Answer("", float(fraction), feedback, html)


def true_false(is_true: bool, if_true: str = "", if_false: str = "") -> Part:
    return Part(Control.RADIO, (option("True", is_true, if_true), option("False", not is_true, if_false)))


def drop_down(options: Iterable[str], right: str, shuffle: bool = True, label: str = "", if_wrong: str = "") -> Part:
    """Options that read the same are one option, since nobody could tell them apart."""
    answers = (option(each, each == right, "" if each == right else if_wrong) for each in dict.fromkeys(options))
    return Part(Control.SELECT, tuple(answers), label, shuffle=shuffle)


def matching(pairs: Sequence[tuple[str, str]]) -> tuple[Part, ...]:
    """A pair with nothing on its left only adds a wrong option."""
    options = [right for _, right in pairs]
    return tuple(drop_down(options, right, label=left) for left, right in pairs if left.strip())
