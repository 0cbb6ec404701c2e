"""Errors whose message is meant for the person who is using CourseLens."""

from collections.abc import Sequence

from engines.messages import _


class UserError(Exception):
    """Something that the user can put right. The message says what is wrong, where, and what to do."""


class TooFewLabels(UserError):
    """A method that learns from the teacher's answers has too few to train on."""

    def __init__(self, method: str, needed: int, given: int, labels: str) -> None:
        super().__init__(
            _(
                "{method} needs at least {needed} {labels}, and has {given}. Add more, or use auto.",
                method=method,
                needed=needed,
                labels=labels,
                given=given,
            )
        )
        self.needed = needed


def check_method(method: str, methods: Sequence[str]) -> None:
    if method not in methods:
        raise UserError(f"There is no method {method!r}. Choose from {', '.join(methods)}.")
