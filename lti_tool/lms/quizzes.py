"""Quizzes, who may open them, and each attempt question by question. Times are seconds since 1970."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from engines.messages import _
from lti_tool.core.roster import Member
from lti_tool.core.stored_messages import StoredMessage


class Scoring(Enum):
    """Which of a student's attempts makes their grade."""

    UNGRADED = auto()
    HIGHEST = auto()
    FIRST = auto()
    LAST = auto()
    AVERAGE = auto()
    UNKNOWN = auto()

    def risk(self, limited: bool) -> str | None:
        """For the teacher: how another attempt could cost a student. `limited` is about the number of attempts."""
        if self == Scoring.HIGHEST and limited:
            return _("It is graded and its attempts are limited, so practice would use up an attempt that counts.")
        return _RISKS.get(self)

    def is_safe(self, limited: bool, attempted: bool) -> bool:
        """Whether one student can make an attempt in which they answer a single question, at no cost."""
        return attempted if self == Scoring.FIRST else self.risk(limited) is None


_RISKS = {
    Scoring.LAST: _("Its grade is the last attempt's, so practice could lower a student's grade."),
    Scoring.AVERAGE: _("Its grade is the average of the attempts, so practice could lower a student's grade."),
    Scoring.UNKNOWN: _("CourseLens can't tell yet whether another attempt could lower a student's grade."),
}
ONLY_AFTER_FIRST = _("Its grade is the first attempt's, so it is suggested only to students who have finished that.")


@dataclass(frozen=True)
class Quiz:
    """Stored as JSON, so its fields keep their names."""

    id: str
    title: str
    url: str
    visible: bool
    groups: tuple[str, ...] | None
    """The groups that the quiz is divided by, or None if it has no group mode."""
    rules: str = ""
    """A digest of what decides who may open it and see its results. When it changes, every student is read again."""
    obstacle: StoredMessage | None = None
    """For the teacher: why it can't be suggested to anyone, such as a password."""
    unchecked_restriction: StoredMessage | None = None
    """For the teacher: an access restriction that we can't evaluate, so they must say whether students meet it."""
    restriction_conditions: str = ""
    """That restriction's conditions, as text to compare. When they change, the teacher is asked again."""
    grade_risk: StoredMessage | None = _RISKS[Scoring.UNKNOWN]
    """For the teacher: how an attempt could cost any student. The default is for a quiz stored before this was read."""
    grade_note: StoredMessage | None = None
    """For the teacher: which students it is kept from, because an attempt could cost them."""
    total_marks: float | None = None
    """Of its questions together. A change is the only sign that the LMS gives of a question added."""


@dataclass(frozen=True)
class Availability:
    """A student may attempt or review a quiz now."""

    until: float | None = None
    """When that ends, or may end."""
    conditional: bool = False
    """True if it depends on an access restriction that we can't evaluate (`Quiz.unchecked_restriction`)."""


@dataclass(frozen=True)
class Attempt:
    """A finished attempt. Those in progress or abandoned are left out."""

    id: str
    finished_at: float
    revision: str
    """Changes when the attempt is graded or regraded."""


@dataclass(frozen=True)
class QuizStatus:
    """One student's finished attempts at one quiz, and whether they may attempt or review it now."""

    quiz: str
    student: str
    attempts: tuple[Attempt, ...]
    may_attempt: Availability | None
    """None if they can't start an attempt, if one could cost them marks, or if we can't tell."""
    may_review: Availability | None
    """None unless the LMS shows them the mark for each question of all these attempts."""


@dataclass(frozen=True)
class Question:
    key: str
    """The same for the same question in any quiz of the course."""
    text: str
    """Plain text, without anyone's response, the right answer or feedback."""
    slot: str
    """Its position in the quiz. A slot that draws at random holds other questions in other attempts."""
    number: str
    """What the student saw it numbered as; empty if that is not known."""
    scores: tuple[float, ...] = ()
    """Each graded try in order, from 0 to 1; a right one is 1 despite any penalty. Empty if blank or ungraded."""
    former_key: str = ""
    """The key that 0.1.0 gave it, if that was another. A course that has stored it under that one keeps it there."""


class Quizzes(Protocol):
    def quizzes(self) -> list[Quiz]:
        """In course order. Called before the other methods, on the same object."""

    def statuses(self, students: Sequence[Member]) -> list[QuizStatus]:
        """One for each of these students in each quiz, in as few requests as the LMS allows."""

    def questions(self, attempts: Sequence[Attempt]) -> Iterator[list[Question]]:
        """Each attempt's questions with their scores, in order; none for one that has just been deleted."""

    def preview(self, quiz: Quiz) -> list[Question]:
        """The questions of a quiz that nobody has attempted, as far as the LMS gives them."""
