"""Surveys, and the responses to them."""

import time
from dataclasses import dataclass, field

from sample_lms.school.records import Activity


@dataclass(eq=False)
class Question:
    id: int
    text: str
    choices: tuple[str, ...] = ()
    """Without any, it takes a written answer, unless it has `limits`."""
    weights: tuple[int, ...] = ()
    several: bool = False
    """Its answer then has a line for each box that was ticked."""
    limits: tuple[int, int] | None = None
    """It takes a number between these."""


@dataclass(eq=False)
class Response:
    id: int
    user_id: int
    answers: dict[int, str]
    """By the question's id."""
    anonymous: bool
    """The survey's setting when it was given."""
    given_at: int


@dataclass(eq=False, kw_only=True)
class Survey(Activity):
    anonymous: bool = True
    closes: int = 0
    withheld: bool = False
    """A permission on this activity keeps everyone from its responses."""
    questions: list[Question] = field(default_factory=list)
    responses: list[Response] = field(default_factory=list)

    @property
    def open(self) -> bool:
        return not 0 < self.closes <= time.time()

    def close_or_reopen(self) -> None:
        self.closes = int(time.time()) if self.open else 0

    def respond(self, response_id: int, user_id: int, *answers: str) -> Response:
        """The answers go with the questions in order."""
        given = {question.id: answer for question, answer in zip(self.questions, answers, strict=False)}
        self.responses.append(Response(response_id, user_id, given, self.anonymous, int(time.time())))
        return self.responses[-1]
