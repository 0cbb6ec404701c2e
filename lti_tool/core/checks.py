"""The result of trying one part of a set-up."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    """One line of `courselens doctor`."""

    subject: str
    passed: bool
    advice: str = ""
    """What goes wrong without it, and how to put it right."""
    optional: bool = False
