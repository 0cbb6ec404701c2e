"""Works out the formulas of Moodle's calculated questions as PHP would. They are parsed here, and never run."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from decimal import ROUND_HALF_UP, Decimal

from lti_tool.core.question_banks.parts import number, written
from lti_tool.core.question_banks.records import BrokenQuestion, Cause

MAX_LENGTH = 2000
_VARIABLE = r"\{[A-Za-z][\w\s-]*\}"
_EMBEDDED = re.compile(rf"\{{=((?:[^{{}}]|{_VARIABLE})*+)\}}")
_TOKEN = re.compile(rf"{_VARIABLE}|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|\w+|\*\*|[<>=!]=|<>|\S")


def _round(value: float, places: float = 0) -> float:
    return float(Decimal(f"{value:.15g}").scaleb(int(places)).to_integral_value(ROUND_HALF_UP).scaleb(-int(places)))


_FROM_MATH = "acos acosh asin asinh atan atan2 atanh ceil cos cosh exp expm1 floor fmod log log10 log1p pow sin sinh"
_FUNCTIONS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in f"{_FROM_MATH} sqrt tan tanh".split()},
    "abs": abs,
    "min": min,
    "max": max,
    "round": _round,
    "pi": lambda: math.pi,
    "deg2rad": math.radians,
    "rad2deg": math.degrees,
    "is_finite": math.isfinite,
    "is_infinite": math.isinf,
    "is_nan": math.isnan,
    "decbin": lambda value: int(f"{int(value):b}"),
    "decoct": lambda value: int(f"{int(value):o}"),
    "bindec": lambda value: int(str(int(value)), 2),
    "octdec": lambda value: int(str(int(value)), 8),
}
# Each with its precedence. Signs bind more tightly than all but the power.
_OPERATORS: dict[str, tuple[int, Callable[[float, float], float]]] = {
    "==": (1, operator.eq),
    "!=": (1, operator.ne),
    "<>": (1, operator.ne),
    "<": (2, operator.lt),
    "<=": (2, operator.le),
    ">": (2, operator.gt),
    ">=": (2, operator.ge),
    "+": (3, operator.add),
    "-": (3, operator.sub),
    "*": (4, operator.mul),
    "/": (4, operator.truediv),
    "%": (4, lambda left, right: math.fmod(int(left), int(right))),
    "**": (6, math.pow),
}
_SIGNS: dict[str, Callable[[float], float]] = {"-": operator.neg, "+": operator.pos, "!": operator.not_}
_SIGN_PRECEDENCE = 5


def calculate(formula: str, values: Mapping[str, str]) -> float:
    try:
        if len(formula) > MAX_LENGTH:
            raise ValueError
        parser = _Parser(formula, values)
        result = parser.conditional()
        parser.expect("")
        if math.isfinite(result):
            return result + 0.0
    except (ValueError, KeyError, IndexError, RecursionError):
        pass
    raise BrokenQuestion(Cause.BAD_FORMULA, formula)


def filled_in(text: str, values: Mapping[str, str], show: Callable[[float], str] = written) -> str:
    """With each {=formula} and {variable} replaced. Other braces, such as TeX's, stay."""
    text = _EMBEDDED.sub(lambda found: show(calculate(found[1], values)), text)
    return re.sub(_VARIABLE, lambda found: values.get(found[0][1:-1], found[0]), text)


def rounded(value: float, length: int, significant: bool) -> str:
    """To a number of decimals or of significant figures, as Moodle shows an answer."""
    length = min(max(length, int(significant)), 15)
    if not significant:
        return f"{_round(value, length):.{length}f}"
    if not value:
        return "0"
    value = _round(value, length - 1 - math.floor(math.log10(abs(value))))
    digits, _, power = f"{value:.{length - 1}e}".partition("e")
    return f"{value:.{max(length - 1 - int(power), 0)}f}" if -3 <= int(power) <= 3 else f"{digits}e{int(power)}"


class _Parser:
    def __init__(self, formula: str, values: Mapping[str, str]) -> None:
        self._tokens: list[str] = ["", *reversed(_TOKEN.findall(formula))]
        self._values = values

    def expect(self, token: str) -> None:
        if self._tokens.pop() != token:
            raise ValueError

    def conditional(self) -> float:
        value = self._binary(1)
        if not self._takes("?"):
            return value
        if_true = self.conditional()
        self.expect(":")
        if_false = self.conditional()
        return value if math.isnan(value) else if_true if value else if_false

    def _takes(self, token: str) -> bool:
        return self._tokens[-1] == token and self._tokens.pop() == token

    def _binary(self, lowest: int) -> float:
        value = self._operand()
        while self._tokens[-1] in _OPERATORS and _OPERATORS[self._tokens[-1]][0] >= lowest:
            token = self._tokens.pop()
            precedence, function = _OPERATORS[token]
            value = _apply(function, value, self._binary(precedence + (token != "**")))
        return value

    def _operand(self) -> float:
        token = self._tokens.pop()
        if token in _SIGNS:
            return _apply(_SIGNS[token], self._binary(_SIGN_PRECEDENCE))
        if token == "(":
            value = self.conditional()
            self.expect(")")
            return value
        if token.startswith("{"):
            return number(self._values[token[1:-1]])
        if not token[:1].isalpha():
            return float(token)
        function, arguments = _FUNCTIONS[token.lower()], list[float]()
        self.expect("(")
        while not self._takes(")"):
            if arguments:
                self.expect(",")
            arguments.append(self.conditional())
        return _apply(function, *arguments)


def _apply(function: Callable[..., float], *arguments: float) -> float:
    """A failure is only "not a number", since it may lie in the branch that a condition does not take."""
    try:
        return float(function(*arguments))
    except (ArithmeticError, ValueError, TypeError):
        return math.nan
