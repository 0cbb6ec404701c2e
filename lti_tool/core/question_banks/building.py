"""From a reader's drafts to a bank: each question is sanitised and checked, or else accounted for."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from html import escape, unescape

import regex

from engines.questions.marking import MAX_TYPED, Marked, mark, right_response
from engines.questions.records import FULL_MARKS, GAP, Answer, Control, Kind, Match, Part, Question, Variant
from lti_tool.core.documents.lines import shortened
from lti_tool.core.question_banks import limits, moodle_keys
from lti_tool.core.question_banks.languages import in_language, languages_in
from lti_tool.core.question_banks.records import Bank, Broken, BrokenQuestion, Cause, Format, QuizUse, UnhostedKind
from lti_tool.core.question_banks.sanitising import RAW_GAP, Files, Sanitiser, check_size, no_files, plain_text

_TYPED = (Control.TEXT, Control.NUMBER)
_NEEDS_HTML = re.compile("<(?:img|math|su[bp])")
_MAX_NAME, _MAX_TEXT, _MAX_DEPTH, _MAX_TAGS = 255, 2000, 20, 50


@dataclass(frozen=True)
class Heading:
    """What is known of a question even if it turns out to be broken."""

    name: str
    category: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    id_number: str = ""
    lms_id: str = ""
    attempt_keys: tuple[str, ...] = ()


@dataclass(frozen=True)
class Draft:
    """Its HTML is still the teacher's, with `raw_gap`s. An option has `html` and no `text`."""

    kind: Kind
    variants: tuple[Variant, ...]
    moodle_type: str = ""


class Builder:
    def __init__(self, source: Format) -> None:
        self.bank = Bank(source)
        self._count = self._image_bytes = 0

    def add(self, heading: Heading, read: Callable[[], Draft], files: Files = no_files) -> Question | None:
        self._count += 1
        if self._count > limits.MAX_QUESTIONS:
            raise limits.too_many_questions()
        heading, sanitiser = _tidy(heading, self._count), Sanitiser(files)
        try:
            question = _question(heading, read(), sanitiser)
        except UnhostedKind as kind:
            self.bank.left_out[_line(str(kind))] += 1
            return None
        except BrokenQuestion as fault:
            self.bank.broken.append(Broken(heading.name, heading.category, fault.cause, _line(fault.detail)))
            return None
        self._image_bytes += sum(len(each.content) for n, each in sanitiser.images.items() if n not in self.bank.images)
        if self._image_bytes > limits.MAX_IMAGES_BYTES:
            raise limits.too_many_images()
        self.bank.images |= sanitiser.images
        self.bank.questions.append(question)
        return question

    def add_quiz(self, quiz: QuizUse) -> None:
        self.bank.quizzes.append(replace(quiz, title=_line(quiz.title)))


def name_from(html: str) -> str:
    """For a question that has no name."""
    text = " ".join(unescape(re.sub("</?[a-zA-Z][^<>]*>", " ", in_language(html[:2000], "en"))).split())
    return shortened(text, 80)


def _line(text: str) -> str:
    text = RAW_GAP.sub("_____", in_language(text[:2000], "en"))
    return " ".join(text.replace("\0", "").split())[:_MAX_NAME]


def _tidy(heading: Heading, number: int) -> Heading:
    return replace(
        heading,
        name=_line(heading.name) or f"#{number}",
        category=tuple(filter(None, map(_line, heading.category[:_MAX_DEPTH]))),
        tags=tuple(dict.fromkeys(filter(None, map(_line, heading.tags[:_MAX_TAGS])))),
        id_number=_line(heading.id_number),
        lms_id=_line(heading.lms_id),
    )


def _question(heading: Heading, draft: Draft, sanitiser: Sanitiser) -> Question:
    for variant in draft.variants:
        _check_shape(variant)
    translated = [each for variant in draft.variants for each in _translations(variant)]
    variants = tuple(dict.fromkeys(_sanitised(each, sanitiser) for each in translated))
    for variant in variants:
        _check_answerable(variant, draft.kind)
    keys = list(heading.attempt_keys)
    if draft.moodle_type:
        # Moodle's filter is off by default, and it then shows every language at once.
        for variant in dict.fromkeys((*draft.variants, *translated)):
            keys += moodle_keys.attempt_keys(draft.moodle_type, variant)
    first = next((each for each in variants if each.language == "en"), variants[0])
    text = " ".join(filter(None, map(plain_text, (first.stem, *(each.label for each in first.parts)))))
    return Question(
        heading.name,
        draft.kind,
        variants,
        text[:_MAX_TEXT],
        heading.category,
        heading.tags,
        heading.id_number,
        heading.lms_id,
        tuple(dict.fromkeys(keys)),
        tuple(sanitiser.images),
    )


