"""How long work tells its caller where it has got to."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with the current step, in words, and the share of that step that is done, from 0 to 1."""


def silent(step: str, done: float) -> None:
    """Report to nobody."""
