"""GIFT. Where Moodle would garble what a teacher plainly meant, such as several gaps, this reads the meaning."""

import re
from dataclasses import replace
from functools import partial

from engines.questions.records import Answer, Control, Kind, Part, Variant
from lti_tool.core.question_banks import limits
from lti_tool.core.question_banks.building import Builder, Draft, Heading, name_from
from lti_tool.core.question_banks.maths import FORMULA
from lti_tool.core.question_banks.moodle_parts import (
    CLOZE_START,
    GRADINGS,
    as_html,
    category_path,
    cloze_part,
    numerical,
    ordering,
    wildcard,
    with_answer_blank,
)
from lti_tool.core.question_banks.parts import matching, number, option, true_false
from lti_tool.core.question_banks.records import Bank, BrokenQuestion, Cause, Format, UnhostedKind
from lti_tool.core.question_banks.sanitising import check_size, raw_gap

# An escaped character waits under a code point that Unicode reserves for a program's own use.
_SPECIAL = ":#={}~\\"
_HIDE = {ord(each): 0xFDE0 + at for at, each in enumerate(_SPECIAL + "\n")}
_SHOW = {hidden: shown for shown, hidden in _HIDE.items()}
_ESCAPED = re.compile(r"\\([:#={}~\\]|n(?!(?:eq?|u|abla|ot|otin|eg)\b))")
_BRACES = re.compile(r"\{([^{}]*)\}")
ANSWERS = re.compile(rf"{CLOZE_START.pattern}|\{{\s*(?:[=~#]|>\s*[0-9]|(?:T|F|TRUE|FALSE)\s*[#}}])")
_FORMAT = re.compile(r"\s*\[(html|moodle|plain|markdown)\]")
_WEIGHT = re.compile(r"\s*%(-?[0-9]+(?:[.,][0-9]*)?)%")
_MOODLE_TYPES = {
    Kind.SINGLE_CHOICE: "multichoice",
    Kind.MULTIPLE_CHOICE: "multichoice",
    Kind.TRUE_FALSE: "truefalse",
    Kind.SHORT_ANSWER: "shortanswer",
    Kind.NUMERICAL: "numerical",
    Kind.MATCHING: "match",
    Kind.CLOZE: "multianswer",
    Kind.ORDERING: "ordering",
}


def read_gift(text: str) -> Bank:
    builder = Builder(Format.GIFT)
    category: tuple[str, ...] = ()
    for block in _blocks(text):
        comments = "\n".join(line for line in block if line.startswith("//"))
        lines = [line for line in block if not line.startswith("//")]
        if lines and lines[0].upper().startswith("$CATEGORY:"):
            category = category_path(lines.pop(0).partition(":")[2])
        if not lines:
            continue
        source = _ESCAPED.sub(lambda found: found[1].replace("n", "\n").translate(_HIDE), "\n".join(lines))
        named = re.match("::(.*?)::", source, re.DOTALL)
        body = source[named.end() :].strip() if named else source
        name = named[1] if named and named[1].strip() else name_from(_BRACES.sub(" _____ ", _FORMAT.sub("", body)))
        heading = Heading(
            name.translate(_SHOW).removesuffix(" _____"),
            category,
            tuple(_in_comments("tag", comments)),
            "".join(_in_comments("id", comments)[:1]),
            "".join(re.findall(r"// question: ([1-9][0-9]*)", comments)[:1]),
        )
        builder.add(heading, partial(_draft, body))
    return builder.bank


def _blocks(text: str) -> list[list[str]]:
    """A blank line ends a question, unless its answers go on. So does a new name after the answers."""
    blocks: list[list[str]] = [[]]
    is_open = answered = blank = False
    for line in map(str.strip, text.split("\n")):
        if not line:
            blank = True
            continue
        if (blank and not (is_open and line[0] in "=~#}")) or (answered and line.startswith(("::", "$CATEGORY:"))):
            blocks.append([])
            is_open = answered = False
        if len(blocks) > 3 * limits.MAX_QUESTIONS:
            raise limits.too_many_questions()
        blocks[-1].append(line)
        blank = False
        if not line.startswith("//") and (braces := re.findall(r"(?<!\\)[{}]", line)):
            is_open, answered = braces[-1] == "{", braces[-1] == "}"
    return blocks


def _in_comments(name: str, comments: str) -> list[str]:
    return [each.replace("\\]", "]").strip() for each in re.findall(rf"\[{name}:((?:\\\]|[^\]\n])+)\]", comments)]


def _draft(source: str) -> Draft:
    check_size(source)
    # Nobody escapes the braces and equals signs of a formula that they type.
    source = FORMULA.sub(lambda found: found[0] if ANSWERS.search(found[0]) else found[0].translate(_HIDE), source)
    text_format, source = _format(source, "moodle")
    braces = list(_BRACES.finditer(source))
    groups = [each for each in braces if ANSWERS.match(each[0])]
    # Answers that are not read would be shown with the question.
    if len(ANSWERS.findall(source)) > len(groups) or (not braces and re.search("[{}]", source)):
        raise BrokenQuestion(Cause.MALFORMED, "{ }")
    if not braces:
        raise UnhostedKind("description")
    groups = groups or braces[:1]
    if len(groups) > 1 or CLOZE_START.match(groups[0][0]):
        return _with_gaps(source, groups, text_format)
    (group,) = groups
    body, feedback = _general_feedback(group[1], text_format)
    kind, parts = _parts(body, text_format)
    after = source[group.end() :]
    stem = _html(source[: group.start()] + (f"_____{after}" if after.strip() else ""), text_format)
    variant = Variant(stem, parts, feedback, shuffle_parts=kind is Kind.MATCHING)
    is_typed = kind in (Kind.SHORT_ANSWER, Kind.NUMERICAL)
    return Draft(kind, (with_answer_blank(variant) if is_typed else variant,), _MOODLE_TYPES[kind])


