"""Canvas's ways of marking, shared by its exports and its API."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from html import escape

from engines.questions import texts
from engines.questions.records import Answer, Control, Grading, Kind, Match, Part, Variant
from lti_tool.core.question_banks.building import Draft, check_pattern, name_from
from lti_tool.core.question_banks.limits import MAX_ROWS
from lti_tool.core.question_banks.parts import number, written
from lti_tool.core.question_banks.records import BrokenQuestion, Cause, UnhostedKind
from lti_tool.core.question_banks.sanitising import raw_gap

_MATCHES = {"TextContainsAnswer": Match.CONTAINS, "TextCloseEnough": Match.CLOSE, "TextRegex": Match.REGEX}
# Canvas numbers questions or calls them all "Question", which tells them apart less well than their words do.
_NO_NAME = re.compile(r"(?:(?:unnamed )?question|pregunta|frage|vraag)?\s*[0-9]*", re.IGNORECASE)
# Options such as "all of the above" and "A and C".
_NEEDS_ORDER = re.compile(
    r"\b(?:above|previous|preceding|anterior(?:es|i)?|acima|oben|obige\w*|ci-dessus|précédent\w*|bovenstaande)\b"
    r"|以上|上述|上記|\b[a-e]\)?(?:,| and| or| &amp;| y| et| und| e) \(?[b-f]\b",
    re.IGNORECASE,
)


def unhosted(kind: str) -> UnhostedKind:
    name = kind.removesuffix("_question").replace("-", "_")
    return UnhostedKind({"text_only": "description", "": "unknown"}.get(name, name))


def variant(stem: str, parts: Iterable[Part], general: str, if_right: str, otherwise: str) -> Variant:
    return Variant(stem, tuple(parts), general, if_right, otherwise, otherwise)


def question_name(title: str, stem: str) -> str:
    return (name_from(stem) or title) if _NO_NAME.fullmatch(title.strip()) else title


def from_plain(text: object) -> str:
    return "" if text is None else escape(str(text), quote=False).replace("\n", "<br>")


def stimulus(instructions: str, body: str) -> str:
    """The passage that New Quizzes shows beside a question."""
    return (f"<p>{from_plain(instructions)}</p>" if instructions else "") + f"<div>{body}</div>"


def choice(options: Sequence[Answer]) -> Part:
    """Canvas's editor puts the right option first, and leaves shuffling to each quiz, of which a bank knows nothing."""
    return Part(Control.RADIO, tuple(options), shuffle=not any(_NEEDS_ORDER.search(each.html) for each in options))


def ticks(options: Sequence[Answer], all_or_nothing: bool = False) -> Part:
    """Right ticks less wrong ones, over the number of right options."""
    share = 1 / (sum(each.fraction > 0 for each in options) or 1)
    part = choice([replace(each, fraction=share if each.fraction > 0 else -share) for each in options])
    return replace(part, control=Control.CHECKBOXES, grading=Grading.ALL_OR_NOTHING if all_or_nothing else Grading.SUM)


def typed(accepted: Iterable[tuple[str, str]]) -> Part:
    """Each accepted text with its feedback."""
    return Part(Control.TEXT, tuple(Answer(text.strip(), 1.0, said) for text, said in accepted if text.strip()))


def typed_by_rule(accepted: Sequence[str], algorithm: str, example: str, edits: object, ignore_case: bool) -> Part:
    """A blank of New Quizzes. A regular expression needs an example to show as the right answer."""
    match = _MATCHES.get(algorithm, Match.EXACT)
    max_edits = int(number(edits or 1)) if match is Match.CLOSE else 0
    answers = [Answer(each.strip(), 1.0, match=match, max_edits=max_edits) for each in accepted if each.strip()]
    case_sensitive = match is Match.REGEX or (match is Match.CLOSE and not ignore_case)
    if match is Match.REGEX and answers:
        check_pattern(answers[0].text)
        try:
            fits = texts.matches(example, answers[0], case_sensitive)
        except TimeoutError:
            fits = False
        if not fits:
            raise BrokenQuestion(Cause.BAD_PATTERN, answers[0].text)
        answers.insert(0, Answer(example, 1.0))
    return Part(Control.TEXT, tuple(answers), case_sensitive=case_sensitive)


def with_blanks(stem: str, blanks: Mapping[str, Part]) -> tuple[str, list[Part]]:
    """Each blank goes where the stem first has its [name]."""
    parts: list[Part] = []
    for name, part in blanks.items():
        if f"[{name}]" in stem:
            stem = stem.replace(f"[{name}]", raw_gap(len(parts)), 1).replace(f"[{name}]", "_____")
            parts.append(part)
    return stem, parts


def numbers(answers: Iterable[Answer]) -> Part:
    return Part(Control.NUMBER, tuple(answers), thousands_allowed=True)


def with_margin(value: object, margin: object, feedback: str = "") -> Answer:
    """The margin may be a percentage. Canvas counts in decimals, so its ends are exact."""
    exact, text = decimal(value), str(margin or 0).strip()
    width = abs(exact * decimal(text[:-1]) / 100 if text.endswith("%") else decimal(text))
    return between(float(exact - width), float(exact + width), float(exact), feedback)


def between(low: float, high: float, value: float | None = None, feedback: str = "") -> Answer:
    low, high = sorted((low, high))
    if value is not None:
        return Answer(
            written(value) if float(written(value)) == value else repr(value), 1.0, feedback, interval=(low, high)
        )
    return replace(between(low, high, (low + high) / 2, feedback), html=f"{written(low)} – {written(high)}")


def decimal(value: object) -> Decimal:
    return Decimal(repr(number(value)))


def calculated(base: Variant, rows: Sequence[tuple[Mapping[str, object], object]], margin: object) -> Draft:
    """Canvas stores each row's answer, so no formula is needed."""
    if not rows:
        raise BrokenQuestion(Cause.NO_DATASET)

    def with_values(values: Mapping[str, object], answer: object) -> Variant:
        shown = {name: written(number(value)) for name, value in values.items()}
        stem = re.sub(r"[\[`]([^\[\]`]{1,50})[\]`]", lambda found: shown.get(found[1], found[0]), base.stem)
        return replace(base, stem=stem, parts=(numbers([with_margin(answer, margin)]),))

    return Draft(Kind.CALCULATED, tuple(with_values(*each) for each in rows[:MAX_ROWS]))