def _check_shape(variant: Variant) -> None:
    answers = [each for part in variant.parts for each in part.answers]
    slow = [each for each in answers if each.match in (Match.REGEX, Match.CLOSE)]
    if (
        len(variant.parts) > limits.MAX_PARTS
        or any(len(part.answers) > limits.MAX_ANSWERS for part in variant.parts)
        or any(len(each.text) > MAX_TYPED for each in answers)
        or len(slow) > limits.MAX_SLOW_PATTERNS
    ):
        raise BrokenQuestion(Cause.TOO_LARGE)
    for html in _texts(variant):
        check_size(html)
    gaps = [int(each) for each in RAW_GAP.findall(variant.stem)]
    if not variant.parts or len(set(gaps)) < len(gaps) or any(each >= len(variant.parts) for each in gaps):
        raise BrokenQuestion(Cause.BAD_GAP)
    if not all(part.answers for part in variant.parts) or not sum(part.weight for part in variant.parts):
        raise BrokenQuestion(Cause.NO_RIGHT_ANSWER)
    for answer in slow:
        if answer.match is Match.REGEX:
            check_pattern(answer.text)


def check_pattern(pattern: str) -> None:
    """Matching has a time limit, but compiling has none, and it writes out every counted repeat."""
    repeats = math.prod(max(int(each), 1) for each in re.findall(r"\{(\d+)", pattern))
    try:
        if repeats > 1000 or re.search(r"\(\?(?:[R&0-9+]|-[0-9]|P[>&]|[a-zA-Z]*x)", pattern):
            raise regex.error("too large")
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError):
        raise BrokenQuestion(Cause.BAD_PATTERN, pattern) from None


def _check_answerable(variant: Variant, kind: Kind) -> None:
    if not variant.stem and not any(part.label for part in variant.parts):
        raise BrokenQuestion(Cause.NO_TEXT)
    # A gap in one language's text would be left over in another's.
    if kind in (Kind.GAPS, Kind.CLOZE) and len(GAP.findall(variant.stem)) != len(variant.parts):
        raise BrokenQuestion(Cause.BAD_GAP)
    if any(part.control not in _TYPED and len(part.answers) < 2 for part in variant.parts):
        raise BrokenQuestion(Cause.TOO_FEW_OPTIONS)
    alone = Question("", kind, (variant,))
    marked = mark(alone, 0, right_response(alone, 0))
    if not (isinstance(marked, Marked) and marked.right):
        raise BrokenQuestion(Cause.NO_RIGHT_ANSWER)


def _texts(variant: Variant) -> Iterator[str]:
    yield from (variant.stem, variant.feedback, variant.if_right, variant.if_partly_right, variant.if_wrong)
    for part in variant.parts:
        yield part.label
        for answer in part.answers:
            yield from (answer.html, answer.feedback)


def _translations(variant: Variant) -> list[Variant]:
    found = list(dict.fromkeys(each for html in _texts(variant) for each in languages_in(html)))

    def translated(language: str) -> Variant:
        return replace(_rewritten(variant, lambda html, _: in_language(html, language)), language=language)

    return [translated(each) for each in found[: limits.MAX_LANGUAGES]] or [variant]


def _rewritten(variant: Variant, rewrite: Callable[[str, bool], str], stem: str | None = None) -> Variant:
    """`rewrite` is told whether the text is feedback."""

    def answer(old: Answer) -> Answer:
        return replace(old, html=rewrite(old.html, False), feedback=rewrite(old.feedback, True))

    parts = (replace(p, label=rewrite(p.label, False), answers=tuple(map(answer, p.answers))) for p in variant.parts)
    return replace(
        variant,
        stem=rewrite(variant.stem, False) if stem is None else stem,
        parts=tuple(parts),
        feedback=rewrite(variant.feedback, True),
        if_right=rewrite(variant.if_right, True),
        if_partly_right=rewrite(variant.if_partly_right, True),
        if_wrong=rewrite(variant.if_wrong, True),
    )


def _sanitised(variant: Variant, sanitiser: Sanitiser) -> Variant:
    variant = _rewritten(variant, sanitiser.clean, sanitiser.stem(variant.stem))
    return replace(variant, parts=tuple(map(_finished, variant.parts)))


def _finished(part: Part) -> Part:
    if part.control in _TYPED:
        # A word processor puts in no-break spaces, which no student would type.
        spellings = (
            replace(each, text=unicodedata.normalize("NFC", text))
            for each in part.answers
            for text in (each.text.replace("\xa0", " "), each.text)
        )
        return replace(part, answers=tuple(dict.fromkeys(spellings)))
    # Weights typed as 33% are meant to add up.
    total = sum(each.fraction for each in part.answers if each.fraction > 0)
    scale = 1 / total if part.control is Control.CHECKBOXES and 0.98 <= total <= FULL_MARKS else 1
    answers = []
    for answer in filter(lambda each: each.html, part.answers):
        text = plain_text(answer.html)
        html = "" if answer.html == escape(text, quote=False) else answer.html
        answers.append(replace(answer, text=text, html=html, fraction=answer.fraction * scale))
    # A drop-down list can show only plain text.
    as_radio = part.control is Control.SELECT and any(_NEEDS_HTML.search(each.html) for each in answers)
    return replace(part, answers=tuple(answers), control=Control.RADIO if as_radio else part.control)
