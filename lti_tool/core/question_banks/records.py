"""What reading a bank gives: the questions that we can host, and an account of all the others."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from engines.questions.records import Question

# Counted among the kinds that are left out: a quiz draws from a bank that we were not given.
UNLISTED_BANK = "unlisted_bank"


class Format(StrEnum):
    MOODLE_XML = "moodle_xml"
    GIFT = "gift"
    AIKEN = "aiken"
    QTI = "qti"
    CANVAS = "canvas"


class Cause(StrEnum):
    """Why a question of a kind that we host could not be taken. `wording.cause` puts it into words."""

    MALFORMED = "malformed"
    NO_TEXT = "no_text"
    NO_RIGHT_ANSWER = "no_right_answer"
    TOO_FEW_OPTIONS = "too_few_options"
    NOT_A_NUMBER = "not_a_number"
    BAD_GAP = "bad_gap"
    BAD_FORMULA = "bad_formula"
    NO_DATASET = "no_dataset"
    BAD_PATTERN = "bad_pattern"
    BAD_MATHS = "bad_maths"
    MISSING_IMAGE = "missing_image"
    REMOTE_IMAGE = "remote_image"
    BAD_IMAGE = "bad_image"
    MEDIA = "media"
    TOO_LARGE = "too_large"


@dataclass(frozen=True, slots=True)
class Broken:
    name: str
    category: tuple[str, ...]
    cause: Cause
    # The piece at fault, such as an image's name. It is the teacher's text.
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Image:
    """An SVG has been sanitised. The others are known by their first bytes."""

    media_type: str
    content: bytes


@dataclass(frozen=True, slots=True)
class QuizUse:
    """A quiz that a Canvas export holds, so that an exam's questions can be held back."""

    title: str
    graded: bool
    # The questions that it holds or can draw from a bank in the same export.
    fingerprints: tuple[str, ...]


@dataclass(slots=True)
class Bank:
    format: Format
    questions: list[Question] = field(default_factory=list)
    # By the hashes in `Question.images`.
    images: dict[str, Image] = field(default_factory=dict)
    # Kinds that we don't host, by the LMS's names for them. `wording.kind` puts one into words.
    left_out: Counter[str] = field(default_factory=Counter)
    broken: list[Broken] = field(default_factory=list)
    quizzes: list[QuizUse] = field(default_factory=list)


class BrokenQuestion(Exception):
    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause, self.detail = cause, " ".join(detail.split())[:120]


class UnhostedKind(Exception):
    """Its argument is the LMS's name for the kind."""
