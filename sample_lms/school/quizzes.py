"""Quizzes, their questions, and students' attempts."""

from dataclasses import dataclass, field
from enum import StrEnum

from sample_lms.school.records import Activity

MOST_TRIES = 3


class Feedback(StrEnum):
    DEFERRED = "deferredfeedback"
    INTERACTIVE = "interactive"
    ADAPTIVE = "adaptive"


class KeptAttempt(StrEnum):
    """Which attempt makes the grade, in Moodle's order and by Canvas's names."""

    HIGHEST = "highest"
    AVERAGE = "average"
    FIRST = "first"
    LAST = "latest"


@dataclass(frozen=True)
class Question:
    text: str
    choices: tuple[str, ...] = ()
    """The first is marked as right. With none, it is an essay."""


@dataclass(eq=False)
class Response:
    question: Question
    tries: list[str] = field(default_factory=list)
    given: float | None = None
    """The teacher's mark, from 0 to 1."""

    @property
    def mark(self) -> float | None:
        """None if it is blank or waits for the teacher. Each miss costs a third."""
        if self.given is not None or not (self.tries and self.question.choices):
            return self.given
        return 1 - (len(self.tries) - 1) / MOST_TRIES if self.tries[-1] == self.question.choices[0] else 0


@dataclass(eq=False)
class Attempt:
    id: int
    user_id: int
    responses: list[Response]
    changed_at: int
    finished_at: int = 0
    state: str = "finished"

    @property
    def total(self) -> float | None:
        if self.state != "finished" or any(each.tries and each.mark is None for each in self.responses):
            return None
        return sum(each.mark or 0 for each in self.responses)


@dataclass(eq=False)
class Override:
    """Different settings for one user or one group."""

    user_id: int | None = None
    group_id: int | None = None
    opens: int | None = None
    closes: int | None = None
    max_attempts: int | None = None
    password: str | None = None


@dataclass(eq=False, kw_only=True)
class Quiz(Activity):
    slots: list[list[Question]]
    """A slot with several questions draws one at random."""
    feedback: Feedback = Feedback.DEFERRED
    opens: int = 0
    closes: int = 0
    max_attempts: int = 0
    graded: bool = True
    kept_attempt: KeptAttempt = KeptAttempt.HIGHEST
    password: str = ""
    marks_while_open: bool = True
    marks_after_close: bool = True
    reviewable: bool = True
    """Whether students can open a finished attempt, or only see its total."""
    overrides: list[Override] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)

    def attempts_of(self, user_id: int) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.user_id == user_id]
