"""What Moodle's formats share: text formats, categories, numbers with a tolerance, and cloze."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from html import escape, unescape

from markdown_it import MarkdownIt

from engines.questions.records import Answer, Control, Grading, Match, Part, Variant
from lti_tool.core.question_banks.maths import FORMULA
from lti_tool.core.question_banks.parts import number, option, written
from lti_tool.core.question_banks.records import BrokenQuestion, Cause
from lti_tool.core.question_banks.sanitising import check_size, raw_gap

RELATIVE, ABSOLUTE, GEOMETRIC = 1, 2, 3
# PHP's precision. Moodle widens every tolerance by it.
_EPSILON = 1e-14
GRADINGS = {
    "ALL_OR_NOTHING": Grading.ALL_OR_NOTHING,
    **dict.fromkeys(("ABS", "ABSOLUTE", "ABSOLUTE_POSITION"), Grading.POSITION),
    "RELATIVE_NEXT_INCLUDE_LAST": Grading.NEXT_WITH_LAST,
    "RELATIVE_ONE_PREVIOUS_AND_NEXT": Grading.NEIGHBOURS,
    "RELATIVE_ALL_PREVIOUS_AND_NEXT": Grading.PAIRS,
    "LONGEST_ORDERED_SUBSET": Grading.LONGEST_ORDERED,
    "LONGEST_CONTIGUOUS_SUBSET": Grading.LONGEST_CONTIGUOUS,
    "RELATIVE_TO_CORRECT": Grading.DISTANCE,
}
_CLOZE_TYPES = (
    "NUMERICAL|NM|SHORTANSWER(?:_C)?|SAC?|MWC?|MULTICHOICE(?:_[VH]?S?)?|MC[VH]?S?|MULTIRESPONSE(?:_H?S?)?|MRH?S?"
)
CLOZE_START = re.compile(rf"\{{([0-9]{{0,6}}):({_CLOZE_TYPES}):")
_CLOZE = re.compile(rf"{CLOZE_START.pattern}(.+?)(?<!\\)\}}", re.DOTALL)
_WEIGHT = re.compile(r"\s*(?:(=)|%(-?[0-9]+(?:[.,][0-9]*)?)%)?")
# Moodle's Markdown, unlike CommonMark, takes she**'s** for bold.
_STRONG = re.compile(r"(<code.*?(?:</code>|\Z))|\*\*(?=\S)([^*<>]+)(?<=\S)\*\*", re.DOTALL)
# In Moodle's automatic format, #include <stdio.h> and List<String> are taken for tags and vanish.
_NOT_A_TAG = re.compile(
    r"<(?!!--|/?(?:[abipqsu]|abbr|audio|big|blockquote|br|caption|center|cite|code|col|colgroup|d[dlt]|del|div|em|embed"
    r"|font|h[1-6r]|iframe|img|ins|kbd|li|object|[ou]l|pre|samp|script|small|source|span|strike|strong|style|su[bp]"
    r"|t[dhrt]|table|tbody|tfoot|thead|var|video)(?:\s+[\w-]+=[^<>]*|\s*/?)>)",
    re.IGNORECASE,
)


def as_html(text: str, text_format: str) -> str:
    check_size(text := text.strip())
    if text_format in ("plain", "plain_text"):
        return escape(text, quote=False).replace("  ", "&nbsp; ").replace("\n", "<br>")
    if text_format == "markdown":
        return _from_markdown(text)
    if text_format in ("moodle", "moodle_auto_format"):
        text = text if re.search("<(?:math|svg)", text) else _NOT_A_TAG.sub("&lt;", text)
        return re.sub(r"(?<!>)\n(?!<)", "<br>", text)
    return text


def category_path(path: str) -> tuple[str, ...]:
    """Without the context and the category named top, which Moodle adds."""
    names = [each.replace("//", "/").strip() for each in re.split("(?<!/)/(?!/)", path.strip())]
    names = names[1:] if re.fullmatch(r"\$\w+\$", names[0]) else names
    return tuple(names[1:] if names[:1] == ["top"] else names)


def wildcard(text: str, fraction: float, feedback: str) -> Answer:
    return Answer(text.strip(), fraction, feedback, match=Match.WILDCARD)


def numerical(text: str, tolerance: str, fraction: float, feedback: str) -> Answer:
    if text.strip() in ("*", ""):
        return Answer("0", fraction, feedback, "*")
    value = number(text)
    interval = tolerance_interval(value, number(tolerance.strip() or 0), ABSOLUTE)
    return Answer(written(value), fraction, feedback, interval=interval)


def tolerance_interval(value: float, tolerance: float, kind: int) -> tuple[float, float]:
    tolerance = abs(tolerance)
    if kind == GEOMETRIC:
        quotient = 1 + tolerance + _EPSILON
        return min(value / quotient, value * quotient), max(value / quotient, value * quotient)
    if kind == RELATIVE:
        margin = abs(value) * (tolerance + _EPSILON)
    else:
        margin = tolerance + _EPSILON * max(tolerance, abs(value), _EPSILON)
    return value - margin, value + margin


def ordering(items: Iterable[str], selection: str, count: int, grading: str) -> Part:
    return Part(
        Control.ORDER,
        tuple(map(option, items)),
        grading=GRADINGS.get(grading.upper(), Grading.NEXT),
        subset=0 if selection.upper() in ("ALL", "EXACT") else max(count, 2),
        contiguous=selection.upper().startswith("CONTIG"),
    )


def with_answer_blank(variant: Variant) -> Variant:
    """Moodle puts the box for a typed answer in place of the first five or more underscores."""
    found = re.search(rf"<[a-zA-Z][^<>]*>|{FORMULA.pattern}|(?P<blank>_{{5,}})", variant.stem, re.DOTALL)
    while found and not found["blank"]:
        found = found.re.search(variant.stem, found.end())
    if found is None:
        return variant
    return replace(variant, stem=variant.stem[: found.start()] + raw_gap(0) + variant.stem[found.end() :])


def cloze(text: str) -> tuple[str, tuple[Part, ...]]:
    """The text with a gap for each embedded answer, and their parts."""
    check_size(text)
    parts: list[Part] = []

    def take(found: re.Match[str]) -> str:
        parts.append(cloze_part(found[1], found[2], found[3]))
        return raw_gap(len(parts) - 1)

    stem = _CLOZE.sub(take, text)
    # What looks like an embedded answer and is not read would show its key.
    if mistyped := re.search(r"\{\s*[0-9]*\s*:\s*[A-Za-z_]+\s*:[^}]{0,60}", stem):
        raise BrokenQuestion(Cause.BAD_GAP, mistyped[0])
    return stem, tuple(parts)


def cloze_part(weight: str, kind: str, body: str) -> Part:
    alternatives = [_alternative(each) for each in re.split(r"(?<!\\)~", body) if each.strip()]
    part = Part(Control.TEXT, (), weight=float(weight or 1))
    if kind[0] == "N":
        answers = (numerical(*text.partition(":")[::2], share, feedback) for text, share, feedback in alternatives)
        return replace(part, control=Control.NUMBER, answers=tuple(answers))
    if kind[0] == "S" or kind[1] == "W":
        return replace(part, answers=tuple(wildcard(*each) for each in alternatives), case_sensitive=kind[-1] == "C")
    options = [option(as_html(text, "moodle"), share, feedback) for text, share, feedback in alternatives]
    part = replace(part, answers=tuple(options), shuffle=kind.endswith("S"))
    if not kind.startswith(("MULTIRESPONSE", "MR")):
        is_list = re.search("[VH]S?$", kind)
        return replace(part, control=Control.RADIO if is_list else Control.SELECT)
    # Right ticks add up to 1. Unless percentages say otherwise, each wrong tick cancels a right one.
    total = sum(each.fraction for each in options if each.fraction > 0) or 1
    weighted = re.search(r"(?:^|~)%(?!0%)-?[0-9][0-9.,]*%", body)
    shares = (
        each.fraction / total if each.fraction > 0 else each.fraction if weighted else -1 / total for each in options
    )
    answers = (replace(each, fraction=share) for each, share in zip(options, shares, strict=True))
    return replace(part, control=Control.CHECKBOXES, answers=tuple(answers))


def _alternative(source: str) -> tuple[str, float, str]:
    weight = _WEIGHT.match(source)
    assert weight
    # A lone = is the answer itself, and the # of &#39; starts no feedback.
    rest = source[weight.end() :]
    text, *feedback = re.split(r"(?<![\\&])(?<!&amp;)(?<!^)#", rest or source, maxsplit=1)
    share = 0.0 if not rest else 1.0 if weight[1] else number(weight[2] or 0) / 100
    text, said = (re.sub(r"\\([}#~])", r"\1", unescape(each)) for each in (text, "".join(feedback)))
    return text, share, said


def _from_markdown(text: str) -> str:
    """Formulas are held aside, or Markdown would eat their backslashes. For Moodle, teachers double those."""
    formulas: list[str] = []

    def hold(found: re.Match[str]) -> str:
        formulas.append(escape(found[0], quote=False))
        return f"\ufdd2{len(formulas) - 1}\ufdd2"

    text = text.replace("\ufdd2", "")
    html: str = _markdown().render(text if re.search(r"\\\\[(\[].*\\\\[)\]]", text) else FORMULA.sub(hold, text))
    html = _STRONG.sub(lambda found: f"<strong>{found[2]}</strong>" if found[2] else found[0], html)
    return re.sub("\ufdd2([0-9]+)\ufdd2", lambda found: "".join(formulas[int(found[1]) :][:1]), html)


@cache
def _markdown() -> MarkdownIt:
    return MarkdownIt().enable("table")
