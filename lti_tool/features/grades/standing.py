"""Grades that stand still. Every refit moves every estimate, and must not move a grade that is released or kept."""

from collections.abc import Mapping
from dataclasses import dataclass

from engines.grades.records import Basis, Grade, GradeReason
from lti_tool.features.grades.cells import our_delivery, same_grade
from lti_tool.features.grades.enums import Sheet
from lti_tool.features.grades.models import Cell, Delivery, Entry

NEGLIGIBLE_CHANGE = 2.0
"""Even before its release, a grade that a teacher published by hand stands against a refit that moves it by less."""


@dataclass(slots=True)
class StandingGrade:
    percent: float
    delivery: Delivery | None = None
    """None for a grade that the LMS worked out itself."""

    @property
    def explanation(self) -> Grade | None:
        """As it was when the grade was sent. The LMS's own grade has no account, and a teacher's has no explanation."""
        if self.delivery:
            return self.delivery.explanation
        return Grade("", "", self.percent, None, None, None, 0, None, GradeReason(Basis.PEER_MEAN), None)

    @property
    def unadjusted(self) -> bool:
        return self.explanation is not None and self.explanation.account is None


def standing_grade(entry: Entry, cells: Mapping[str, Cell], route: str, estimate: float | None) -> StandingGrade | None:
    """The grade that stands in place of the estimate, for work that no teacher has marked."""
    if route in cells and cells[route].revised:
        return None
    for sheet in (route, Sheet.ACTIVITY):
        cell = cells.get(sheet)
        if cell and cell.delivery and cell.delivery.value is not None and _still_counts(entry, cell):
            delivery, sent = cell.delivery, cell.delivery.value
            # The LMS may have stored it in whole points.
            as_stored = cell.value if same_grade(cell.value, delivery.read_back) else None
            stands = _stands(entry, delivery, sent, estimate)
            return StandingGrade(sent if as_stored is None else as_stored, delivery) if stands else None
    in_gradebook = entry.gradebook.entered if entry.gradebook and entry.submission else None
    return None if entry.seen is None or in_gradebook is None else StandingGrade(in_gradebook)


def _is_negligible(sent: float, grade: float | None, estimate: Grade | None) -> bool:
    """A teacher's cap is a promise, so no breach of it is too small to put right."""
    if grade is None:
        return False
    cap = estimate.account.cap if estimate and estimate.account else 0
    return abs(grade - sent) < NEGLIGIBLE_CHANGE and cap * (grade - sent) <= 0


def _still_counts(entry: Entry, cell: Cell) -> bool:
    """It is there, or it was released and then cleared, so that publishing again should put the same grade back."""
    if our_delivery(cell):
        return True
    in_gradebook = entry.gradebook.entered if entry.gradebook and cell.sheet == Sheet.ACTIVITY else None
    replaced = in_gradebook is not None and not same_grade(in_gradebook, cell.own_value)
    return cell.value is None and entry.seen is not None and not replaced


def _stands(entry: Entry, delivery: Delivery, sent: float, estimate: float | None) -> bool:
    if delivery.publication.recovered:
        return delivery.kept or entry.seen is not None
    if delivery.kept or delivery.by_teacher:
        # A teacher who has withdrawn their own grade has chosen to change it.
        return delivery.kept
    return entry.seen is not None or (
        not delivery.publication.automatic and _is_negligible(sent, estimate, entry.estimate)
    )


def was_released(entry: Entry) -> bool:
    """Whether the activity has passed a grade to the gradebook, which keeps it while the activity is reopened."""
    return bool(entry.gradebook and entry.gradebook.percent is not None and not entry.gradebook.overridden)
