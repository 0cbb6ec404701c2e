"""Questions with their keys, straight from the LMS. An LMS may offer all of this, part of it or none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from engines.messages import _
from lti_tool.core.lms_errors import LmsError
from lti_tool.core.question_banks.records import Bank


@dataclass(frozen=True)
class Source:
    """A bank, one of its categories, or a quiz."""

    id: str
    title: str
    is_quiz: bool
    graded: bool = False
    count: int | None = None
    activity_url: str | None = None
    """The activity that holds it, which may withhold the right to edit from some teachers."""


@dataclass(frozen=True)
class Sources:
    sources: tuple[Source, ...] = ()
    unavailable: tuple[str, ...] = ()
    """For the teacher: what could not be listed, and why."""


@dataclass(frozen=True)
class ExamQuestions:
    keys: Mapping[str, tuple[str, ...]]
    """By `Quiz.id`, for every quiz, published or not: the `Question.key` of all that it asks or can draw."""
    complete: bool
    """False if some quiz may ask other questions too."""


class QuestionBanks(Protocol):
    """An LMS that gives Moodle XML can answer `read` with `reader.read_bank`, whose questions carry their keys."""

    def sources(self) -> Sources:
        """None of them, if the LMS offers no way to read questions."""

    def read(self, source_ids: Sequence[str]) -> Bank:
        """With their images. An id that `sources` does not give is an error."""

    def exam_questions(self) -> ExamQuestions | None:
        """None if the LMS can't tell."""


class NoQuestionBanks:
    def sources(self) -> Sources:
        return Sources()

    def read(self, source_ids: Sequence[str]) -> Bank:
        raise LmsError(_("This LMS does not let CourseLens read its questions. Upload an export of them."))

    def exam_questions(self) -> None:
        return None