def _with_gaps(source: str, groups: list[re.Match[str]], text_format: str) -> Draft:
    stem, parts, feedback, at = "", list[Part](), "", 0
    for group in groups:
        if embedded := CLOZE_START.match(group[0]):
            part = cloze_part(embedded[1], embedded[2], group[0][embedded.end() : -1].translate(_SHOW))
        else:
            body, general = _general_feedback(group[1], text_format)
            kind, (part, *_) = _parts(body, text_format)
            if kind is Kind.MATCHING:
                raise BrokenQuestion(Cause.BAD_GAP)
            part = replace(part, control=Control.SELECT) if part.control is Control.RADIO else part
            feedback += general
        stem, at = stem + source[at : group.start()] + raw_gap(len(parts)), group.end()
        parts.append(part)
    variant = Variant(_html(stem + source[at:], text_format), tuple(parts), feedback)
    return Draft(Kind.CLOZE, (variant,), _MOODLE_TYPES[Kind.CLOZE])


def _format(text: str, default: str) -> tuple[str, str]:
    named = _FORMAT.match(text)
    return (named[1], text[named.end() :]) if named else (default, text)


def _html(text: str, default: str) -> str:
    text_format, text = _format(text, default)
    return as_html(text.translate(_SHOW), text_format)


def _general_feedback(body: str, text_format: str) -> tuple[str, str]:
    answers, _, feedback = body.rpartition("####") if "####" in body else (body, "", "")
    return answers.strip(), _html(feedback, text_format)


def _parts(body: str, text_format: str) -> tuple[Kind, tuple[Part, ...]]:
    if not body:
        raise UnhostedKind("essay")
    if body.count("=") + body.count("~") > limits.MAX_ANSWERS:
        raise BrokenQuestion(Cause.TOO_LARGE)
    if re.match(r">\s*[0-9]", body):
        return Kind.ORDERING, (_ordering(body[1:], text_format),)
    if body[0] == "#":
        return Kind.NUMERICAL, (Part(Control.NUMBER, _numbers(body[1:], text_format)),)
    if "~" in body:
        part = _choice(body, text_format)
        return Kind.SINGLE_CHOICE if part.control is Control.RADIO else Kind.MULTIPLE_CHOICE, (part,)
    items = [each for each in body.split("=") if each.strip()]
    if "=" in body and "->" in body:
        if not all("->" in each for each in items):
            raise BrokenQuestion(Cause.MALFORMED, body.translate(_SHOW))
        pairs = (each.partition("->") for each in items)
        return Kind.MATCHING, matching([(_html(left, text_format), _html(right, "moodle")) for left, _, right in pairs])
    value, if_wrong, if_right = (*body.split("#", 2), "", "")[:3]
    if value.strip().upper() in ("T", "TRUE", "F", "FALSE"):
        is_true = value.upper().startswith("T")
        feedback = [_html(each, text_format) for each in (if_right, if_wrong)]
        return Kind.TRUE_FALSE, (true_false(is_true, *(feedback if is_true else reversed(feedback))),)
    typed = (_answer(each, 1, text_format) for each in items)
    answers = (wildcard(_format(text, "")[1].translate(_SHOW), share, said) for text, share, said in typed)
    return Kind.SHORT_ANSWER, (Part(Control.TEXT, tuple(answers)),)


def _answer(source: str, share: float, text_format: str) -> tuple[str, float, str]:
    if weight := _WEIGHT.match(source):
        source, share = source[weight.end() :], round(number(weight[1]) / 100, 7)
    text, _, feedback = source.partition("#")
    return text.strip(), share, _html(feedback, text_format)


def _choice(body: str, text_format: str) -> Part:
    items = re.split(r"\n(?=[=~])", body)
    # With a choice to a line, an = further on is text. Moodle would make another right answer of it.
    by_line = body[0] in "=~" and not any("~" in each[1:] for each in items)
    if not (by_line and len(items) > 1 and any(re.match("~?=|~%", each) for each in items)):
        items = re.split("(?=[=~])", body)
    options, single = [], False
    for item in (re.sub("^~=", "=", each.strip()) for each in items):
        single |= item.startswith("=")
        text, share, feedback = _answer(re.sub("^[=~]", "", item), item.startswith("="), text_format)
        if text:
            options.append(option(_html(text, text_format), share, feedback))
    return Part(Control.RADIO if single else Control.CHECKBOXES, tuple(options), shuffle=True)


def _ordering(body: str, text_format: str) -> Part:
    """A line of settings, then an item to a line."""
    first, *items = body.split("\n")
    settings = first.upper().split()
    selection = next((each for each in settings if each.startswith(("ALL", "EXACT", "CONTIG")) and "_" not in each), "")
    grading = next((each for each in settings if each in GRADINGS), "")
    count = next((int(each) for each in settings[:1] if each.isdecimal() and len(each) < 5), min(len(items), 6))
    return ordering((_html(each, text_format) for each in items), selection, count, grading)


def _numbers(body: str, text_format: str) -> tuple[Answer, ...]:
    accepted, _, otherwise = body.partition("~")
    answers = []
    for text, share, feedback in (_answer(each, 1, text_format) for each in accepted.split("=") if each.strip()):
        value, _, tolerance = text.partition(":")
        if ".." in text:
            low, high = (number(each) for each in text.split("..", 1))
            value, tolerance = repr((low + high) / 2), repr(high - (low + high) / 2)
        answers.append(numerical(value, tolerance, share, feedback))
    if otherwise:
        answers.append(numerical("*", "", 0, _answer(otherwise, 0, text_format)[2]))
    return tuple(answers)
