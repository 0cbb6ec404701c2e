"""A question with its key. These records are stored, so a new field needs a default.

Every `Html` here has been sanitised by a reader. It names an image as `src="image:HASH"`, and a stem marks the place
of its part N with `gap(N)`.
"""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum

Html = str
GAP = re.compile(r'<span data-gap="(\d+)"></span>')
IMAGE = re.compile(r' src="image:([0-9a-f]{32})"')
# Moodle keeps fractions to seven places, so three thirds add up to a little less than 1.
FULL_MARKS = 0.999999


class Kind(StrEnum):
    SINGLE_CHOICE = "single_choice"
    MULTIPLE_CHOICE = "multiple_choice"
    TRUE_FALSE = "true_false"
    SHORT_ANSWER = "short_answer"
    NUMERICAL = "numerical"
    MATCHING = "matching"
    GAPS = "gaps"
    CLOZE = "cloze"
    ORDERING = "ordering"
    CALCULATED = "calculated"


class Control(StrEnum):
    RADIO = "radio"
    CHECKBOXES = "checkboxes"
    SELECT = "select"
    TEXT = "text"
    NUMBER = "number"
    ORDER = "order"


class Match(StrEnum):
    """How typed text is compared with an answer."""

    EXACT = "exact"
    WILDCARD = "wildcard"
    CONTAINS = "contains"
    CLOSE = "close"
    REGEX = "regex"


class Grading(StrEnum):
    """How a part with several ticks or items earns its mark. Ticks use the first two."""

    SUM = "sum"
    ALL_OR_NOTHING = "all_or_nothing"
    POSITION = "position"
    NEXT = "next"
    NEXT_WITH_LAST = "next_with_last"
    NEIGHBOURS = "neighbours"
    PAIRS = "pairs"
    LONGEST_ORDERED = "longest_ordered"
    LONGEST_CONTIGUOUS = "longest_contiguous"
    DISTANCE = "distance"


@dataclass(frozen=True, slots=True)
class Answer:
    """An option, an item to order, or something to type. `text` is plain, and `html` is given if it says more."""

    text: str
    fraction: float = 0.0
    feedback: Html = ""
    html: Html = ""
    match: Match = Match.EXACT
    max_edits: int = 0
    # The numbers that count as this answer, ends included. None takes any number.
    interval: tuple[float, float] | None = None


@dataclass(frozen=True, slots=True)
class Units:
    """A number in a unit is divided by its multiplier. The first unit is the answer's own."""

    multipliers: tuple[tuple[str, float], ...] = ()
    typed: bool = False
    chosen: bool = False
    before: bool = False
    penalty: float = 0.0
    penalty_of_maximum: bool = False


@dataclass(frozen=True, slots=True)
class Part:
    """One thing to answer. The items of an `ORDER` part are in their right order."""

    control: Control
    answers: tuple[Answer, ...]
    label: Html = ""
    weight: float = 1.0
    shuffle: bool = False
    grading: Grading = Grading.SUM
    case_sensitive: bool = False
    units: Units | None = None
    # Canvas reads 1,000 as a thousand, where Moodle asks again.
    thousands_allowed: bool = False
    # An ordering may ask for only this many of its items: any of them, or a run.
    subset: int = 0
    contiguous: bool = False


@dataclass(frozen=True, slots=True)
class Variant:
    """The question in one language and, if it is calculated, with one row of numbers."""

    stem: Html
    parts: tuple[Part, ...]
    feedback: Html = ""
    if_right: Html = ""
    if_partly_right: Html = ""
    if_wrong: Html = ""
    language: str = ""
    shuffle_parts: bool = False
    all_or_nothing: bool = False


@dataclass(frozen=True, slots=True)
class Question:
    name: str
    kind: Kind
    variants: tuple[Variant, ...]
    # The stem as plain text, for lists, searching and ties to concepts.
    text: str = ""
    category: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    # The teacher's own id. It survives edits, but is unique only within a category.
    id_number: str = ""
    # The LMS's id. Moodle gives each edit a new one.
    lms_id: str = ""
    # Every key under which a pull may know this question from quiz attempts, the likeliest first.
    attempt_keys: tuple[str, ...] = ()
    images: tuple[str, ...] = ()

    @property
    def fingerprint(self) -> str:
        """Changes with the wording, the key or the feedback, and not with the name, the place or the ids."""
        return hashlib.sha256(repr(_stated((self.kind, self.variants))).encode()).hexdigest()[:32]


def gap(part: int) -> Html:
    return f'<span data-gap="{part}"></span>'


def with_images(html: Html, image_url: Callable[[str], str]) -> Html:
    return IMAGE.sub(lambda found: f' src="{image_url(found[1])}"', html)


def _stated(value: object) -> object:
    """Leaves defaults out, so that a field added later changes no fingerprint."""
    if is_dataclass(value):
        given = ((field, getattr(value, field.name)) for field in fields(value))
        return [(field.name, _stated(each)) for field, each in given if each != field.default]
    if isinstance(value, tuple):
        return [_stated(each) for each in value]
    return str(value) if isinstance(value, str) else float(value) if isinstance(value, int) else value
