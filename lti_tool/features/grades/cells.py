"""Telling the grades that we wrote from those that a teacher did."""

from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from lti_tool.core.database import db
from lti_tool.features.grades.enums import Outcome
from lti_tool.features.grades.models import Activity, Cell, Delivery

# The LMS keeps five decimals, of points or of per cent.
TOLERANCE = 0.003


def same_grade(one: float | None, other: float | None) -> bool:
    return one is other if one is None or other is None else abs(one - other) < TOLERANCE


def our_delivery(cell: Cell | None) -> Delivery | None:
    """The delivery whose grade the LMS still holds."""
    if cell and cell.delivery and same_grade(cell.value, cell.delivery.read_back):
        return cell.delivery
    return None


def teachers_value(cell: Cell | None) -> float | None:
    """The grade in the cell, unless it is ours."""
    return cell.value if cell and not our_delivery(cell) else None


def cells_of(activity_ids: Iterable[int], student_id: int | None = None) -> dict[tuple[int, int, str], Cell]:
    query, delivery = select(Cell).where(Cell.activity_id.in_(activity_ids)), joinedload(Cell.delivery)
    if student_id is not None:
        query, delivery = query.where(Cell.student_id == student_id), delivery.undefer(Delivery.explanation)
    return {(cell.activity_id, cell.student_id, cell.sheet): cell for cell in db.scalars(query.options(delivery))}


def cell_for(cells: dict[tuple[int, int, str], Cell], activity: Activity, student_id: int, sheet: str) -> Cell:
    key = (activity.id, student_id, sheet)
    if key not in cells:
        cells[key] = Cell(activity_id=activity.id, student_id=student_id, sheet=sheet)
        db.add(cells[key])
    return cells[key]


def record_lms_value(cell: Cell, value: float | None) -> None:
    """Record what the LMS holds now, and confirm or drop a write that was under way."""
    cell.value = value
    if cell.attempt and same_grade(cell.attempt.value, value):
        confirm_delivery(cell, cell.attempt)
    elif cell.attempt and cell.attempt.publication.finished_at:
        # It never arrived, so the same number typed by a teacher later is theirs.
        cell.attempt = None


def confirm_delivery(cell: Cell, delivery: Delivery) -> None:
    """Record that the delivery arrived, so that the cell's present value is known as ours."""
    delivery.outcome, delivery.cause, delivery.read_back = Outcome.SENT, None, cell.value
    undone = delivery.replaces if delivery.publication.undo else None
    cell.delivery, cell.attempt = undone.replaces if undone else delivery, None
