"""The states of a hosted question, and what an import found. All are stored."""

from dataclasses import dataclass
from enum import StrEnum

from lti_tool.core.question_banks.records import Broken


class Change(StrEnum):
    """What an import did to a question in a category that students know. It waits for the teacher to confirm."""

    NEW = "new"
    CHANGED = "changed"
    MOVED = "moved"
    MISSING = "missing"
    """The latest export of its category no longer has it."""


class Flag(StrEnum):
    """Why a question's key is in doubt."""

    RESULTS = "results"
    REPORTS = "reports"


class Complaint(StrEnum):
    """What a student says is wrong with a question."""

    WRONG_KEY = "wrong_key"
    UNCLEAR = "unclear"
    BROKEN = "broken"
    """Its picture, formula or layout does not show properly."""


@dataclass(frozen=True)
class ImportReport:
    new: int
    changed: int
    unchanged: int
    missing: int
    left_out: tuple[tuple[str, int], ...]
    """Each kind that can't be practised in place, with its count."""
    broken: tuple[Broken, ...]
    """The first of them."""
    broken_count: int
